// Package cli is the anchored command line. It turns flags into a job.Request and a
// job.Report into text, and decides nothing else.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/job"
)

// The exit statuses.
const (
	exitOK       = 0
	exitFailure  = 1
	exitBadInput = 2
	exitUnproven = 3
)

// errUnproven ends a command that has printed its report, but whose status or
// verdict is not one to rely on.
var errUnproven = errors.New("the result is not proven")

// app is one run of the program.
type app struct {
	// ctx ends at the first of the stopSignals.
	ctx            context.Context
	stdout, stderr io.Writer
	// json is set by --json.
	json bool
	// ranks are the processes that share the command's work.
	ranks cluster.Reducer
	// started is set once the flags have been understood.
	started bool
}

const signalGrace = time.Second

// Main runs the process's command line and returns its exit status.
func Main() int {
	delayFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	// The first signal asks for the best point, and a later one kills. The pause
	// absorbs the twin that timeout(1) and launchers send to the process group.
	context.AfterFunc(ctx, func() {
		time.Sleep(signalGrace)
		stop()
		fmt.Fprintln(os.Stderr, "anchored: still finishing; interrupt again to quit at once")
	})
	return Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}

// Run runs one command line and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{ctx: ctx, stdout: stdout, stderr: stderr}
	return a.exitStatus(cluster.Run(func(ranks cluster.Reducer) error {
		a.join(ranks)
		return a.execute(args)
	}))
}

// join makes this run one of the ranks. Only the first of them speaks.
func (a *app) join(ranks cluster.Reducer) {
	if a.ranks = ranks; ranks.Rank() > 0 {
		a.stdout, a.stderr = io.Discard, io.Discard
	}
}

func (a *app) execute(args []string) error {
	root := a.newRoot()
	// A nil slice would make cobra read the process's arguments.
	root.SetArgs(append([]string{}, args...))
	cmd, err := root.ExecuteContextC(a.ctx)
	if err != nil && !a.started {
		return fault.Inputf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	}
	return err
}

func (a *app) newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "anchored",
		Short: "Solve equations of convex functions by anchored regression",
		Long: `Anchored finds x from observations y[m] = f_m(x) + noise, where each f_m is convex:
phase retrieval, generalised linear models, small networks and convex surrogates.

Start with 'anchored demo'. For your own data, use 'anchored fit'.`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(suggestFlag)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object in place of the summary")
	for _, c := range job.Commands() {
		root.AddCommand(a.newCommand(c))
	}
	return root
}

func (a *app) exitStatus(err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errUnproven):
		return exitUnproven
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(a.stderr, "anchored: interrupted")
		return exitUnproven
	}
	fmt.Fprintln(a.stderr, "anchored:", err)
	if errors.Is(err, fault.ErrInput) {
		return exitBadInput
	}
	return exitFailure
}

// run runs a request, and prints its report in the form that the user chose.
func (a *app) run(request job.Request) error {
	a.started = true
	bar := progressBar{out: a.stderr, began: time.Now()}
	if terminalWidth(a.stderr) > 0 {
		request.Progress = bar.update
	}
	request.Ranks, request.Warn = a.ranks, func(text string) {
		bar.remove()
		a.warn(text)
	}
	report, err := job.Run(a.ctx, request, nil)
	if bar.remove(); err != nil || report == nil {
		return err
	}
	if a.json {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		_, err = io.WriteString(a.stdout, report.Text(terminalWidth(a.stdout)))
	}
	if err == nil && report.Unproven {
		return errUnproven
	}
	return err
}

func (a *app) warn(text string) { fmt.Fprintln(a.stderr, "warning:", text) }

// version is the module's version, which the go command records in a build.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
