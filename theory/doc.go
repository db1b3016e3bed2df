// Package theory computes when anchored regression works and how large its
// error can be. Equation numbers are those of Bahmani and Romberg, "Solving
// Equations of Random Convex Functions via Anchored Regression".
//
// There are three ways in:
//
//   - [Gaussian] plans an experiment with Gaussian rows, by formulas.
//   - [Gradients] and the methods of [AscentSet] estimate the same quantities
//     for any model, from the gradients of its equations at the truth.
//   - [AscentSet.ConeTest] decides whether one anchor recovers one truth.
//
// A float64 comes from a formula. An [Estimate] comes from sampling or from a
// search, and is no guarantee. Complex vectors are interleaved reals.
//
// Where the paper has a slip, the corrected value is used; docs/theory.md lists them.
package theory
