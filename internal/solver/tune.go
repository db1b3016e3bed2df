package solver

// Tune is temporary.
var Tune = struct {
	W0, Step, Smooth, Suff, MuTol                                                     float64
	Kappa, Grow, Rho, Delta, Wolfe, LM, Cost                                          float64
	Trace                                                                             float64
	Margin, NatMu, Power, Trust, Ridge, Bound, Correctors, Reach, Same, Bend, Prelude float64
}{1, 1, 0.5, sufficientDecay, 1, 10, 5, 0.1, 0.5, 0.2, 0, 1, 0,
	1, 0, 3, 100, 1e-13, 0.995, 2, 0.3, 0, 1, 10}
