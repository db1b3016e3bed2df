// Package halt ends a computation that is too long to wait for once the user has asked
// to stop. Iterative methods ask their monitor between steps. This is for what lies
// within a step and has no partial result: a Gram matrix, a factor, a decomposition.
package halt

// Signal reports whether the work is to end. Once true it stays true. Nil is never true.
type Signal func() bool

// Slice is the work between two looks at a signal, in multiplications of a matrix
// product: some hundredths of a second. A shorter computation always finishes.
const Slice = 1 << 29

// VectorCost is the work of a multiplication that waits for memory, as in a product with a vector.
const VectorCost = 8

type abandoned struct{}

func (abandoned) Error() string { return "the computation was stopped" }

// Abandon unwinds to the nearest Try. It crosses a parallel.Pool, but no other goroutine's edge.
func Abandon() { panic(abandoned{}) }

// Try runs f, and reports whether it finished rather than being abandoned.
func Try(f func()) (finished bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (abandoned{}) {
			panic(cause)
		}
	}()
	f()
	return true
}

// Raised asks the signal.
func (s Signal) Raised() bool { return s != nil && s() }

// Check abandons the computation if the signal is raised.
func (s Signal) Check() {
	if s.Raised() {
		Abandon()
	}
}

// Meter checks a signal once a Slice. It counts work and not time, so that all the
// ranks of a cluster check at the same places.
type Meter struct {
	Signal Signal
	spent  int
}

// Spend counts work that is about to be done.
func (m *Meter) Spend(work int) {
	if m.spent += work; m.spent >= Slice {
		m.spent = 0
		m.Signal.Check()
	}
}
