// Package anchored solves systems of convex equations, y_m = f_m(x) + noise, by
// the anchored regression of Bahmani and Romberg:
//
//	maximise <anchor, x> - Omega(x)  subject to  mean (f_m(x) - y_m)+ <= budget.
//
// A [Problem] is stated by three independent choices: a design from package
// linop, a link from package link, and regularisers from package reg. Each is a
// small interface that you can implement.
//
// [Solve] solves one such program exactly as stated, and proves its answer.
// [Fit] gives the best estimate that the data allow, with nothing to tune, and
// says whether to trust it.
//
// Bad input is an error that matches [ErrInput]. A limit or a cancellation is no
// error: it is a status, and comes with the best point so far. All functions may
// be called from several goroutines at once, and leave their inputs untouched.
// The same input, seed and thread count give the same bits.
package anchored
