package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/loss"
)

func newFit(c *call) *Command {
	cmd := &Command{
		Name:  "fit",
		Short: "Give the best estimate that the data allow, and say whether to trust it",
		Long: `Give the best estimate that the data allow, with nothing to tune. The verdict says,
from the data alone, whether to trust it:

  exact      the equations hold, outliers aside, and they single out this answer
  plausible  the fit has converged, and what is left looks like noise or model error
  doubtful   anything else; the report says why and what to try (exit status 3)`,
		Example: `  anchored fit --design A.npy --obs y.npy --model square --out x.npy
  anchored fit visits.csv --target count --model exp --noise poisson --save model.json
  anchored fit drag.csv --target cd --loglog --model logsumexp --units 4`,
	}
	t := newTask(c)
	o := &t.fitOptions
	options := c.under(groupModel)
	option(options, &o.Noise, "noise", parseLoss, "kind of `noise`, which sets the loss: "+listed(loss.Names[:], "or")+" (default auto)")
	options = c.under(groupStructure)
	option(options, &o.Sparsity, "sparsity", parseCount, "only `S` entries of the unknown are not zero")
	option(options, &o.Rank, "rank", parseCount, "the unknown is a matrix of rank `R`")
	c.under(groupSolver).toggle(&o.ConvexOnly, "convex-only", "stop after the anchored rounds, which are convex")
	t.declareResults(c)
	t.extensions = slices.Insert(t.extensions, 0, extension{adjust: t.completeFitOptions}, newStart(t))
	cmd.run = func() (*Report, error) { return t.run(t.fit) }
	return cmd
}

func parseLoss(text string) (anchored.NoiseModel, error) {
	name, _, hasLevel := strings.Cut(strings.ToLower(text), ":")
	switch {
	case !slices.Contains(loss.Names[:], name):
		return "", errors.New("give " + listed(loss.Names[:], "or"))
	case hasLevel:
		return "", errors.New("fit finds the level by itself; give only the kind, as in --noise " + name)
	}
	return anchored.NoiseModel(name), nil
}

func (t *task) completeFitOptions() (err error) {
	o := &t.fitOptions
	o.AutoL1, o.AutoTV = t.structure.l1.auto, t.structure.tv.auto
	copy(o.Shape[:], t.structure.shape)
	if n := t.unknowns(); o.Sparsity > n*t.units() {
		return fault.Inputf("--sparsity %d is more than the %s; give the number of entries that are not zero", o.Sparsity, counted(n*t.units(), "unknown"))
	}
	if o.Rank > 0 {
		_, _, err = t.matrixShape("--rank")
	}
	return err
}

// verdicts runs from the best to the worst.
var verdicts = []anchored.Verdict{anchored.Exact, anchored.Plausible, anchored.Doubtful}

func (t *task) fit() (*result, error) {
	o := t.fitOptions
	o.Options, o.Anchor = t.options, t.anchor
	began := time.Now()
	estimates, err := anchored.FitColumns(t.ctx, t.problem, o)
	if err != nil {
		return nil, err
	}
	return t.reportEstimates(estimates, time.Since(began)), nil
}

// reportEstimates makes the result of a fit that took the time elapsed in all.
func (t *task) reportEstimates(estimates []*anchored.Estimate, elapsed time.Duration) *result {
	r := &result{estimates: estimates}
	each := make([]object, len(estimates))
	for i, e := range estimates {
		r.answers = append(r.answers, answer{x: e.X.Flat(), link: e.Link, outcome: string(e.Verdict)})
		each[i] = objectOf(e.Fields())
	}
	t.warnOfEstimates(estimates)
	worst, column := worstEstimate(estimates)
	worst.Elapsed = elapsed
	r.Unproven, r.fields = worst.Verdict == anchored.Doubtful, objectOf(worst.Fields())
	if len(estimates) > 1 {
		r.set("problems", each)
		r.linef("Problems", "%s; the worst, below, is column %d", tally(r.answers, verdicts), column+1)
	}
	t.describeEstimate(&r.Report, worst)
	t.describeCoefficients(r, worst)
	return r
}

// worstEstimate returns a copy of the estimate with the worst verdict and then
// the largest RMS, with the largest RMS and counts of them all.
func worstEstimate(estimates []*anchored.Estimate) (*anchored.Estimate, int) {
	found := slices.MaxFunc(estimates, func(a, b *anchored.Estimate) int {
		return cmp.Or(cmp.Compare(slices.Index(verdicts, a.Verdict), slices.Index(verdicts, b.Verdict)), cmp.Compare(a.RMS, b.RMS))
	})
	worst := *found
	for _, e := range estimates {
		worst.RMS, worst.Passes, worst.Iterations = max(worst.RMS, e.RMS), max(worst.Passes, e.Passes), max(worst.Iterations, e.Iterations)
	}
	return &worst, slices.Index(estimates, found)
}

// warnOfEstimates prints each distinct warning once, with the columns that have it.
func (t *task) warnOfEstimates(estimates []*anchored.Estimate) {
	var texts []string
	columns := map[string][]string{}
	for i, e := range estimates {
		for _, text := range e.Warnings {
			if columns[text] == nil {
				texts = append(texts, text)
			}
			columns[text] = append(columns[text], fmt.Sprint(i+1))
		}
	}
	for _, text := range texts {
		if len(columns[text]) == len(estimates) {
			t.warnf("%s", text)
		} else {
			t.warnf("problem %s: %s", firstFew(columns[text]), text)
		}
	}
}
