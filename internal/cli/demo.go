package cli

import (
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/fault"
	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/optics"
	"github.com/anchored/anchored/internal/picture"
	"github.com/anchored/anchored/internal/scene"
	"github.com/anchored/anchored/link"
)

func init() { registerCommand(newDemo) }

const (
	demoSide  = 256
	demoMasks = 8
)

func newDemo(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Recover an image from simulated intensities",
		Long: `Draw a complex 256 x 256 picture, and record only the intensities of its diffraction
patterns through 8 random masks. Then recover it with one anchored program, and draw the
truth, the anchor and the answer side by side.`,
		Args: cobra.NoArgs,
	}
	t := &task{app: a, cmd: cmd}
	cmd.Flags().StringVar(&t.files.out, "out", "demo.png", "PNG `file` to write")
	cmd.Flags().Uint64Var(&t.options.Seed, "seed", 0, "`seed` of the masks")
	parsedVar(cmd.Flags(), &t.options.Threads, "threads", parseLimit, "use at most `N` cores (default all)")
	cmd.RunE = func(*cobra.Command, []string) error { return t.demo() }
	return cmd
}

func (t *task) demo() error {
	if t.files.out == "" {
		return fault.Inputf("--out is empty; give the name of a PNG file")
	}
	if err := t.claimPNG("--out", t.files.out); err != nil {
		return err
	}
	size := optics.Size{Rows: demoSide, Cols: demoSide}
	stack, err := optics.Coded(size, scene.Masks(size, demoMasks, t.options.Seed))
	if err != nil {
		return err
	}
	truth := kernel.Reals(scene.Object(size))
	t.problem = anchored.Problem{Design: stack, Link: link.Square(), Observed: mat.NewDense(stack.Rows, 1, stack.Intensities(truth))}
	t.truths = [][]float64{truth}
	r, err := t.compute(func() (*result, error) { return t.solve(anchored.SolveOptions{}) })
	if err != nil {
		return err
	}
	found := r.answers[0]
	if found.x != nil {
		kernel.Scale(found.anchor, kernel.Norm(truth))
		if err := writeFigure(t.files.out, sideBySide(polar("truth", size.Cols, truth), polar("anchor", size.Cols, found.anchor), polar("answer", size.Cols, found.x))...); err != nil {
			return err
		}
	}
	t.describeProblem(r)
	t.describeError(r)
	r.set("picture", t.files.out)
	r.linef("Wrote", "%s (the truth, the anchor and the answer)", t.files.out)
	r.block("For your own frames:\n  anchored fit --masks masks.npy --obs frames.tif --model square --out x.npy --picture x.png")
	if err := t.print(&r.summary); err != nil || r.trusted {
		return err
	}
	return errUnproven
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
