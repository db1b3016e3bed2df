package problem

// Favor is the structure that a regulariser stands for.
type Favor struct {
	// Rows and Cols are the shape in which it sees x. They are 0 if it favours few entries.
	Rows, Cols int
	// LowRank is set if it favours a low rank, and not few rows.
	LowRank bool
}

// Favored lists the structures that the terms stand for, and counts the other
// terms. Non-negativity and terms of no weight are in neither.
func Favored(terms []Term) (favors []Favor, others int) {
	for _, term := range terms {
		r, spared := unspared(term.Reg)
		if orthant, ok := r.(nonNegative); ok {
			if orthant.inner == nil {
				continue
			}
			r = orthant.inner
		}
		known, ok := r.(interface {
			Favors() (weight float64, rows, cols int, lowRank bool)
		})
		if !ok || term.Map != nil {
			others++
		} else if weight, rows, cols, lowRank := known.Favors(); weight > 0 {
			switch {
			case spared == 0 || rows == 0:
				favors = append(favors, Favor{rows, cols, lowRank})
			case cols == spared && !lowRank:
				favors = append(favors, Favor{rows + 1, cols, lowRank}) // the intercept is one more row
			default:
				others++
			}
		}
	}
	return favors, others
}
