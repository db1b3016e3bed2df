package job

import (
	"math"
	"slices"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/data/camera"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/picture"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/present/chart"
	"github.com/anchored/anchored/internal/present/report"
)

// wellLit is the share of the usual light below which a pixel shows mostly noise.
const wellLit = 0.1

// view returns the lit part of a picture, without the global phase and any ramp that the frames leave free.
func (im *imaging) view(x []complex128) ([]complex128, optics.Size) {
	s := im.stack
	lit := slices.Repeat([]bool{true}, len(x))
	switch {
	case s.Kind == optics.FourierPtychography:
	case im.fitted != nil && im.fitted.Light != nil:
		lit = optics.Lit(im.fitted.Light, wellLit)
	case s.Kind.Scans() && im.allEquations == 0:
		lit = optics.Lit(s.Light(), wellLit)
	default:
		for i, dark := range im.unmeasured {
			lit[i] = !dark
		}
	}
	for i, may := range im.problem.Support {
		lit[i] = lit[i] && may
	}
	x, size := optics.Crop(x, s.Object, lit)
	// A probe can take up any ramp, and a shift of all the windows of a spectrum is one.
	if im.isRefined(anchored.RefineProbe) || (s.Kind == optics.FourierPtychography && im.isRefined(anchored.RefinePositions)) {
		optics.Level(x, size, optics.Slope(x, size))
	}
	optics.FixPhase(kernel.Reals(x))
	return x, size
}

// panels draws the estimate for --picture.
func (im *imaging) panels(estimate *dataio.Array) (panels []picture.Panel) {
	if estimate.Complex {
		x, size := im.view(kernel.Complexes(estimate.Data))
		panels = picture.Stretched("estimate", size.Cols, x)
	} else {
		panels = []picture.Panel{picture.Shades("estimate", estimate.Shape[1], estimate.Data)}
	}
	if pixel := im.stack.Pixel[1]; pixel > 0 {
		length := roundLength(float64(panels[0].Cols) * pixel / 4)
		for i := range panels {
			panels[i].Bar = picture.Bar{Length: length / pixel, Label: camera.LengthText(length)}
		}
	}
	return panels
}

// roundLength returns 1, 2 or 5 times a power of 10: the longest within a limit.
func roundLength(limit float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(limit)))
	for _, digit := range []float64{5, 2} {
		if digit*power <= limit {
			return digit * power
		}
	}
	return power
}

// figures draws the estimate and its instrument for the report.
func (im *imaging) figures(x []float64) []report.Figure {
	s := im.stack
	var predicted, observed []float64
	for m, y := range s.Intensities(x) {
		if frame := m / s.Frame.Pixels(); (im.problem.Missing != nil && im.problem.Missing[m]) || (im.fitted != nil && slices.Contains(im.fitted.LeftOut, frame)) {
			continue
		}
		if im.model.name == "abs" {
			y = math.Sqrt(y)
		}
		predicted, observed = append(predicted, y), append(observed, im.problem.Observed.At(m, 0))
	}
	view, size := im.view(kernel.Complexes(im.toUsers(x)))
	figures := report.Fit("y", predicted, observed)
	if im.problem.Real || im.problem.NonNeg {
		figures = append(figures, report.Estimate{X: unstack(im.toUsers(x), 2, 1)[0], Cols: s.Object.Cols}.Figures()...)
	} else {
		caption := "The first row is on top."
		if s.Pixel[1] > 0 {
			caption += " The picture is " + camera.LengthText(float64(size.Cols)*s.Pixel[1]) + " wide."
		}
		figures = append(figures, waveFigures("the estimate", view, size, caption)...)
	}
	if s.Probes != nil && s.Frames() > 1 {
		name, caption := "the probe", "Its strongest mode."
		if s.Kind == optics.FourierPtychography {
			name, caption = "the pupil", "The zero frequency is in the middle."
		}
		figures = append(append(figures, waveFigures(name, s.Probes[0], s.Frame, caption)...), im.positionsFigure())
	}
	return figures
}

func waveFigures(name string, x []complex128, size optics.Size, caption string) (figures []report.Figure) {
	for i, p := range picture.Stretched("", size.Cols, x) {
		title, unit := [...]string{"Amplitude of ", "Phase of "}[i]+name, [...]string{"amplitude", "radians"}[i]
		values := chart.Picture{Title: title, Rows: size.Rows, Cols: size.Cols, Values: p.Values, Scale: chart.Axis{Label: unit, Min: p.Low, Max: p.High}}
		figures = append(figures, report.Figure{Chart: values, Caption: caption})
	}
	return figures
}

func (im *imaging) positionsFigure() report.Figure {
	series := func(name string, style chart.Style, positions [][2]float64) chart.Series {
		both := unstack(camera.Flatten(positions), 2, 1)
		return chart.Series{Name: name, Style: style, X: both[1], Y: both[0]}
	}
	lines := chart.Lines{Title: "Positions", X: chart.Axis{Label: "column"}, Y: chart.Axis{Label: "row"}, Series: []chart.Series{series("", chart.Dots, im.stack.Positions)}}
	if im.isRefined(anchored.RefinePositions) {
		lines.Series = []chart.Series{series("given", chart.Rings, im.fitted.Stated), series("corrected", chart.Dots, im.stack.Positions)}
	}
	return report.Figure{Chart: lines, Caption: "The corner of each frame's window, in pixels."}
}
