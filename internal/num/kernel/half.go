package kernel

import "math"

// Half is a finite IEEE 754 number of 16 bits, which keeps about three digits.
type Half uint16

// Float returns the value of h.
func (h Half) Float() float32 {
	return math.Float32frombits(uint32(h&0x8000)<<16|uint32(h&0x7fff)<<13) * 0x1p112
}

// Halve sets dst to the Half nearest each entry of scale x, which must lie below 65504.
func Halve(dst []Half, scale float64, x []float64) {
	for i := halveVectors(dst[:len(x)], scale, x); i < len(x); i++ {
		dst[i] = plainHalve(float32(scale * x[i]))
	}
}

func plainHalve(v float32) Half {
	const leastNormal = 0x1p-14
	sign, size := Half(math.Float32bits(v)>>16)&0x8000, math.Abs(float64(v))
	if size < leastNormal {
		return sign | Half(math.RoundToEven(size*0x1p24))
	}
	bits := math.Float32bits(float32(size * 0x1p-112))
	return sign | Half((bits+0xfff+bits>>13&1)>>13)
}
