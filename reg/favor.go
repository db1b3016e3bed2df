package reg

// The methods below tell the anchors and Fit which structure a regulariser
// stands for: few entries, few rows, or a low rank. See problem.Favored.

func (r l1) Favors() (weight float64, rows, cols int, lowRank bool) { return r.weight, 0, 0, false }

func (r groupL1) Favors() (weight float64, rows, cols int, lowRank bool) {
	return r.weight, r.rows, r.cols, false
}

func (r nuclear) Favors() (weight float64, rows, cols int, lowRank bool) {
	return r.weight, r.rows, r.cols, true
}
