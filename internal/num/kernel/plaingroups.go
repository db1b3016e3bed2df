package kernel

// groupRows is the number of rows that plain Go and NEON take at once. Their sums hide
// each other's latency, and share the loads of a vector.
const groupRows = 4

func (a Block[T]) group(first int) (_, _, _, _ []T) {
	rows := a.Data[first*a.Stride:]
	return rows[:a.Cols], rows[a.Stride:][:a.Cols], rows[2*a.Stride:][:a.Cols], rows[3*a.Stride:][:a.Cols]
}

// plainProjectGroups does as many of a's first rows as fill whole groups, and returns their number.
// It takes one vector at a time: the sums for two would not fit amd64's registers.
func plainProjectGroups[T Float](z []float64, a Block[T], x []float64, vectors int) (done int) {
	for ; done+groupRows <= a.Rows; done += groupRows {
		p, q, r, s := a.group(done)
		for v := range vectors {
			to := z[done*vectors+v:]
			to[0], to[vectors], to[2*vectors], to[3*vectors] = projectFour(p, q, r, s, x[v*a.Cols:])
		}
	}
	return done
}

// plainAccumulateGroups is plainProjectGroups for Accumulate.
func plainAccumulateGroups[T Float](g []float64, a Block[T], u []float64, vectors int) (done int) {
	for ; done+groupRows <= a.Rows; done += groupRows {
		p, q, r, s := a.group(done)
		for v := range vectors {
			by := u[done*vectors+v:]
			accumulateFour(g[v*a.Cols:], p, q, r, s, by[0], by[vectors], by[2*vectors], by[3*vectors])
		}
	}
	return done
}

// Cutting every slice to one length lets the compiler drop the bounds checks.

func projectFour[T Float](p, q, r, s []T, x []float64) (px, qx, rx, sx float64) {
	q, r, s, x = q[:len(p)], r[:len(p)], s[:len(p)], x[:len(p)]
	for j, v := range x {
		px += float64(p[j]) * v
		qx += float64(q[j]) * v
		rx += float64(r[j]) * v
		sx += float64(s[j]) * v
	}
	return px, qx, rx, sx
}

func accumulateFour[T Float](g []float64, p, q, r, s []T, up, uq, ur, us float64) {
	q, r, s, g = q[:len(p)], r[:len(p)], s[:len(p)], g[:len(p)]
	for j := range g {
		g[j] += (up*float64(p[j]) + uq*float64(q[j])) + (ur*float64(r[j]) + us*float64(s[j]))
	}
}
