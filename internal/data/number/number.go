// Package number converts the numbers that binary files store into floats.
package number

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"
)

// Float is a type that numbers are converted to.
type Float interface{ float32 | float64 }

// Type is how a binary file stores one real number.
type Type struct {
	// Kind is b, i, u or f, as in NumPy.
	Kind      byte
	Size      int
	BigEndian bool
}

// HostIsBigEndian is this machine's byte order.
var HostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Order names a byte order.
func Order(bigEndian bool) binary.ByteOrder {
	if bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// Native is the type of T in this machine's memory.
func Native[T Float]() Type { return Type{'f', int(unsafe.Sizeof(T(0))), HostIsBigEndian} }

// Bytes is the memory of values, for reading and writing in bulk.
func Bytes[T Float](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// Valid reports whether Decode knows the type.
func (t Type) Valid() bool {
	switch t.Kind {
	case 'b':
		return t.Size == 1
	case 'i', 'u':
		return t.Size == 1 || t.Size == 2 || t.Size == 4 || t.Size == 8
	case 'f':
		return t.Size == 2 || t.Size == 4 || t.Size == 8 || (!t.BigEndian && (t.Size == 12 || t.Size == 16))
	}
	return false
}

// Single reports whether the values are kept as float32.
func (t Type) Single() bool { return t.Kind == 'f' && t.Size <= 4 }

// Name is NumPy's name for the type, or for pairs of it.
func (t Type) Name(isComplex bool) string {
	switch {
	case t.Kind == 'b':
		return "bool"
	case isComplex && t.Kind == 'f':
		return fmt.Sprint("complex", 16*t.Size)
	}
	return fmt.Sprint(map[byte]string{'i': "int", 'u': "uint", 'f': "float"}[t.Kind], 8*t.Size)
}

// Decode converts raw, which holds len(dst) numbers.
func Decode[T Float](dst []T, raw []byte, t Type) error {
	switch {
	case t.Size > 8:
		return decodeExtended(dst, raw, t.Size)
	case t == Native[T]():
		copy(Bytes(dst), raw)
	case !decodeInPlace(dst, raw, t):
		decodeBytes(dst, raw, t)
	}
	return nil
}

// decodeInPlace takes the usual case, in which the processor can load the numbers as they lie.
func decodeInPlace[T Float](dst []T, raw []byte, t Type) bool {
	if t.BigEndian != HostIsBigEndian || uintptr(unsafe.Pointer(unsafe.SliceData(raw)))%uintptr(t.Size) != 0 {
		return false
	}
	switch (Type{Kind: t.Kind, Size: t.Size}) {
	case Type{Kind: 'u', Size: 1}:
		convert[uint8](dst, raw)
	case Type{Kind: 'u', Size: 2}:
		convert[uint16](dst, raw)
	case Type{Kind: 'i', Size: 2}:
		convert[int16](dst, raw)
	case Type{Kind: 'u', Size: 4}:
		convert[uint32](dst, raw)
	case Type{Kind: 'i', Size: 4}:
		convert[int32](dst, raw)
	case Type{Kind: 'i', Size: 8}:
		convert[int64](dst, raw)
	case Type{Kind: 'f', Size: 4}:
		convert[float32](dst, raw)
	default:
		return false
	}
	return true
}

func convert[S uint8 | uint16 | int16 | uint32 | int32 | int64 | float32, T Float](dst []T, raw []byte) {
	stored := unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(S(0))))
	for i, v := range stored[:len(dst)] {
		dst[i] = T(v)
	}
}

func decodeBytes[T Float](dst []T, raw []byte, t Type) {
	order := Order(t.BigEndian)
	for i := range dst {
		var bits uint64
		switch t.Size {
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
		case t.Kind == 'i':
			unused := 64 - 8*t.Size
			dst[i] = T(int64(bits<<unused) >> unused)
		case t.Kind == 'u':
			dst[i] = T(bits)
		case t.Kind == 'b':
			dst[i] = T(min(bits, 1))
		case t.Size == 2:
			dst[i] = T(Half(uint16(bits)))
		case t.Size == 4:
			dst[i] = T(math.Float32frombits(uint32(bits)))
		default:
			dst[i] = T(math.Float64frombits(bits))
		}
	}
}

// Half converts an IEEE 754 binary16 number.
func Half(bits uint16) float64 {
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
func decodeExtended[T Float](dst []T, raw []byte, size int) error {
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
