package dataio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// dtype is how a binary file stores one real number.
type dtype struct {
	// kind is b, i, u or f, as in NumPy.
	kind      byte
	size      int
	bigEndian bool
}

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func byteOrder(bigEndian bool) binary.ByteOrder {
	if bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (d dtype) valid() bool {
	switch d.kind {
	case 'b':
		return d.size == 1
	case 'i', 'u':
		return d.size == 1 || d.size == 2 || d.size == 4 || d.size == 8
	case 'f':
		return d.size == 2 || d.size == 4 || d.size == 8 || (!d.bigEndian && (d.size == 12 || d.size == 16))
	}
	return false
}

// single reports whether the values are kept as float32.
func (d dtype) single() bool { return d.kind == 'f' && d.size <= 4 }

// name is NumPy's name for the type, or for pairs of it.
func (d dtype) name(isComplex bool) string {
	switch {
	case d.kind == 'b':
		return "bool"
	case isComplex && d.kind == 'f':
		return fmt.Sprint("complex", 16*d.size)
	}
	return fmt.Sprint(map[byte]string{'i': "int", 'u': "uint", 'f': "float"}[d.kind], 8*d.size)
}

// decode converts raw, which holds len(dst) numbers.
func decode[T float](dst []T, raw []byte, d dtype) error {
	if d.size > 8 {
		return decodeExtended(dst, raw, d.size)
	}
	order := byteOrder(d.bigEndian)
	for i := range dst {
		var bits uint64
		switch d.size {
		case 1:
			bits = uint64(raw[i])
		case 2:
			bits = uint64(order.Uint16(raw[2*i:]))
		case 4:
			bits = uint64(order.Uint32(raw[4*i:]))
		default:
			bits = order.Uint64(raw[8*i:])
		}
		switch {
		case d.kind == 'i':
			unused := 64 - 8*d.size
			dst[i] = T(int64(bits<<unused) >> unused)
		case d.kind == 'u':
			dst[i] = T(bits)
		case d.kind == 'b':
			dst[i] = T(min(bits, 1))
		case d.size == 2:
			dst[i] = T(half(uint16(bits)))
		case d.size == 4:
			dst[i] = T(math.Float32frombits(uint32(bits)))
		default:
			dst[i] = T(math.Float64frombits(bits))
		}
	}
	return nil
}

// half converts an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	var v float64
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		v = math.Ldexp(fraction+1024, exponent-25)
	case fraction == 0:
		v = math.Inf(1)
	default:
		v = math.NaN()
	}
	return math.Copysign(v, float64(int16(bits)))
}

// decodeExtended converts x86's 80-bit long doubles, padded to size bytes.
// NumPy gives ARM's 128-bit ones the same name. Those betray themselves by a
// clear leading bit or, if they are short, by looking like x86 zeros with an
// exponent in their padding. One zero tells nothing: NumPy leaves padding unset.
func decodeExtended[T float](dst []T, raw []byte, size int) error {
	const bias, leading = 16383, 1 << 63
	foreign := errors.New("its long doubles are not those of x86; save it with astype(float)")
	usual := func(exponent int) bool { return exponent > bias-1024 && exponent < bias+1024 }
	likeX86, likeARM := false, false
	for i := range dst {
		b := raw[i*size : (i+1)*size]
		mantissa, top := binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint16(b[8:])
		exponent, padding := int(top&0x7fff), int(binary.LittleEndian.Uint16(b[size-2:])&0x7fff)
		v := math.Ldexp(float64(mantissa), exponent-bias-63)
		if (exponent != 0) != (mantissa >= leading) {
			return foreign
		}
		likeX86, likeARM = likeX86 || usual(exponent), likeARM || usual(padding)
		if exponent == 0x7fff && mantissa != leading {
			v = math.NaN()
		}
		dst[i] = T(math.Copysign(v, float64(int16(top))))
	}
	if likeARM && !likeX86 {
		return foreign
	}
	return nil
}
