package problem

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
)

// Scales are the natural sizes of a program. They rest on medians, so that no few
// rows, however large or small, can swamp them.
type Scales struct {
	// Price turns each local equation's excess into a common unit. It is the
	// equation's Share or, where each must hold by itself, what evens out the rows.
	Price []float64
	// YScale is the typical priced |y|, or a stand-in if all y are 0.
	YScale float64
	// XScale is the likely length of x in the scaled coordinates x/Column, and
	// DualScale that of the scaled multipliers.
	XScale, DualScale float64
	// Near, Typical and Far are the low, middle and highest length of a row-scaled
	// block at which an equation holds.
	Near, Typical, Far float64
	// Usual is the median of |y|, as stated and without zeros.
	Usual float64
	// Detail is 1 or, where |y| has an offset, in proportion to the share of it that differs between equations.
	Detail float64
}

const (
	// A value beyond outlying times the median counts as that large in a mean.
	outlying = 100
	// A median is taken over sampleSize equations or more.
	sampleSize = 150
	// Values of |y| that differ by less than leastDetail are one value, rounded.
	leastDetail = 1e-14
	// Values of |y| that differ by less than offsetDetail share an offset.
	offsetDetail = 0.05
)

// sample returns the positive values of f on equations spread over all ranks, sorted.
func (r *Reduced) sample(f func(m int) float64) []float64 {
	var values []float64
	// A stride that shares no small factor with a pattern in the rows.
	for _, stride := range []int{r.A.TotalRows()/(6*sampleSize)*6 + 1, 1} {
		for _, m := range r.A.EveryNth(stride) {
			if r.Absent(m) {
				continue
			}
			if v := f(m); v > 0 && !math.IsInf(v, 1) {
				values = append(values, v)
			}
		}
		if values = r.A.Gather(values); len(values) > 0 {
			break
		}
	}
	slices.Sort(values)
	return values
}

// quantile is that of sorted values, rounded down, or 0 if there are none.
func quantile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(share*float64(len(sorted)-1))]
}

func (r *Reduced) measureScales() {
	r.measureLengths()
	r.measureDetail()
	prices, degree := r.Share, r.Link.Traits().Degree
	if r.Hard() && r.Balanced && degree > 0 {
		prices = make([]float64, len(r.Y))
		middle := quantile(r.sample(func(m int) float64 { return r.RowStep[m] }), 0.5)
		for m, step := range r.RowStep {
			if prices[m] = math.Pow(middle/step, degree/2); r.IsEmpty(m) && r.Y[m] != 0 {
				prices[m] = math.Pow(r.Typical*math.Sqrt(middle), degree) / math.Abs(r.Y[m])
			}
		}
	}
	r.setPrices(prices)
	r.measureDualScale()
}

func (r *Reduced) setPrices(prices []float64) {
	r.Price = prices
	priced := func(m int) float64 { return prices[m] * math.Abs(r.Y[m]) }
	most := outlying * quantile(r.sample(priced), 0.5)
	r.YScale = r.Total(func(m int) float64 { return min(priced(m), most) }) / r.Count
	if r.YScale == 0 {
		r.YScale = r.Budget
	}
	if r.YScale == 0 {
		r.YScale = 1
	}
}

// edges returns the length of block that each local observation suggests.
func (r *Reduced) edges() func(m int) float64 {
	degree := r.Link.Traits().Degree
	own := func(m int) float64 {
		if r.IsEmpty(m) {
			return 0
		}
		return root(math.Abs(r.Y[m])+r.Budget, degree)
	}
	if degree > 0 && len(r.sample(own)) > 0 {
		return own
	}
	block := r.blockScale()
	return func(int) float64 { return block }
}

// measureLengths finds the row-scaled z that would explain the data. The scaled
// design has unit columns, so the scaled x is about as long.
func (r *Reduced) measureLengths() {
	edge := r.edges()
	reach := func(m int) float64 {
		if length := r.RowLength(m); length > 0 {
			return edge(m) / length
		}
		return 0
	}
	// The rows that only bound x may be many copies of one equation.
	reaches := r.sample(func(m int) float64 { return reach(m) * math.Ceil(min(r.Share[m], 1)) })
	if len(reaches) == 0 {
		reaches = r.sample(reach)
	}
	if len(reaches) == 0 {
		reaches = []float64{1}
	}
	r.Near, r.Typical = quantile(reaches, 0.1), quantile(reaches, 0.5)
	far := []float64{r.Typical}
	r.XScale = math.Sqrt(r.Total(func(m int) float64 {
		far[0] = max(far[0], reach(m))
		length := min(edge(m)/math.Sqrt(r.RowStep[m]), outlying*r.Typical)
		return length * length
	}))
	r.A.Max(far)
	if r.Far = far[0]; r.XScale == 0 {
		r.XScale = r.Typical
	}
}

// unevenness is the mean distance, in logs, of the row-scaled edges from their median.
func (r *Reduced) unevenness() float64 {
	edge := r.edges()
	reaches, sum := r.sample(func(m int) float64 { return edge(m) / math.Sqrt(r.RowStep[m]) }), 0.0
	for _, reach := range reaches {
		sum += math.Abs(math.Log(reach/quantile(reaches, 0.5))) / float64(len(reaches))
	}
	return sum
}

// Rescalings returns the program in each scaling of its rows that is worth a try,
// the likeliest first. A row can be long because it is stated in other units, and
// should then be shortened, or because its entries cancel, and should be left alone.
// The better scaling gives the equations the more even reach.
func (r *Reduced) Rescalings() []*Reduced {
	if !r.Balanced || spread(r.A, r.RowStep) <= glanceSpread {
		return []*Reduced{r}
	}
	edge := r.edges()
	r.Wild = true
	usual := quantile(r.sample(edge), 0.5)
	stated := r.Derive(func(s *Reduced) {
		s.Scaling = &Scaling{RowStep: slices.Repeat([]float64{1}, len(r.Y)), Balanced: true, empty: r.empty}
		for m := range s.RowStep {
			if excess := edge(m) / usual; excess > outlying {
				s.RowStep[m] = excess * excess
			}
		}
		s.probeColumns(r.A)
		s.measureRows(r.A)
		s.measureScales()
	})
	if stated.unevenness() < r.unevenness() {
		return []*Reduced{stated, r}
	}
	return []*Reduced{r, stated}
}

func root(y, degree float64) float64 {
	switch degree {
	case 1:
		return y
	case 2:
		return math.Sqrt(y)
	}
	return math.Pow(y, 1/degree)
}

// blockScale is BlockScale with the outlying observations drawn in.
func (r *Reduced) blockScale() float64 {
	e, most := *r.Equations, outlying*quantile(r.sample(func(m int) float64 { return math.Abs(r.Y[m]) }), 0.75)
	e.Y = make([]float64, len(r.Y))
	for m, y := range r.Y {
		e.Y[m] = max(min(y, most), -most)
	}
	return BlockScale(&e)
}

func (r *Reduced) measureDetail() {
	from := func(level float64) []float64 {
		return r.sample(func(m int) float64 {
			if r.Share[m] == 0 {
				return 0
			}
			return math.Abs(math.Abs(r.Y[m]) - level)
		})
	}
	middle := quantile(from(0), 0.5)
	gaps := from(middle)
	r.Usual = middle
	if r.Detail = quantile(gaps, 0.5) / middle; !(r.Detail > leastDetail) {
		r.Detail = 1
	}
	r.Detail = min(r.Detail/offsetDetail, 1)
}

// measureDualScale leaves out most of what the leading term can cancel by itself.
// In a column that is tiny, that can be nearly all of the scaled anchor.
func (r *Reduced) measureDualScale() {
	const kept = 10
	r.DualScale = r.ScaledNorm(r.Anchor)
	if len(r.Terms) > 0 && r.Terms[0].Map == nil && r.DualScale > 0 {
		far, left := make([]float64, len(r.Anchor)), make([]float64, len(r.Anchor))
		step := r.XScale * slices.Max(r.Column)
		kernel.ScaleTo(far, step, r.Anchor)
		r.Terms[0].Reg.Prox(left, far, step)
		r.DualScale = min(r.DualScale, kept*max(r.ScaledNorm(left)/step, r.LeastPull()))
	}
	if r.DualScale == 0 {
		r.DualScale = max(r.Multiplier, math.SmallestNonzeroFloat64) * r.Count * r.YScale / r.XScale
	}
}

// LeastPull is the smallest entry of the scaled anchor that is more than zero, or 0.
func (r *Reduced) LeastPull() (least float64) {
	for i, a := range r.Anchor {
		if pull := math.Abs(a) * r.Column[i]; pull > 0 && (least == 0 || pull < least) {
			least = pull
		}
	}
	return least
}
