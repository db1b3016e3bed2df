package experiment

import "github.com/anchored/anchored/theory"

// Promise is the paper's guarantee for a setting.
type Promise struct {
	theory.Guarantee
	theory.Constants
	// L1 is the weight that it holds for.
	L1 float64
}

// Promise applies Corollary 2.2, on the tighter ascent set if asked, or Corollary
// 2.3 to a sparse truth. Without a given l1 weight it takes the most favourable.
func (s Setting) Promise(confidence float64, tight bool) (Promise, error) {
	g, err := s.Gaussian()
	if err != nil {
		return Promise{}, err
	}
	at := func(weight float64) (p Promise, err error) {
		if p.L1 = weight; s.Sparsity > 0 {
			p.Constants, err = g.Sparse(s.Delta, s.Sparsity, weight)
		} else {
			p.Constants, err = g.Unstructured(s.Delta, tight)
		}
		if err == nil {
			p.Guarantee, err = p.Constants.Guarantee(confidence)
		}
		return p, err
	}
	best, err := at(s.Weight())
	if err != nil || s.Sparsity == 0 || s.L1 > 0 {
		return best, err
	}
	for weight := s.Weight(); weight > 1e-4*s.Weight(); weight *= 0.9 {
		if p, err := at(weight); err == nil && p.Equations < best.Equations {
			best = p
		}
	}
	return best, nil
}
