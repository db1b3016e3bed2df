package frames

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

const feedbackStage = "hybrid input-output"

// isPattern reports whether the data are one diffraction pattern of an object
// that a support confines, in a beam of even brightness.
func (r *recovery) isPattern() bool {
	if len(r.energies) != 1 || r.stack.Masks == nil || r.hasPrior || r.energy == 0 || 2*r.Free() > 3*r.stack.Cols || r.A.Ranks().Size() > 1 {
		return false
	}
	light := r.A.ColumnSquares()
	return slices.Min(light) > (1-1e-6)*slices.Max(light)
}

// patternPlan starts from random phases until a picture repeats. A blank start
// is its own twin, so every descent from it stalls between the object and that.
func (r *recovery) patternPlan(guess []float64) search.Plan {
	// The work is in pixels times steps: some seconds in all.
	const work, fewestStarts, mostStarts, steps, repeats = 6e8, 2, 12, 300, 0.85
	h, spent := newHybrid(r), 0.0
	start := func(try int, _ *state.Candidate) (*state.Candidate, error) {
		longer := steps * (1 + try/fewestStarts)
		if spent += float64(longer * r.stack.Cols); try == mostStarts || (try >= fewestStarts && spent > work) {
			return nil, nil
		}
		x := slices.Clone(guess)
		if try > 0 || !r.fit.HasGuess() {
			x = r.fit.Normals(len(guess), try)
			r.fit.Stage(feedbackStage, false, x, func() objective.Outcome { return h.run(x, longer, try%2 == 1) })
		}
		c := r.approach(x)
		if c.Misfit < quiet {
			c = r.arrive(c)
		}
		// The anchored rounds need more equations than one pattern has.
		c.Anchored = true
		return c, nil
	}
	return search.Plan{Starters: []search.Starter{start}, Same: func(a, b *state.Candidate) bool {
		_, likeness := optics.Align(kernel.Complexes(a.X), kernel.Complexes(b.X), r.stack.Object, true)
		// Without noise a wrong picture may repeat too, but it leaves a patterned residual.
		return likeness > repeats && r.pattern(a.X) < patterned
	}}
}

// hybrid is Fienup's hybrid input-output, in single precision.
type hybrid struct {
	*recovery
	team       *fft.Team64
	amplitudes []float32
	// mask has a modulus of 1, and scale is what that took from the object.
	mask, z []complex64
	scale   float64
}

func newHybrid(r *recovery) *hybrid {
	size := r.stack.Object
	h := &hybrid{recovery: r, team: fft.New64(size.Rows, size.Cols).NewTeam(r.A.Threads()), z: make([]complex64, len(r.Y))}
	unit, light := math.Sqrt(r.energy/float64(len(r.Y))), math.Sqrt(r.A.ColumnSquares()[0])
	h.scale = unit / light
	for m, b := range r.Y {
		switch b /= unit; r.Kind(m) {
		case problem.Missing:
			b = math.Copysign(0, -1)
		case problem.Saturated:
			b = -b
		}
		h.amplitudes, h.mask = append(h.amplitudes, float32(b)), append(h.mask, complex64(r.stack.Mask(0)[m]/complex(light, 0)))
	}
	return h
}

// run takes x, whose scale does not matter, through that many steps. Where a step
// breaks a constraint, x is pushed the other way. If shrinks is set, the support
// closes in on the object as it appears (Marchesini and others, 2003).
func (h *hybrid) run(x []float64, steps int, shrinks bool) objective.Outcome {
	const feedback, wrapEvery, found = 0.9, 20, 1e-4
	input, output, outside := make([]complex64, len(h.z)), make([]complex64, len(h.z)), make([]bool, len(x))
	in, out := wave.Parts(input), wave.Parts(output)
	copy(outside, h.Fixed)
	for i, v := range x {
		if !outside[i] {
			in[i] = float32(v)
		}
	}
	done, least := 0, math.Inf(1)
	for ; done < steps && least > found && h.Monitor.Tick(feedbackStage, least); done++ {
		fft.Multiply(h.z, h.mask, input)
		h.team.Transform(h.z, fft.Forward)
		fft.Pull(h.z, h.amplitudes, 1)
		h.team.Transform(h.z, fft.Inverse)
		copy(output, input)
		fft.AddConjProduct(output, h.mask, h.z)
		var broken float32
		for i, v := range out {
			if outside[i] || (h.NonNeg && v < 0) {
				broken += v * v
				v = in[i] - feedback*v
			}
			in[i] = v
		}
		// The steps wander, so the best is kept. The first ones are not worth the copy.
		if misfit := math.Sqrt(float64(broken) / float64(len(output))); misfit < least && (done > steps/2 || done == 0 || misfit < least/2) {
			least = misfit
			for i, v := range out {
				x[i] = h.scale * float64(v)
			}
		}
		if shrinks && done%wrapEvery == wrapEvery-1 {
			h.wrap(outside, output, 3-2*float64(done)/float64(steps))
		}
		h.A.CountPass()
	}
	confine(&h.Equations, x, 0)
	return objective.Outcome{Start: h.energy / 2, Loss: h.Value(x), Iterations: done}
}

// wrap marks as outside the pixels at which the object, blurred by that many pixels, is faint.
func (h *hybrid) wrap(outside []bool, object []complex64, blur float64) {
	const faint = 0.08
	size := h.stack.Object
	for i, v := range object {
		if h.z[i] = 0; !h.IsFixed(2 * i) {
			h.z[i] = complex(float32(math.Sqrt(float64(real(v)*real(v)+imag(v)*imag(v)))), 0)
		}
	}
	gauss := func(i, n int) float32 {
		return float32(math.Exp(-2 * math.Pow(math.Pi*blur*optics.Frequency(i, n), 2)))
	}
	across := make([]float32, size.Cols)
	for c := range across {
		across[c] = gauss(c, size.Cols)
	}
	h.team.Transform(h.z, fft.Forward)
	for r := range size.Rows {
		wave.Weigh(h.z[r*size.Cols:][:size.Cols], across)
		wave.Scale(h.z[r*size.Cols:][:size.Cols], gauss(r, size.Rows))
	}
	h.team.Transform(h.z, fft.Inverse)
	floor := faint * wave.Max(wave.Parts(h.z))
	for i := range outside {
		outside[i] = h.IsFixed(i) || real(h.z[i/2]) < floor
	}
}
