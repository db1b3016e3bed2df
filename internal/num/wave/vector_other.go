//go:build !amd64 || noasm

package wave

// With no assembly there are no whole blocks, and nothing calls the functions below.
var vectorised = false

func addSquaresBlocks(*float32, *complex64, int)                     {}
func weighBlocks(*complex64, *float32, int)                          {}
func combineBlocks(_, _, _ *float32, _, _ float32, _ int)            {}
func reciprocalsBlocks(_ *float32, _, _, _ float32, _ int)           {}
func gapsBlocks(_, _, _, _ *float32, _ float32, _ int) (sum float32) { return sum }
func dotBlocks(_, _ *float32, _ int) (sum float32)                   { return sum }
func maxBlocks(*float32, int) (most float32)                         { return most }
