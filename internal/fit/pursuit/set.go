package pursuit

import (
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/model/objective"
)

// Set holds the unknowns that have some structure: Sparse or LowRank.
type Set interface {
	// Order is the number of groups, or the rank.
	Order() int
	// Resize returns the set of the same kind whose order is nearest to the given
	// one. For 0 that is the smallest that is worth a search.
	Resize(order int) Set
	// Dimension is the number of reals that describe a member, and Choices the
	// logarithm of the number of members that so many linear equations leave.
	Dimension() int
	Choices() float64

	// Project moves x to a nearby member. squares are the design's ColumnSquares.
	Project(x, squares []float64)
	// Trim removes the parts of x that are shorter than share times the whole, and
	// returns the smallest set of the same kind that holds the rest.
	Trim(x, squares []float64, share float64) Set
	// Space returns the subspace in which the members near x lie, or nil if x is zero.
	Space(m *subspace.Maker, x []float64) *subspace.Space

	// Refit is descent.Minimize among the members near x, and Minimize may also
	// change the support. Neither heeds the model's regularisers.
	Refit(m *objective.Model, x []float64, o descent.Options) objective.Outcome
	Minimize(m *objective.Model, x []float64, o descent.Options) objective.Outcome

	// advance takes one step of the search from the member x.
	advance(s *search, x []float64)
	// start returns the first point of the given attempt.
	start(s *search, attempt int) []float64
}

// Negligible is the share of an estimate below which a part of it counts as zero.
const Negligible = 1e-9
