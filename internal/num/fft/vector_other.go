//go:build !(amd64 || arm64) || noasm

package fft

func withVectors[C Complex](plain *kernels[C]) []*kernels[C] { return []*kernels[C]{plain} }

func pullVectors([]complex64, []float32, float32) (done int, misfit float32) { return 0, 0 }
