package cluster

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func TestCollectives(t *testing.T) {
	for size := 1; size <= 4; size++ {
		Simulate(size, func(r Reducer) {
			own, n := float64(r.Rank()), float64(size)
			sum, largest := []float64{1, own}, []float64{own, -own}
			r.Sum(sum)
			r.Max(largest)
			if !slices.Equal(sum, []float64{n, n * (n - 1) / 2}) || !slices.Equal(largest, []float64{n - 1, 0}) {
				t.Errorf("rank %d of %d has the sums %v and the maxima %v", r.Rank(), size, sum, largest)
			}
			want := []float64{1, 2, 2, 3, 3, 3}[:size*(size-1)/2]
			if got := GatherFloats(r, slices.Repeat([]float64{own}, r.Rank())); !slices.Equal(got, want) {
				t.Errorf("rank %d of %d gathered %v, not %v", r.Rank(), size, got, want)
			}
		})
	}
}

func TestSharesAreEvenAndLeaveNoGap(t *testing.T) {
	for _, count := range []int{0, 2, 3, 203} {
		Simulate(3, func(r Reducer) {
			lo, hi := Share(r, count)
			bounds := GatherFloats(r, []float64{float64(lo), float64(hi)})
			joined := bounds[0] == 0 && bounds[1] == bounds[2] && bounds[3] == bounds[4] && bounds[5] == float64(count)
			if !joined || hi-lo < count/3 || hi-lo > count/3+1 {
				t.Errorf("%d items are shared as %v", count, bounds)
			}
		})
	}
}

func TestFirstErrorKeepsTextAndKind(t *testing.T) {
	for _, first := range []error{fault.Inputf("row 7: no number"), io.ErrShortWrite, nil} {
		errs := []error{nil, first, nil}
		if first != nil {
			errs[2] = errors.New("a later rank's")
		}
		Simulate(3, func(r Reducer) {
			got := FirstError(r, errs[r.Rank()])
			if fmt.Sprint(got) != fmt.Sprint(first) || errors.Is(got, fault.ErrInput) != errors.Is(first, fault.ErrInput) {
				t.Errorf("rank %d has the error %v, not %v", r.Rank(), got, first)
			}
		})
	}
}

func TestARankThatLeavesHangsNoOther(t *testing.T) {
	Simulate(3, func(r Reducer) {
		r.Sum(nil)
		if r.Rank() == 1 {
			return
		}
		for range 4 {
			func() {
				defer func() {
					if cause, _ := recover().(error); !errors.Is(cause, errAbandoned) {
						t.Errorf("the sum on rank %d ended with %v", r.Rank(), cause)
					}
				}()
				r.Sum(nil)
			}()
		}
	})
}

func TestUnlikeProcessorsAreRefused(t *testing.T) {
	Simulate(2, func(r Reducer) {
		if r.Rank() == 1 {
			r.Gather([]byte("an abacus"))
		} else if err := checkSameKernels(r); !errors.Is(err, fault.ErrInput) {
			t.Errorf("the check gave %v", err)
		}
	})
}
