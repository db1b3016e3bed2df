package job

import (
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/picture"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

// drawing is --picture.
type drawing struct {
	*task
	path string
}

func newDrawing(t *task) extension {
	if t.Command != "solve" && !t.fits() {
		return extension{}
	}
	d := &drawing{task: t}
	t.under(groupOutput).output(&d.path, "picture", "draw the estimate, with its scales, in this PNG `file`")
	return extension{prepare: func() error { return t.claimPNG("--picture", d.path) }, adjust: d.check, write: d.write}
}

func isPNG(path string) bool { return strings.EqualFold(filepath.Ext(path), ".png") }

func (c *call) claimPNG(flag, path string) error {
	if path != "" && !isPNG(path) {
		return fault.Inputf("%s %s: pictures are PNG files; give a name that ends in .png", flag, path)
	}
	return c.claimOutput(flag, path)
}

func (d *drawing) check() error {
	if d.path != "" && (d.structure.shape == nil || d.problems() > 1) {
		return fault.Inputf("--picture draws one image: give an instrument, or --shape RxC and one column of observations")
	}
	if isPNG(d.files.out) && (len(d.unknownShape()) != 2 || d.problems() > 1) {
		return fault.Inputf("--out %s can hold only one image: give --shape RxC and one column of observations, or write .npy", d.files.out)
	}
	return nil
}

func (d *drawing) write(r *result) error {
	if r.answers[0].x == nil || (d.path == "" && !isPNG(d.files.out)) {
		return nil
	}
	estimate := r.Arrays[0]
	if isPNG(d.files.out) {
		d.warnf("%s only shows the estimate; to keep its values too, give --out FILE.npy --picture FILE.png", d.files.out)
	}
	if d.path == "" {
		return nil
	}
	cols := estimate.Shape[1]
	panels := []picture.Panel{picture.Shades("estimate", cols, estimate.Data)}
	switch {
	case d.pictures != nil:
		panels = d.pictures.panels(estimate)
	case estimate.Complex:
		panels = polar("estimate", cols, estimate.Data)
	}
	r.linef("Wrote", "%s (the picture)", d.path)
	return writeFigure(d.path, panels)
}

// polar returns the amplitude and phase of a flat complex image, whatever its global phase.
func polar(title string, cols int, x []float64) []picture.Panel {
	x = slices.Clone(x)
	optics.FixPhase(x)
	return picture.Polar(title, cols, kernel.Complexes(x))
}

func writeFigure(path string, rows ...[]picture.Panel) error {
	return atomicfile.Write(path, func(w io.Writer) error { return png.Encode(w, picture.Figure(rows...)) })
}
