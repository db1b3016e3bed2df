// Package cli is the anchored command line.
//
// A file adds a command with registerCommand, and adds flags, data sources,
// models or outputs to the commands that state a problem with registerExtension.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/engine/cluster"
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
	// ctx ends at the first Ctrl-C or SIGTERM.
	ctx            context.Context
	stdout, stderr io.Writer
	// json is set by --json.
	json bool
	// ranks are the processes that share the command's work.
	ranks cluster.Reducer
	// follower is set on all ranks of a cluster but the one that writes files.
	follower bool
	// inputs and outputs are the files that the run has claimed.
	inputs, outputs []claim
	// reading holds the flags of addReadFlags.
	reading dataio.Options
	// warnings holds what warnf has printed.
	warnings []string
	// cleanups run when the command ends.
	cleanups []func()
}

var commands []func(*app) *cobra.Command

// registerCommand adds a command. Call it from an init function.
func registerCommand(build func(*app) *cobra.Command) { commands = append(commands, build) }

const signalGrace = time.Second

// Main runs the process's command line and returns its exit status.
func Main() int {
	delayFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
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
	return a.exitStatus(a.onRanks(func() error { return a.execute(args) }))
}

func (a *app) execute(args []string) (err error) {
	defer func() {
		for _, cleanup := range a.cleanups {
			cleanup()
		}
		// Left alone, a panic would exit with 2, which means bad input.
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
		}
	}()
	started := false
	root := a.newRoot()
	for _, cmd := range root.Commands() {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if started = true; !a.takesPart(cmd.Name()) {
				return nil
			}
			if err := refuseEmptyFlags(cmd); err != nil {
				return err
			}
			return run(cmd, args)
		}
	}
	// A nil slice would make cobra read the process's arguments.
	root.SetArgs(append([]string{}, args...))
	cmd, err := root.ExecuteContextC(a.ctx)
	if err != nil && !started {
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
	for _, build := range commands {
		root.AddCommand(build(a))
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

// warnf prints a warning on standard error, and keeps it for the report.
func (a *app) warnf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	a.warnings = append(a.warnings, text)
	fmt.Fprintln(a.stderr, "warning:", text)
}

// version is the module's version, which the go command records in a build.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
