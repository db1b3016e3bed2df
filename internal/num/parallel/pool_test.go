package parallel

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachTaskRunsOnceWithinTheThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for threads := 1; threads <= 4; threads++ {
		pool := NewPool(threads)
		for count := range 60 {
			runs := make([]int, count)
			var busy atomic.Int64
			pool.Run(count, func(i int) {
				if at := busy.Add(1); at > int64(threads) {
					t.Errorf("%d tasks ran at once on %d threads", at, threads)
				}
				runs[i]++
				runtime.Gosched()
				busy.Add(-1)
			})
			if !slices.Equal(runs, slices.Repeat([]int{1}, count)) {
				t.Fatalf("on %d threads the tasks ran %v times", threads, runs)
			}
		}
	}
}

func TestTasksRunTogether(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	handed := make(chan int)
	For(2, 2, func(i int) {
		if i == 0 {
			handed <- 7
		} else if got := <-handed; got != 7 {
			t.Errorf("the second task received %d", got)
		}
	})
}

func TestAPanicReachesTheCallerAndSparesThePool(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	pool := NewPool(2)
	for _, failing := range []int{0, 5, -1} {
		func() {
			defer func() {
				if got, failed := recover().(int); failed != (failing >= 0) || failed && got != failing {
					t.Errorf("task %d was to fail; the caller saw %d (%t)", failing, got, failed)
				}
			}()
			pool.Run(6, func(i int) {
				if i == failing {
					panic(i)
				}
			})
		}()
	}
}

func TestSplit(t *testing.T) {
	var bounds []int
	for i := range 4 {
		lo, hi := Split(10, 4, i)
		bounds = append(bounds, lo, hi)
	}
	if want := []int{0, 2, 2, 5, 5, 7, 7, 10}; !slices.Equal(bounds, want) {
		t.Errorf("the bounds are %v, not %v", bounds, want)
	}
}
