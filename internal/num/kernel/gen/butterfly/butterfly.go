// Package butterfly holds the algebra of the small transforms, for any instruction set.
package butterfly

// Radices are the lengths for which there is a routine.
var Radices = []int{2, 3, 4, 5, 7, 8, 11, 13}

// A cell of roots holds a cosine in its first half, and (sin, -sin) in its second.
const (
	CellBytes = 128
	SinOffset = CellBytes / 2
)

// Machine writes instructions on vectors of complex numbers. A root is named by
// its offset in the table of roots.
type Machine[V any] interface {
	Add(a, b V) V
	Subtract(a, b V) V
	Copy(a V) V
	// Swapped exchanges real and imaginary parts.
	Swapped(a V) V
	Times(a V, root int) V
	AddTimes(sum, a V, root int)
	Store(leg int, a V)
}

// Write stores the transform of x, whose twiddles have been applied.
func Write[V any](m Machine[V], x []V) {
	w := writer[V]{m, len(x)}
	if len(x)%2 == 1 {
		w.odd(x)
		return
	}
	for k, y := range w.powerOfTwo(x) {
		m.Store(k, y)
	}
}

type writer[V any] struct {
	Machine[V]
	radix int
}

func (w writer[V]) cos(k int) int { return k % w.radix * CellBytes }
func (w writer[V]) sin(k int) int { return w.cos(k) + SinOffset }

// powerOfTwo returns the transform of x, from those of its even and odd terms.
func (w writer[V]) powerOfTwo(x []V) []V {
	if len(x) == 1 {
		return x
	}
	var halves [2][]V
	for k, v := range x {
		halves[k%2] = append(halves[k%2], v)
	}
	even, odd := w.powerOfTwo(halves[0]), w.powerOfTwo(halves[1])
	y := make([]V, len(x))
	for k, term := range odd {
		if root := k * w.radix / len(x); root > 0 {
			term = w.Times(w.Swapped(odd[k]), w.sin(root))
			if 4*root != w.radix {
				w.AddTimes(term, odd[k], w.cos(root))
			}
		}
		y[k], y[k+len(odd)] = w.Add(even[k], term), w.Subtract(even[k], term)
	}
	return y
}

// odd stores the transform of x. Pairing term k with term radix-k halves the products.
func (w writer[V]) odd(x []V) {
	half := w.radix / 2
	sums, differences := make([]V, half+1), make([]V, half+1)
	total := x[0]
	for k := 1; k <= half; k++ {
		sums[k], differences[k] = w.Add(x[k], x[w.radix-k]), w.Swapped(w.Subtract(x[k], x[w.radix-k]))
		total = w.Add(total, sums[k])
	}
	w.Store(0, total)
	for j := 1; j <= half; j++ {
		even, odd := w.Copy(x[0]), w.Times(differences[1], w.sin(j))
		for k := 1; k <= half; k++ {
			w.AddTimes(even, sums[k], w.cos(j*k))
			if k > 1 {
				w.AddTimes(odd, differences[k], w.sin(j*k))
			}
		}
		w.Store(j, w.Add(even, odd))
		w.Store(w.radix-j, w.Subtract(even, odd))
	}
}
