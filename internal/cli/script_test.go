package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anchored/anchored/internal/data/dataio"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"anchored": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// runScripts runs the program as users do. Scripts have the commands below, and
// find the third-party data in $DATA under the condition [data].
func runScripts(t *testing.T, dir string, environment ...string) {
	data, err := filepath.Abs("../../../shared/data")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment...)
			env.Setenv("DATA", data)
			// The race detector would otherwise wait a second at every exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, fmt.Errorf("there is no condition %q", name)
			}
			_, err := os.Stat(data)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptCommand(exits), "field": scriptCommand(field),
			"shape": scriptCommand(hasShape), "values": scriptCommand(hasValues), "near": scriptCommand(near),
		},
	})
}

func scriptCommand(run func(*testscript.TestScript, []string) error) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < 2 {
			ts.Fatalf("this command takes at least two arguments, and no !")
		}
		ts.Check(run(ts, args))
	}
}

// exits STATUS PROGRAM ARGS... runs a program and checks its exit status. What it
// prints stays available to the field command.
func exits(ts *testscript.TestScript, args []string) error {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if err == nil && strconv.Itoa(status) != args[0] {
		return fmt.Errorf("the exit status is %d", status)
	}
	return err
}

// field PATH [OP] VALUE checks the JSON on standard output. A path is as in
// problems.0.status, and a last part of # counts a list. OP is <, >, or ~ for
// agreement to 1e-5; without one the value's text must be equal.
func field(ts *testscript.TestScript, args []string) error {
	var value any
	if err := json.Unmarshal([]byte(ts.ReadFile("stdout")), &value); err != nil {
		return err
	}
	for key := range strings.SplitSeq(args[0], ".") {
		var found bool
		if value, found = child(value, key); !found {
			return fmt.Errorf("there is no %s in %s", key, args[0])
		}
	}
	holds := fmt.Sprint(value) == args[1] || (value == nil && args[1] == "null")
	if got, isNumber := value.(float64); isNumber && len(args) == 3 {
		want := scriptNumber(ts, args[2])
		holds = map[string]bool{"<": got < want, ">": got > want, "~": agree(got, want)}[args[1]]
	}
	if !holds {
		return fmt.Errorf("%s is %v", args[0], value)
	}
	return nil
}

func child(parent any, key string) (any, bool) {
	switch parent := parent.(type) {
	case map[string]any:
		value, found := parent[key]
		return value, found
	case []any:
		if i, err := strconv.Atoi(key); err == nil && i < len(parent) {
			return parent[i], true
		}
		return float64(len(parent)), key == "#"
	}
	return nil, false
}

// shape FILE SIZE... [complex] checks an array's shape and type.
func hasShape(ts *testscript.TestScript, args []string) error {
	a, _ := scriptArray(ts, args[0])
	got := strings.ReplaceAll(dataio.ShapeText(a.Shape), " x", "")
	if a.Complex {
		got += " complex"
	}
	if got != strings.Join(args[1:], " ") {
		return fmt.Errorf("the array is %s", got)
	}
	return nil
}

// values FILE REAL... checks an array's reals, by rows, to 1e-5.
func hasValues(ts *testscript.TestScript, args []string) error {
	var want []float64
	for _, text := range args[1:] {
		want = append(want, scriptNumber(ts, text))
	}
	_, got := scriptArray(ts, args[0])
	return compareReals(got, want)
}

// near FILE FILE checks that two arrays agree to 1e-5.
func near(ts *testscript.TestScript, args []string) error {
	_, got := scriptArray(ts, args[0])
	_, want := scriptArray(ts, args[1])
	return compareReals(got, want)
}

func compareReals(got, want []float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("there are %d reals, not %d", len(got), len(want))
	}
	for i := range got {
		if !agree(got[i], want[i]) {
			return fmt.Errorf("real %d is %g, not %g", i, got[i], want[i])
		}
	}
	return nil
}

func agree(got, want float64) bool { return math.Abs(got-want) <= 1e-5*max(1, math.Abs(want)) }

func scriptNumber(ts *testscript.TestScript, text string) float64 {
	v, err := strconv.ParseFloat(text, 64)
	ts.Check(err)
	return v
}

func scriptArray(ts *testscript.TestScript, spec string) (*dataio.Array, []float64) {
	a, err := dataio.Read(ts.MkAbs(spec), dataio.Options{})
	ts.Check(err)
	values, err := a.Dense()
	ts.Check(err)
	return a, values
}
