package calibrate

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/parallel"
)

// entrant is a model with its latest score.
type entrant struct {
	*model
	scores scores
}

// each runs a task for each of count models, on all cores.
func (f *fitter) each(count int, task func(i int)) { parallel.For(f.Threads, count, task) }

// advance gives each model that many sweeps. They keep in step, so that the
// monitor sees one iteration a sweep, and no result depends on the threads.
func (f *fitter) advance(sweeps int, models ...*model) {
	for range sweeps {
		if !f.monitor.Tick(Stage, models[0].misfit) {
			return
		}
		f.each(len(models), func(i int) { models[i].sweep(max(parallel.Threads(f.Threads)/len(models), 1), f.interrupted) })
		for _, m := range models {
			f.visits += len(m.train)
		}
		f.sweeps++
	}
}

// race advances the models and returns them with their scores, best first.
func (f *fitter) race(sweeps int, models ...*model) []entrant {
	f.advance(sweeps, models...)
	entrants := make([]entrant, len(models))
	f.each(len(models), func(i int) {
		entrants[i] = entrant{models[i], models[i].score(models[i].kept.Has(models[i].placing()))}
	})
	slices.SortStableFunc(entrants, func(a, b entrant) int { return cmp.Compare(a.scores.mean(), b.scores.mean()) })
	return entrants
}

func modelsOf(entrants []entrant) (models []*model) {
	for _, e := range entrants {
		models = append(models, e.model)
	}
	return models
}

// bout is a number of sweeps after which a change shows. An instrument learns
// from each visit to a frame, so a short scan needs more sweeps.
func (m *model) bout() int {
	const visits, most = 300, 12
	return min((visits+len(m.train)-1)/len(m.train), most)
}

// cheapSweeps is the number of sweeps that take about a tenth of a second.
func (e *experiment) cheapSweeps() int {
	const pixels, most = 12_000_000, 60
	return min(pixels/len(e.amplitudes), most)
}

// settle sweeps for as long as the held-out frames gain from each bout, and
// returns the best model that it met. A rival drops out once it gains too slowly to catch up.
// It goes on from the scores that the entrants have, if they have any.
func (f *fitter) settle(first ...entrant) entrant {
	const share, mostBouts, lookAhead = 0.03, 100, 2
	var best entrant
	models, last := modelsOf(first), map[*model]float64{}
	for _, e := range first {
		last[e.model] = e.scores.mean()
	}
	for bout := 0; bout < mostBouts && len(models) > 0; bout++ {
		entrants := f.race(models[0].bout(), models...)
		if lead := entrants[0]; bout == 0 || lead.scores.mean() < best.scores.mean() {
			best = entrant{lead.clone(), lead.scores}
		}
		models = models[:0:0]
		for _, e := range entrants {
			now := e.scores.mean()
			gain := last[e.model] - now
			if f.monitor.Alive() && now > finest && (bout == 0 && !(gain < math.Inf(1)) || (gain > share*now && now-lookAhead*gain < best.scores.mean())) {
				models = append(models, e.model)
			}
			last[e.model] = now
		}
	}
	return best
}

// finest is the misfit below which single precision tells little apart.
const finest = 1e-5

// shortestStep is where the sweeps end. Shorter ones gain under 1%.
const shortestStep = 0.12

// cool shortens the steps for as long as that predicts better. Long steps leave
// the model with the noise of the frames that came last.
func (f *fitter) cool(best entrant) entrant {
	const gain = 0.003
	for best.step > shortestStep && f.monitor.Alive() {
		m := best.clone()
		if m.step /= 3; m.step < 1.5*shortestStep {
			m.step = shortestStep
		}
		cooler := f.race(m.bout(), m)[0]
		worth := cooler.scores.mean() < (1-gain)*best.scores.mean()
		if cooler.scores.mean() < best.scores.mean() {
			best = cooler
		}
		if !worth {
			break
		}
	}
	return best
}
