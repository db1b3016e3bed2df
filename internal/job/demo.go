package job

import (
	"cmp"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/data/picture"
	"github.com/anchored/anchored/internal/fit/start/frames"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
	"github.com/anchored/anchored/link"
)

const (
	demoSide  = 256
	demoMasks = 6
)

func newDemo(c *call) *Command {
	cmd := &Command{
		Name:  "demo",
		Short: "Recover an image from simulated intensities",
		Long: `Draw a complex 256 x 256 picture, and record only the intensities of its diffraction
patterns through 6 random masks. Then build a rough anchor from the intensities, and solve
anchored programs, each anchored by the answer of the last. No step is a search that is not
convex. Prove the last program, and draw the truth, the first anchor and the answer.`,
	}
	t := &task{call: c, files: resultOptions{out: "demo.png"}}
	c.under(groupOutput).output(&t.files.out, "out", "PNG `file` to write (default demo.png)")
	options := c.under(groupSolver)
	option(options, &t.options.Seed, "seed", parseSeed, "`seed` of the masks")
	option(options, &t.options.Threads, "threads", parseLimit, "use at most `N` cores (default all)")
	cmd.run = t.demo
	return cmd
}

func (t *task) demo() (*Report, error) {
	if err := t.claimPNG("--out", t.files.out); err != nil {
		return nil, err
	}
	size := optics.Size{Rows: demoSide, Cols: demoSide}
	stack, err := optics.Coded(size, scene.Masks(size, demoMasks, t.options.Seed))
	if err != nil {
		return nil, err
	}
	truth := kernel.Reals(scene.Object(size))
	t.truths = [][]float64{truth}
	r, err := t.recoverAndProve(stack, stack.Intensities(truth))
	if err != nil {
		return nil, err
	}
	figure := sideBySide(polar("truth", size.Cols, truth), polar("anchor", size.Cols, r.answers[0].anchor), polar("answer", size.Cols, r.answers[0].x))
	if err := writeFigure(t.files.out, figure...); err != nil {
		return nil, err
	}
	t.describeProblem(r)
	t.describeError(r)
	r.set("picture", t.files.out)
	r.linef("Wrote", "%s (the truth, the anchor and the answer)", t.files.out)
	if !t.Embedded {
		r.block("For your own frames:\n  anchored fit --masks masks.npy --obs frames.tif --model square --out x.npy --picture x.png")
	}
	return &r.Report, nil
}

// recoverAndProve re-anchors from a spectral anchor, and proves the last program.
func (t *task) recoverAndProve(stack *optics.Stack, intensities []float64) (*result, error) {
	t.problem = anchored.Problem{Design: stack, Link: link.Square(), Observed: mat.NewDense(stack.Rows, 1, intensities)}
	began := time.Now()
	anchor, passes := frames.Spectral(t.ctx, stack, intensities, t.options.Threads)
	e, err := anchored.Fit(t.ctx, t.problem, anchored.FitOptions{Options: t.options, Start: anchor, ConvexOnly: true})
	if err != nil {
		return nil, err
	}
	// Under masks of modulus 1 an estimate is its own mean gradient.
	s, err := anchored.Solve(t.ctx, t.problem, anchored.SolveOptions{Options: t.options, Anchor: anchored.GivenAnchor(e.X.Flat())})
	if err = cmp.Or(err, t.ctx.Err()); err != nil {
		return nil, err
	}
	s.AnchorRecipe = "spectral, then the answer of each program for the next"
	s.Elapsed, s.Passes = time.Since(began), passes+e.Passes+s.Passes
	r := &result{answers: []answer{{x: s.X.Flat(), anchor: anchor, link: t.problem.Link}}}
	r.Unproven, r.fields = s.Status != anchored.Optimal, objectOf(s.Fields())
	r.set("verdict", e.Verdict)
	r.set("stages", e.Stages)
	describeSolution(&r.Report, s)
	r.linef("Verdict", "%s: %s", e.Verdict, e.Reason)
	describeStages(&r.Report, e.Stages)
	return r, nil
}

// sideBySide puts the amplitudes of some images in one row, on the scale of the
// first, and their phases in another.
func sideBySide(images ...[]picture.Panel) [][]picture.Panel {
	rows := make([][]picture.Panel, 2)
	for _, panels := range images {
		panels[0].High = images[0][0].High
		rows[0], rows[1] = append(rows[0], panels[0]), append(rows[1], panels[1])
	}
	return rows
}
