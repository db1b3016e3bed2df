package job

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/study/experiment"
)

// planning is one run of plan.
type planning struct {
	trialOptions
	confidence float64
	equations  int
	out        Report
}

const mostPlanTrials = 10_000

func newPlan(c *call) *Command {
	p := &planning{confidence: 0.95}
	cmd := &Command{
		Name:  "plan",
		Short: "Say how many equations a problem needs, and what error to expect",
		Long: `Say how many equations one program needs, and what error to expect, for Gaussian rows
and an unknown of length 1. There are three answers:

  threshold   where recovery turns from failing to succeeding, by a sharp formula
  simulation  the same, measured on small random problems, with the error under noise
  guarantee   what the paper proves for every anchor of that correlation; far larger`,
		Example: `  anchored plan --model square --complex --dim 1000 --delta 0.8
  anchored plan --model relu --dim 200 --delta 0.9 --noise gaussian:0.05 --equations 2000
  anchored plan --model square --dim 1000 --sparsity 10 --delta 0.95`,
		run: p.run,
	}
	p.declare(c, "")
	options := c.under(groupData)
	option(options, &p.setting.Delta, "delta", parseDelta, "`correlation` of the anchor with the unknown, in (0, 1] (default 0.9)")
	option(options, &p.setting.Sparsity, "sparsity", parseLimit, "only `S` entries of the unknown are not zero")
	option(options, &p.setting.Noise, "noise", parseTrialNoise, "`noise` for the error: gaussian:SIGMA, laplace:B, uniform:A or poisson:GAIN (default gaussian:0.01)")
	option(options, &p.equations, "equations", parseCount, "give the error at `M` equations (default twice as many as needed)")
	options = c.under(groupSolver)
	option(options, &p.confidence, "confidence", parseFraction, "`probability` with which the guarantee holds (default 0.95)")
	p.trials = 15
	option(options, &p.trials, "trials", parseLimit, "simulate `T` problems, or none (default 15)")
	return cmd
}

func parseDelta(text string) (float64, error) {
	if delta, err := parsePositive(text); err == nil && delta <= 1 {
		return delta, nil
	}
	return 0, errors.New("delta is the cosine between the anchor and the truth, and must lie in (0, 1]")
}

func (p *planning) run() (*Report, error) {
	s := &p.setting
	if !p.given("noise") {
		s.Noise.Level = 0.01
	}
	if err := inOrder(p.complete, func() error { return s.Validate() }); err != nil {
		return nil, err
	}
	if p.trials > mostPlanTrials {
		return nil, fault.Inputf("--trials %d is above the limit of %d; for more, use 'anchored sweep'", p.trials, mostPlanTrials)
	}
	text := unknownsText(*s)
	if s.Sparsity > 0 {
		text += fmt.Sprintf(", %d not zero", s.Sparsity)
	}
	p.out.linef("Problem", "%s, delta %g", text, s.Delta)
	p.out.fields = object{{"model", s.Model.Name}, {"unknowns", s.Dim}, {"complex", s.Complex}, {"delta", s.Delta}, {"confidence", p.confidence}}
	p.threshold()
	if err := inOrder(p.simulate, p.guarantee); err != nil {
		return nil, err
	}
	return &p.out, nil
}

// amount writes a number of equations with its ratio to the unknowns.
func (p *planning) amount(equations float64) string {
	return fmt.Sprintf("%s equations (%.3g N)", wholeText(equations), equations/float64(p.setting.Dim))
}

// wholeText rounds a count up, and shortens a long one.
func wholeText(count float64) string {
	if count >= 1e7 {
		return fmt.Sprintf("%.3g", count)
	}
	return fmt.Sprintf("%.0f", math.Ceil(count-1e-6))
}

func (p *planning) threshold() {
	s := p.setting
	s.Fit, s.Anchor = false, ""
	equations := s.Threshold() * float64(s.Dim)
	p.out.set("threshold", equations)
	if math.IsNaN(equations) {
		p.out.linef("Threshold", "no sharp formula is known for this problem")
		return
	}
	p.out.linef("Threshold", "%s\nby a sharp formula, for one noiseless program and an anchor independent of the rows", p.amount(equations))
}

func (p *planning) simulate() error {
	p.out.set("simulation", nil)
	if p.trials == 0 {
		return nil
	}
	f, err := p.setting.Forecast(p.ctx, p.equations, p.trials, p.threads, p.seed)
	if err != nil {
		return err
	}
	if f == nil {
		p.out.linef("Simulation", "none: the problem has no miniature that is quick to simulate; use 'anchored sweep'")
		return nil
	}
	p.out.set("simulation", f)
	source := fmt.Sprintf("%s of %s at N = %d", counted(f.Trials, "noiseless trial"), methodText(p.setting), f.Dim)
	if f.Dim != p.setting.Dim {
		source += ", scaled to yours"
	}
	switch {
	case !isFinite(f.Median):
		p.out.linef("Simulation", "more than %s\nthe most that was tried, in %s", p.amount(f.Tried), source)
	case !isFinite(f.Most):
		p.out.linef("Simulation", "%s in the median, and more than %s at most\nan estimate, from %s", p.amount(f.Median), wholeText(f.Tried), source)
	default:
		p.out.linef("Simulation", "%s in the median, from %s to %s\nan estimate, from %s", p.amount(f.Median), wholeText(f.Least), wholeText(f.Most), source)
	}
	if f.Equations > 0 {
		p.describeError(f)
	}
	return nil
}

func (p *planning) describeError(f *experiment.Forecast) {
	noise := p.setting.Noise
	program := "no answer"
	if isFinite(f.ProgramError) {
		program = fmt.Sprintf("%.2g", f.ProgramError)
		if f.MeanNoise > 0 {
			program += fmt.Sprintf(" (%.3g x mean |noise|)", f.ProgramError/f.MeanNoise)
		}
	}
	p.out.linef("Error", "%s by one program, %.2g by fit\nsimulated medians, relative to the unknown, at %s equations with noise %s:%g",
		program, f.FitError, wholeText(f.Equations), noise.Kind, noise.Level)
}

func (p *planning) guarantee() error {
	s := p.setting
	promise, err := s.Promise(p.confidence, false)
	if errors.Is(err, fault.ErrInput) {
		promise.Equations, promise.ErrorFactor = math.NaN(), math.NaN()
	} else if err != nil {
		return err
	}
	p.out.set("guarantee", math.Ceil(promise.Equations))
	p.out.set("error_factor", promise.ErrorFactor)
	corollary := "Corollary 2.2"
	if s.Sparsity > 0 {
		corollary = fmt.Sprintf("Corollary 2.3 with the l1 weight %.3g", promise.L1)
	} else if s.Complex {
		corollary += ", with the phase taken out,"
	}
	var note string
	switch {
	case err != nil:
		note = fmt.Sprintf("none: %v", err)
	case isFinite(promise.Equations):
		note = fmt.Sprintf("proved by %s at confidence %g, for every anchor with this delta;\nthe error is then at most %.3g x (mean |noise| + epsilon)", corollary, p.confidence, promise.ErrorFactor)
	case s.Sparsity > 0 && s.Delta > math.Sqrt2/2:
		note = "infinite: with this l1 weight the ascent set (2.12) may hold -x*, along which no equation rises,\nso tau is 0; lower --l1"
	default:
		note = "infinite: with delta <= 1/sqrt(2) the ascent set (2.1) holds -x*, along which no equation rises,\nso tau is 0. That is a limit of the proof, not of the method"
	}
	p.out.set("guarantee_note", oneLine(note))
	if isFinite(promise.Equations) {
		note = p.amount(promise.Equations) + "\n" + note
	}
	p.out.linef("Guarantee", "%s", note)
	return p.tightGuarantee(promise.Equations)
}

// tightGuarantee adds what the paper's tighter ascent set gives, if that is better.
func (p *planning) tightGuarantee(loose float64) error {
	p.out.set("tight_guarantee", nil)
	if p.setting.Sparsity > 0 || math.IsNaN(loose) {
		return nil
	}
	tight, err := p.setting.Promise(p.confidence, true)
	p.out.set("tight_guarantee", math.Ceil(tight.Equations))
	if err == nil && tight.Equations < 0.99*loose {
		p.out.linef("", "the tighter ascent set that follows (2.1) needs %s", p.amount(tight.Equations))
	}
	return err
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }
