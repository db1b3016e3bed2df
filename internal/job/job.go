// Package job runs every command, from a Request to a Report. It is the one door
// through which the command line and Python reach the library, and it holds all
// that they would otherwise each decide: defaults, reading, checking and writing.
package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/modelfile"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// Request asks for one run of a command.
type Request struct {
	Command string
	// Options holds, by name, the text of each option that was given.
	Options map[string]string
	// Link, if set, is the caller's own, in place of --model.
	Link link.Link
	// Embedded is set by a caller that shares its process, and that takes results
	// from the Report. No file need then be written, and the collector is left alone.
	Embedded bool
	// Figures asks for those plots of the web page that take a pass over the design,
	// although no file is to hold it.
	Figures bool
	// Ranks are the processes that share the work. Nil means this one alone.
	Ranks cluster.Reducer
	// Warn, if set, is told of each warning as it arises.
	Warn func(text string)
	// Progress, if set, is told what fraction is done, by one goroutine at a time.
	Progress func(fraction float64, caption string)
}

// Array is the data of an input option: a file, or what the caller holds in memory.
// One field is set. Memory is borrowed until Run returns, and is never changed.
type Array struct {
	File     string
	Values   *dataio.Array
	Table    *dataio.Table
	Operator linop.Operator
	Oracle   *anchored.Oracle
	Model    *modelfile.File
	// Categorical goes with Table. It names columns that are categories, whatever they hold.
	Categorical []string
}

// Command describes a command for its front ends.
type Command struct {
	Name, Short, Long, Example string
	// Options are in the order that help shows them.
	Options []*Option
	run     func() (*Report, error)
}

// commands declares the options of each command on a call, and returns its description.
var commands = map[string]func(*call) *Command{
	"demo": newDemo, "diagnose": newDiagnose, "fit": newFit, "inspect": newInspect, "plan": newPlan,
	"predict": newPredict, "simulate": newSimulate, "solve": newSolve, "sweep": newSweep,
}

// sharedCommands spread their work over the ranks. Rank 0 runs any other alone.
var sharedCommands = []string{"solve", "fit", "sweep"}

// Commands describes every command, in alphabetical order.
func Commands() (all []*Command) {
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		c := &call{Request: Request{Command: name}}
		cmd := commands[name](c)
		cmd.Options = byHeading(c.declared)
		all = append(all, cmd)
	}
	return all
}

// call is one run of a command.
type call struct {
	Request
	ctx      context.Context
	declared []*Option
	// held has the arrays in memory, each under the name that stands for its file.
	held map[string]Array
	// follower is set on all ranks of a cluster but the one that writes files.
	follower bool
	// idle counts the ranks that have left the work to this one.
	idle int
	// inputs and outputs are the files that the run has claimed.
	inputs, outputs []claim
	reading         dataio.Options
	warnings        []string
	cleanups        []func()
}

// Run runs a command. arrays gives input options their data, by name; a file may as
// well be named in the request's Options. An error that the caller can mend matches
// fault.ErrInput. A rank that has nothing to tell may get a nil Report.
func Run(ctx context.Context, r Request, arrays map[string]Array) (report *Report, err error) {
	c := &call{Request: r, ctx: ctx, held: map[string]Array{}, follower: r.Ranks != nil && r.Ranks.Rank() > 0}
	defer func() {
		for _, cleanup := range slices.Backward(c.cleanups) {
			cleanup()
		}
		if r := recover(); r != nil {
			report, err = nil, fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
		}
	}()
	declare, known := commands[r.Command]
	if !known {
		return nil, fault.Inputf("there is no command %q", r.Command)
	}
	if r.Ranks == nil {
		c.Ranks = cluster.Alone{}
	}
	if !slices.Contains(sharedCommands, r.Command) && !c.goOnAlone() {
		return nil, nil
	}
	cmd := declare(c)
	if err := c.setOptions(arrays); err != nil {
		return nil, err
	}
	if report, err = cmd.run(); errors.Is(err, errIdle) {
		return nil, nil
	}
	return report, err
}

// atEnd has a function run when the command ends.
func (c *call) atEnd(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

// warnf passes a warning on, and keeps it for the report.
func (c *call) warnf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if c.warnings = append(c.warnings, text); c.Warn != nil {
		c.Warn(text)
	}
}
