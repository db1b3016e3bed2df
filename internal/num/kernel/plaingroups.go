package kernel

// groupRows is the number of rows that plain Go and NEON take at once. Their sums hide
// each other's latency, and share the loads of one or two vectors.
const groupRows = 4

func (a Block[T]) group(first int) (_, _, _, _ []T) {
	rows := a.Data[first*a.Stride:]
	return rows[:a.Cols], rows[a.Stride:][:a.Cols], rows[2*a.Stride:][:a.Cols], rows[3*a.Stride:][:a.Cols]
}

// plainProjectGroups does as many of a's first rows as fill whole groups, and returns their number.
func plainProjectGroups[T Float](z []float64, a Block[T], x []float64, vectors int) (done int) {
	for ; vectors <= 2 && done+groupRows <= a.Rows; done += groupRows {
		if p, q, r, s := a.group(done); vectors == 1 {
			*(*[4]float64)(z[done:]) = projectOne(p, q, r, s, x)
		} else {
			*(*[8]float64)(z[2*done:]) = projectTwo(p, q, r, s, x, x[a.Cols:])
		}
	}
	return done
}

// plainAccumulateGroups is plainProjectGroups for Accumulate.
func plainAccumulateGroups[T Float](g []float64, a Block[T], u []float64, vectors int) (done int) {
	for ; vectors <= 2 && done+groupRows <= a.Rows; done += groupRows {
		if p, q, r, s := a.group(done); vectors == 1 {
			accumulateOne(g, p, q, r, s, (*[4]float64)(u[done:]))
		} else {
			accumulateTwo(g, g[a.Cols:], p, q, r, s, (*[8]float64)(u[2*done:]))
		}
	}
	return done
}

// Cutting every slice to one length lets the compiler drop the bounds checks.

func projectOne[T Float](p, q, r, s []T, x []float64) [4]float64 {
	var px, qx, rx, sx float64
	q, r, s, x = q[:len(p)], r[:len(p)], s[:len(p)], x[:len(p)]
	for j, v := range x {
		px += float64(p[j]) * v
		qx += float64(q[j]) * v
		rx += float64(r[j]) * v
		sx += float64(s[j]) * v
	}
	return [...]float64{px, qx, rx, sx}
}

func projectTwo[T Float](p, q, r, s []T, x, y []float64) [8]float64 {
	var px, qx, rx, sx, py, qy, ry, sy float64
	q, r, s, x, y = q[:len(p)], r[:len(p)], s[:len(p)], x[:len(p)], y[:len(p)]
	for j, v := range x {
		w := y[j]
		px, py = px+float64(p[j])*v, py+float64(p[j])*w
		qx, qy = qx+float64(q[j])*v, qy+float64(q[j])*w
		rx, ry = rx+float64(r[j])*v, ry+float64(r[j])*w
		sx, sy = sx+float64(s[j])*v, sy+float64(s[j])*w
	}
	return [...]float64{px, py, qx, qy, rx, ry, sx, sy}
}

func accumulateOne[T Float](g []float64, p, q, r, s []T, u *[4]float64) {
	up, uq, ur, us := u[0], u[1], u[2], u[3]
	q, r, s, g = q[:len(p)], r[:len(p)], s[:len(p)], g[:len(p)]
	for j := range g {
		g[j] += (up*float64(p[j]) + uq*float64(q[j])) + (ur*float64(r[j]) + us*float64(s[j]))
	}
}

func accumulateTwo[T Float](g, h []float64, p, q, r, s []T, u *[8]float64) {
	gp, hp, gq, hq, gr, hr, gs, hs := u[0], u[1], u[2], u[3], u[4], u[5], u[6], u[7]
	q, r, s, g, h = q[:len(p)], r[:len(p)], s[:len(p)], g[:len(p)], h[:len(p)]
	for j := range g {
		a, b, c, d := float64(p[j]), float64(q[j]), float64(r[j]), float64(s[j])
		g[j] += gp*a + gq*b + gr*c + gs*d
		h[j] += hp*a + hq*b + hr*c + hs*d
	}
}
