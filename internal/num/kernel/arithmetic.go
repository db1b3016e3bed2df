package kernel

// Operation is arithmetic on two reals. Over runs that stay in the first-level cache, a
// formula that is written as one Operation after another is several times as fast as a loop.
type Operation int

// The operations. Equal gives 1 or 0. What Min and Max make of a NaN is not defined.
const (
	Add Operation = iota
	Subtract
	Multiply
	Divide
	Min
	Max
	Equal
)

// Each sets dst, which may be a or b, to the results on their entries, and returns it, as long as a.
func (op Operation) Each(dst, a, b []float64) []float64 {
	dst, b = dst[:len(a)], b[:len(a)]
	done := combineVectors(op, dst, a, b, 1)
	op.plain(dst[done:], a[done:], b[done:], -1)
	return dst
}

// With is Each for a b whose entries are all the same.
func (op Operation) With(dst, a []float64, b float64) []float64 {
	dst, same := dst[:len(a)], [...]float64{b, b, b, b, b, b, b, b}
	done := combineVectors(op, dst, a, same[:], 0)
	op.plain(dst[done:], a[done:], same[:], 0)
	return dst
}

// plain takes entry i&mask of b.
func (op Operation) plain(dst, a, b []float64, mask int) {
	switch dst = dst[:len(a)]; op {
	case Add:
		for i, v := range a {
			dst[i] = v + b[i&mask]
		}
	case Subtract:
		for i, v := range a {
			dst[i] = v - b[i&mask]
		}
	case Multiply:
		for i, v := range a {
			dst[i] = v * b[i&mask]
		}
	case Divide:
		for i, v := range a {
			dst[i] = v / b[i&mask]
		}
	case Min:
		for i, v := range a {
			dst[i] = min(v, b[i&mask])
		}
	case Max:
		for i, v := range a {
			dst[i] = max(v, b[i&mask])
		}
	case Equal:
		for i, v := range a {
			same := 0
			if v == b[i&mask] {
				same = 1
			}
			dst[i] = float64(same)
		}
	}
}

var ones = func() (all [512]float64) {
	Add.With(all[:], all[:], 1)
	return all
}()

// Sum adds the entries of x.
func Sum(x []float64) (sum float64) {
	for ; len(x) > len(ones); x = x[len(ones):] {
		sum += dot(ones[:], x[:len(ones)])
	}
	return sum + dot(x, ones[:len(x)])
}

// BlockDots sets each entry of dst to the inner product of the next blocks of a and b, which have width reals.
func BlockDots(dst, a, b []float64, width int) {
	a, b = a[:width*len(dst)], b[:width*len(dst)]
	done := 0
	switch width {
	case 1:
		done = len(Multiply.Each(dst, a, b))
	case 2:
		for done = pairSumVectors(dst, a, b); done < len(dst); done++ {
			dst[done] = a[2*done]*b[2*done] + a[2*done+1]*b[2*done+1]
		}
	}
	for i := done; i < len(dst); i++ {
		sum, other := 0.0, b[i*width:][:width]
		for c, v := range a[i*width:][:width] {
			sum += v * other[c]
		}
		dst[i] = sum
	}
}

// ScaleBlocks sets each block of dst, which may be a, to that of a times its weight.
func ScaleBlocks(dst, a, weights []float64, width int) {
	dst, a = dst[:width*len(weights)], a[:width*len(weights)]
	done := 0
	switch width {
	case 1:
		done = len(Multiply.Each(dst, a, weights))
	case 2:
		for done = scalePairVectors(dst, a, weights); done < len(weights); done++ {
			dst[2*done], dst[2*done+1] = a[2*done]*weights[done], a[2*done+1]*weights[done]
		}
	}
	for i := done; i < len(weights); i++ {
		for c := i * width; c < (i+1)*width; c++ {
			dst[c] = a[c] * weights[i]
		}
	}
}
