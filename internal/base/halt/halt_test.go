package halt

import "testing"

func TestOnlyLongWorkIsAbandoned(t *testing.T) {
	m, steps := Meter{Signal: func() bool { return true }}, 0
	finished := Try(func() {
		for ; steps < 100; steps++ {
			m.Spend(Slice / 4)
		}
	})
	if finished || steps != 3 {
		t.Errorf("finished: %t, after %d steps", finished, steps)
	}
	if !Try(func() { new(Meter).Spend(Slice) }) {
		t.Error("work without a signal was abandoned")
	}
}

func TestOtherPanicsPassThrough(t *testing.T) {
	defer func() {
		if _, ok := recover().([]int); !ok {
			t.Error("the panic was lost")
		}
	}()
	Try(func() { panic([]int{1}) })
}
