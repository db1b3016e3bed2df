package kernel

// groupRows is the number of rows that NEON takes at once, as plain Go does for one vector.
// Their sums hide each other's latency, and share the loads of the vector.
const groupRows = 4

// pairedRows is the same for two vectors in plain Go. More would not fit amd64's registers.
const pairedRows = 3

// row returns row r or, beyond the block, its last.
func (a Block[T]) row(r int) []T { return a.Data[min(r, a.Rows-1)*a.Stride:][:a.Cols] }

// plainProjectGroups does all of a's rows, in the precision of x, and returns their number. The entries of z are step apart.
func plainProjectGroups[T, F Float](z []F, step int, a Block[T], x []F, vectors int) int {
	for r := 0; vectors == 2 && r < a.Rows; r += pairedRows {
		sums := projectPaired(a.row(r), a.row(r+1), a.row(r+2), x, x[a.Cols:])
		for i, sum := range sums[:2*min(pairedRows, a.Rows-r)] {
			z[(2*r+i)*step] = sum
		}
	}
	for r := 0; vectors != 2 && r < a.Rows; r += groupRows {
		for v := range vectors {
			sums := projectFour(a.row(r), a.row(r+1), a.row(r+2), a.row(r+3), x[v*a.Cols:])
			for i, sum := range sums[:min(groupRows, a.Rows-r)] {
				z[((r+i)*vectors+v)*step] = sum
			}
		}
	}
	return a.Rows
}

// plainAccumulateGroups is plainProjectGroups for Accumulate.
func plainAccumulateGroups[T, F Float](g []F, a Block[T], u []F, step, vectors int) int {
	for r := 0; vectors == 2 && r < a.Rows; r += pairedRows {
		var weights [2 * pairedRows]F
		for i := range 2 * min(pairedRows, a.Rows-r) {
			weights[i] = u[(2*r+i)*step]
		}
		accumulatePaired(g, g[a.Cols:], a.row(r), a.row(r+1), a.row(r+2), &weights)
	}
	for r := 0; vectors != 2 && r < a.Rows; r += groupRows {
		for v := range vectors {
			var weights [groupRows]F
			for i := range min(groupRows, a.Rows-r) {
				weights[i] = u[((r+i)*vectors+v)*step]
			}
			accumulateFour(g[v*a.Cols:], a.row(r), a.row(r+1), a.row(r+2), a.row(r+3), &weights)
		}
	}
	return a.Rows
}

// Cutting every slice to one length lets the compiler drop the bounds checks.

func projectFour[T, F Float](p, q, r, s []T, x []F) [groupRows]F {
	var px, qx, rx, sx F
	q, r, s, x = q[:len(p)], r[:len(p)], s[:len(p)], x[:len(p)]
	for j, v := range x {
		px, qx, rx, sx = px+F(p[j])*v, qx+F(q[j])*v, rx+F(r[j])*v, sx+F(s[j])*v
	}
	return [...]F{px, qx, rx, sx}
}

func projectPaired[T, F Float](p, q, r []T, x, y []F) [2 * pairedRows]F {
	var px, py, qx, qy, rx, ry F
	q, r, x, y = q[:len(p)], r[:len(p)], x[:len(p)], y[:len(p)]
	for j, u := range x {
		v := y[j]
		px, py, qx, qy, rx, ry = px+F(p[j])*u, py+F(p[j])*v, qx+F(q[j])*u, qy+F(q[j])*v, rx+F(r[j])*u, ry+F(r[j])*v
	}
	return [...]F{px, py, qx, qy, rx, ry}
}

func accumulateFour[T, F Float](g []F, p, q, r, s []T, u *[groupRows]F) {
	up, uq, ur, us := u[0], u[1], u[2], u[3]
	q, r, s, g = q[:len(p)], r[:len(p)], s[:len(p)], g[:len(p)]
	for j := range g {
		g[j] += (up*F(p[j]) + uq*F(q[j])) + (ur*F(r[j]) + us*F(s[j]))
	}
}

func accumulatePaired[T, F Float](g, h []F, p, q, r []T, u *[2 * pairedRows]F) {
	gp, hp, gq, hq, gr, hr := u[0], u[1], u[2], u[3], u[4], u[5]
	q, r, g, h = q[:len(p)], r[:len(p)], g[:len(p)], h[:len(p)]
	for j := range g {
		a, b, c := F(p[j]), F(q[j]), F(r[j])
		g[j], h[j] = (g[j]+gp*a)+(gq*b+gr*c), (h[j]+hp*a)+(hq*b+hr*c)
	}
}
