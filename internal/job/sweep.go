package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/checkpoint"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/present/chart"
	"github.com/anchored/anchored/internal/study/experiment"
)

// sweeping is one run of sweep.
type sweeping struct {
	trialOptions
	axes                   axisOptions
	within                 float64
	out, plot, checkpoints string
}

func newSweep(c *call) *Command {
	s := &sweeping{within: experiment.Exact}
	cmd := &Command{
		Name:  "sweep",
		Short: "Map recovery over two of M/N, delta, sparsity, noise and outliers",
		Long: `Solve random problems over a grid, and write a table and a heat map with the theory's
curve. Give one or two of --ratio, --delta, --sparsity, --noise and --outliers several
VALUES: a list such as 2,3,5, or FROM:TO:COUNT such as 2:8:13. By default the map is
over --ratio and --delta.

An interrupted sweep resumes when the same command is run again. The results do not
depend on interruptions, threads or MPI ranks.`,
		Example: `  anchored sweep --model square --dim 50 --ratio 1.5:6:10 --delta 0.3:1:8 --out map.csv
  anchored sweep --model linear --dim 100 --ratio 0.2:1:9 --sparsity 2:16:8 --out sparse.csv
  anchored sweep --model square --fit --ratio 3:8:6 --outliers 0:0.3:7 --out robust.csv`,
		run: s.run,
	}
	s.setting.Dim, s.trials = 50, 10
	s.declare(c, " (default 50)")
	options := c.under("Grid")
	s.axes.declare(options)
	option(options, &s.trials, "trials", parseCount, "`T` problems in each cell (default 10)")
	option(options, &s.within, "within", parseFraction, "relative `error` up to which a trial counts as recovered (default 1e-3)")
	options = c.under(groupOutput)
	options.output(&s.out, "out", "write a row for each cell to this CSV `file`")
	options.output(&s.plot, "plot", "write the heat map to this .png or .svg `file` (default: as --out, with .png)")
	options.output(&s.checkpoints, "checkpoint", "keep finished trials in this `file` (default: --out with .checkpoint added, until the sweep ends)")
	return cmd
}

func (s *sweeping) run() (*Report, error) {
	if err := s.complete(); err != nil {
		return nil, err
	}
	grid, err := s.axes.grid(s.setting)
	if err != nil {
		return nil, err
	}
	grid.Trials, grid.Within, grid.Seed = s.trials, s.within, s.seed
	if err := inOrder(func() error { return grid.Check(s.threads) }, s.claim); err != nil {
		return nil, err
	}
	began := time.Now()
	m, err := s.sweep(grid)
	if errors.Is(err, context.Canceled) && m != nil {
		s.warnf("%d of %d trials are kept in %s; run the same command again to go on", m.Done, len(m.Outcomes), s.checkpoints)
	}
	if err != nil || s.follower {
		return nil, err
	}
	if err := s.write(m); err != nil {
		return nil, err
	}
	return s.describe(m, time.Since(began)), nil
}

func (s *sweeping) claim() error {
	if s.out == "" {
		return fault.Inputf("say where to write the map: add --out FILE.csv")
	}
	s.plot = cmp.Or(s.plot, strings.TrimSuffix(s.out, filepath.Ext(s.out))+".png")
	s.checkpoints = cmp.Or(s.checkpoints, s.out+".checkpoint")
	if chart.CheckName(s.out) == nil {
		return fault.Inputf("--out %s is for the table: give a name that ends in .csv, and the picture's with --plot", s.out)
	}
	return inOrder(
		func() error { return chart.CheckName(s.plot) },
		func() error { return s.claimArrayOutput(s.out) },
		func() error { return s.claimOutput("--plot", s.plot) },
		func() error { return s.claimOutput("--checkpoint", s.checkpoints) },
	)
}

func (s *sweeping) sweep(grid experiment.Grid) (_ *experiment.Map, err error) {
	runner := experiment.Runner{Threads: s.threads, Ranks: s.Ranks}
	if !s.follower {
		if runner.Checkpoint, err = checkpoint.Open(s.checkpoints, grid.Fingerprint()); err != nil {
			return nil, err
		}
	}
	if total := grid.Cells() * grid.Trials; s.Progress != nil {
		runner.Progress = func(done int) { s.Progress(float64(done)/float64(total), fmt.Sprintf("trial %d of %d", done, total)) }
	}
	return grid.Run(s.ctx, runner)
}

func (s *sweeping) write(m *experiment.Map) error {
	picture, err := chart.Encode(s.plot, m.Chart())
	if err != nil {
		return err
	}
	if err := dataio.WriteTable(s.out, cellTable(m)); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(s.plot, picture); err != nil || s.given("checkpoint") {
		return err
	}
	return os.Remove(s.checkpoints)
}

func (s *sweeping) describe(m *experiment.Map, elapsed time.Duration) *Report {
	cells, recovered, unproven := make([]object, m.Cells()), 0, 0
	for i := range cells {
		cell := m.Cell(i)
		cells[i] = cellFields(cell, m.Trials)
		recovered, unproven = recovered+cell.Recovered, unproven+m.Trials-cell.Proven
	}
	if unproven > 0 && !m.Base.Fit {
		s.warnf("%d of %d programs stopped without a proof, and count by their last point", unproven, len(m.Outcomes))
	}
	out := &Report{fields: object{
		{"model", m.Base.Model.Name}, {"unknowns", m.Base.Dim}, {"x", m.X.Name}, {"y", m.Y.Name}, {"trials", len(m.Outcomes)},
		{"resumed", m.Resumed}, {"recovered", recovered}, {"seconds", elapsed.Seconds()}, {"out", s.out}, {"plot", s.plot},
		{"warnings", s.warnings}, {"cells", cells},
	}}
	out.linef("Problem", "%s, by %s", unknownsText(m.Base), methodText(m.Base))
	out.linef("Work", "%.3g s for %s in %s, of which %d were resumed", elapsed.Seconds(), counted(len(m.Outcomes), "trial"), counted(m.Cells(), "cell"), m.Resumed)
	out.linef("Wrote", "%s (the cells) and %s (the map)", s.out, s.plot)
	describeCells(out, m)
	return out
}
