package mixture

import (
	"math"

	"github.com/anchored/anchored/internal/model/loss"
)

// noise is the law of the sound rows, with what it makes of each local row.
//
// For a random design, a row of information w has the leverage t w / (1 + t w), for
// one number t that makes the leverages add up to what the data say of x. Had the
// row been left out, its residual would be 1 + t w times as large, and have 1 + t w
// times the noise's variance. That keeps a fit from vouching for the rows that it met.
type noise struct {
	loss.Loss
	dispersion, t float64
	// square is a row's deviance, and information its reach over its variance, both
	// at a dispersion of 1.
	square, information []float64
}

// update takes a step of expectation-maximisation at a fixed X, and sets the score.
func (m *Mixture) update(chooseNoise bool) {
	counts := make([]float64, m.law.Bins())
	for i, gross := range m.Gross {
		counts[m.law.Bin(i)] += gross
	}
	m.Model.A.Sum(counts)
	m.law.Learn(counts, m.data.rows)
	losses := []loss.Loss{m.Loss}
	if chooseNoise {
		losses = m.data.noises
	}
	m.Score = math.NaN()
	for _, l := range losses {
		n := m.fitNoise(l)
		if score := m.score(&n); !(score >= m.Score) {
			m.noise, m.Score = n, score
		}
	}
	m.Deviation = math.Sqrt(m.variance(&m.noise, m.data.Quantile(0.5)))
	for i, y := range m.Model.Y {
		if m.data.counts(i) && !m.data.allSound {
			w := m.t * m.information[i] / m.dispersion
			alone := 1 + (1-m.Gross[i])*w
			sound, gross := m.split(&m.noise, i, y, m.square[i]*alone*alone/(1+w), 1+w)
			m.Gross[i] = gross / (sound + gross)
		}
	}
}

// variance is that of a row of weight 1 near an observation.
func (m *Mixture) variance(n *noise, y float64) float64 {
	return n.dispersion * n.VarianceNear(y, n.dispersion)
}

// split returns the parts of a row's density, given its deviance, and by how much
// its variance is inflated.
func (m *Mixture) split(n *noise, i int, y, square, inflation float64) (sound, gross float64) {
	variance := m.variance(n, y) / m.Model.Weight(i)
	return m.law.Split(i, math.Exp(-square/(2*n.dispersion))/math.Sqrt(2*math.Pi*variance*inflation), math.Sqrt(variance))
}

// fitNoise sets the dispersion to the sound rows' deviance over their degrees of freedom.
func (m *Mixture) fitNoise(l loss.Loss) noise {
	const rounds, huge = 3, 1e150
	n := noise{Loss: l, square: make([]float64, len(m.mean)), information: make([]float64, len(m.mean))}
	sums := make([]float64, 2)
	for i, y := range m.Model.Y {
		if !m.data.counts(i) {
			continue
		}
		value, _, weight := l.At(m.mean[i], y)
		n.square[i], n.information[i] = min(2*m.Model.Weight(i)*value, huge), m.Model.Weight(i)*weight*m.reach[i]
		if !(n.information[i] < huge) {
			n.information[i] = 0
		}
		// A row on a flat part of the link, met by a tie, says nothing of the noise.
		if n.information[i] > 0 || n.square[i] > 0 {
			sums[0] += (1 - m.Gross[i]) * n.square[i]
			sums[1] += 1 - m.Gross[i]
		}
	}
	m.Model.A.Sum(sums)
	least := m.data.finest * m.data.finest / max(l.Variance(m.data.Quantile(0.5)), math.SmallestNonzeroFloat64)
	n.dispersion = max(sums[0]/max(sums[1], 1), least)
	for range rounds {
		fitted := m.solveLeverage(&n)
		n.dispersion = max(sums[0]/max(sums[1]-fitted, 0.5), least)
	}
	m.solveLeverage(&n)
	return n
}

// solveLeverage sets t, and returns the sum of the leverages. That is the freedom
// times 1 - t, the share of the prior's variance that the data remove.
func (m *Mixture) solveLeverage(n *noise) (fitted float64) {
	const mostSteps, settled = 60, 1e-3
	freedom, sums := float64(max(m.Freedom(), 1)), make([]float64, 2)
	// The sum is concave in t, so Newton's steps from 0 rise to the root.
	n.t = 0
	for range mostSteps {
		clear(sums)
		for i, information := range n.information {
			w := (1 - m.Gross[i]) * information / n.dispersion
			rest := 1 / (1 + n.t*w)
			sums[0] += n.t * w * rest
			sums[1] += w * rest * rest
		}
		m.Model.A.Sum(sums)
		step := (freedom*(1-n.t) - sums[0]) / (sums[1] + freedom)
		if n.t += step; !(step > settled*n.t) {
			break
		}
	}
	return sums[0]
}

// score adds to the rows' negative log-likelihood the price of the freedoms: the
// log of the prior's volume over the posterior's, and that of the choice of a support.
func (m *Mixture) score(n *noise) float64 {
	// The noise might have had any level over some nine decades.
	const levelCost = 3
	total := m.Model.Sum(func(i int, y float64) float64 {
		if !m.data.counts(i) {
			return 0
		}
		sound, gross := m.split(n, i, y, n.square[i], 1)
		if m.data.allSound {
			gross = math.SmallestNonzeroFloat64
		}
		// A value that rows share has a probability, which does not grow as the noise shrinks.
		if grain := m.data.grain[i]; grain > 0 {
			share := min(1, tieWidth*math.Sqrt(m.variance(n, y))/grain)
			sound, gross = share*sound, min(gross, m.law.mass[m.law.bin[i]]/grain)
		}
		return math.Log1p(n.t*(1-m.Gross[i])*n.information[i]/n.dispersion)/2 - math.Log(sound+gross)
	})
	freedom := float64(max(m.Freedom(), 1))
	if total += levelCost + m.law.cost(m.data.rows) - freedom*math.Log(n.t)/2; m.Set != nil {
		total += m.Set.Choices()
	}
	return total
}

// Convincing reports whether the data are so much likelier than by chance that no
// other estimate is worth looking for.
func (m *Mixture) Convincing() bool {
	// Gaining perRow nats on a row takes residuals of about a fifth of the observations' spread.
	const perRow, margin = 1.5, 25
	_, dropped := m.Dropped()
	spare := m.data.rows - dropped - float64(m.Freedom())
	return m.Unrelated()-m.Score > margin+perRow*spare && (dropped == 0 || spare > margin)
}

// Unrelated is the score of observations that have nothing to do with their rows,
// at the mixture's resolution. Their density comes from the spacing of their neighbours.
func (m *Mixture) Unrelated() float64 {
	sorted := m.data.sorted
	count, reach, total := float64(len(sorted)), int(math.Sqrt(float64(len(sorted)))/2)+1, 0.0
	for i, y := range sorted {
		lo, hi := max(i-reach, 0), min(i+reach, len(sorted)-1)
		if ties, grain := m.data.ties(y); ties > 1 {
			total += math.Log(max(grain, tieWidth*math.Sqrt(m.variance(&m.noise, y))) * count / float64(ties))
		} else {
			total += math.Log(max(sorted[hi]-sorted[lo], m.data.finest) * count / float64(max(hi-lo, 1)))
		}
	}
	return total * m.data.rows / count
}
