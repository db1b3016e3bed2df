//go:build !amd64 || noasm

package fft

func available() []*kernels { return []*kernels{plain} }
