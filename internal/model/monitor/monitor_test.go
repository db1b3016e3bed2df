package monitor

import (
	"context"
	"testing"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Only one rank is interrupted.
func TestRanksStopTogetherAndSoonerWherePassesAreLong(t *testing.T) {
	for rows, want := range map[int]int{10: pollsPerVote - 1, 30_000: 0} {
		cluster.Simulate(2, func(ranks cluster.Reducer) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if ranks.Rank() == 1 {
				cancel()
			}
			column := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: 1}, Data: make([]float64, rows)}
			a := design.New(design.Distribute(column, ranks), design.Config{})
			m, steps := New(ctx, a, Settings{}), 0
			for m.Alive() {
				steps++
			}
			if steps != want || m.Stopped() != problem.Canceled {
				t.Errorf("with %d rows, rank %d took %d more steps and is %q", rows, ranks.Rank(), steps, m.Stopped())
			}
			if m = New(ctx, a, Settings{}); m.Try(halt.Abandon) || m.Stopped() != problem.Canceled {
				t.Errorf("after abandoned work, rank %d is %q", ranks.Rank(), m.Stopped())
			}
		})
	}
}
