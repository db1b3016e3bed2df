package cluster

import (
	"slices"
	"sync"
)

// Simulate runs job once for each of size ranks, as goroutines of this process, and
// waits for them. It lets tests show that an algorithm is right on a cluster, without MPI.
// As there, a collective panics if a rank has returned without taking part.
func Simulate(size int, job func(Reducer)) {
	// No rank gets more than a round ahead, so a send on mail[to][from] never waits.
	mail := make([][]chan any, size)
	for to := range mail {
		for range size {
			mail[to] = append(mail[to], make(chan any, 2))
		}
	}
	var ranks sync.WaitGroup
	for rank := range size {
		ranks.Go(func() {
			s := &simulated{rank: rank, mail: mail}
			defer s.leave()
			job(s)
		})
	}
	ranks.Wait()
}

type simulated struct {
	rank      int
	mail      [][]chan any
	abandoned bool
}

func (s *simulated) leave() {
	for _, inbox := range s.mail {
		close(inbox[s.rank])
	}
}

func exchange[T any](s *simulated, local []T) [][]T {
	if s.abandoned {
		panic(errAbandoned)
	}
	for _, inbox := range s.mail {
		inbox[s.rank] <- slices.Clone(local)
	}
	all := make([][]T, len(s.mail))
	for from, inbox := range s.mail[s.rank] {
		message, open := <-inbox
		if s.abandoned = !open; s.abandoned {
			panic(errAbandoned)
		}
		all[from] = message.([]T)
	}
	return all
}

func (s *simulated) Rank() int                    { return s.rank }
func (s *simulated) Size() int                    { return len(s.mail) }
func (s *simulated) Gather(local []byte) [][]byte { return exchange(s, local) }
func (s *simulated) Sum(v []float64)              { s.reduce(v, func(a, b float64) float64 { return a + b }) }
func (s *simulated) Max(v []float64)              { s.reduce(v, func(a, b float64) float64 { return max(a, b) }) }

func (s *simulated) reduce(v []float64, combine func(a, b float64) float64) {
	all := exchange(s, v)
	copy(v, all[0])
	for _, other := range all[1:] {
		if len(other) != len(v) {
			panic("cluster: the ranks are out of step")
		}
		for i := range v {
			v[i] = combine(v[i], other[i])
		}
	}
}
