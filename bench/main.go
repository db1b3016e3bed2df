// Bench measures the product, beside its peers where it has any, and prints
// Markdown tables.
//
//	go run ./bench            lists the suites
//	go run ./bench solve fft  runs those
//	go run ./bench all        runs every one
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/anchored/anchored/bench/internal/harness"
)

// suite is one table, or a few, on one subject.
type suite struct {
	name, about string
	run         func(*harness.Env) error
}

var suites []suite

// register adds a suite. Each suite's file calls it from init.
func register(s suite) { suites = append(suites, s) }

func main() {
	env := &harness.Env{}
	flag.Uint64Var(&env.Seed, "seed", 1, "seed of the test problems")
	flag.StringVar(&env.Only, "only", "", "run only the cases whose names contain this")
	flag.StringVar(&env.Data, "data", "../shared/data", "folder of the measured data sets")
	flag.Parse()
	slices.SortFunc(suites, func(a, b suite) int { return strings.Compare(a.name, b.name) })
	if flag.NArg() == 0 {
		fmt.Println("Name the suites to run, or all:")
		for _, s := range suites {
			fmt.Printf("  %-12s %s\n", s.name, s.about)
		}
		return
	}
	if err := runSuites(env, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runSuites(env *harness.Env, names []string) error {
	for _, name := range names {
		if name != "all" && !slices.ContainsFunc(suites, func(s suite) bool { return s.name == name }) {
			return fmt.Errorf("there is no suite %q: run with no arguments for the list", name)
		}
	}
	if err := env.Open(); err != nil {
		return err
	}
	defer env.Close()
	var failed []string
	for _, s := range suites {
		if !slices.Contains(names, s.name) && !slices.Contains(names, "all") {
			continue
		}
		fmt.Printf("\n## %s: %s\n\n", s.name, s.about)
		if err := s.run(env); err != nil {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", s.name, err)
			failed = append(failed, s.name)
		}
	}
	if failed != nil {
		return fmt.Errorf("these suites failed: %s", strings.Join(failed, ", "))
	}
	return nil
}
