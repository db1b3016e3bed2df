package hdf5

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/number"
)

// Class is what the values of a dataset are, as far as a caller cares.
type Class int

// The classes. Enumerations and bit fields are Numbers.
const (
	Other Class = iota
	Numbers
	Text
	References
	Records
)

// Type describes one value of a dataset.
type Type struct {
	Class Class
	// Name is NumPy's for numbers, such as "uint16", or else a word.
	Name string
	// Number is the type of a real number, or of each part of a complex one.
	Number  number.Type
	Complex bool
	// Fields are those of Records.
	Fields []Field

	size int
	// shape is set for a type that is an array. The other fields describe one of its elements.
	shape []int
	// inHeap is set for text of any length, and padding is what follows shorter text of a fixed length.
	inHeap  bool
	padding byte
	// lowBit and precision place an integer that does not fill its bytes.
	lowBit, precision int
}

// Field is a part of a record.
type Field struct {
	Name   string
	Type   Type
	offset int
}

// The classes as the file numbers them.
const (
	classInteger = iota
	classFloat
	classTime
	classString
	classBitField
	classOpaque
	classCompound
	classReference
	classEnum
	classVariable
	classArray
	classComplex
)

// largestType is the most that the four bytes of a type's size can say.
const largestType = 1<<32 - 1

// bytes is the size of the whole type, with all its elements if it is an array.
func (t Type) bytes() int { return t.size * int(array.Count(t.shape)) }

func parseType(b *fields, depth int) Type {
	first, flags, size := b.byte(), b.int(3), b.int(4)
	class, version := first&15, first>>4
	t := Type{Name: "unknown", size: size}
	if !b.require(size > 0 && depth < limits.Nesting) {
		return t
	}
	switch class {
	case classInteger, classBitField:
		t.parseInteger(b, flags, class == classInteger)
	case classFloat:
		t.parseFloat(b, flags)
	case classTime:
		t.Name = "time"
		b.skip(2)
	case classString:
		const spacePadded = 2
		if t.Class, t.Name = Text, "text"; flags&15 == spacePadded {
			t.padding = ' '
		}
	case classOpaque:
		t.Name = "opaque"
		b.skip(flags & 0xff)
	case classCompound:
		t.parseCompound(b, flags&0xffff, version, depth)
	case classReference:
		if t.Name = "reference"; flags&15 == 0 && version < 4 {
			t.Class = References
		}
	case classEnum:
		t = parseEnum(b, flags&0xffff, version, depth)
	case classVariable:
		// MATLAB writes names as ragged rows of single letters.
		letter := parseType(b, depth+1)
		if t.Name = "ragged"; flags&15 == 1 || letter.Class == Text && letter.size == 1 {
			t.Class, t.Name, t.inHeap = Text, "text", true
		}
	case classArray:
		t = parseArray(b, version, depth)
	case classComplex:
		const rectangular = 1
		if part := parseType(b, depth+1); flags&7 == rectangular {
			t.makeComplex(part)
		}
	default:
		b.fail(fmt.Errorf("it has a type of class %d, which is not known", class))
	}
	b.require(float64(t.size)*array.Count(t.shape) == float64(size))
	return t
}

func (t *Type) setNumber(n number.Type) {
	if n.Valid() {
		t.Class, t.Number, t.Name = Numbers, n, n.Name(false)
	}
}

func (t *Type) parseInteger(b *fields, flags int, maySign bool) {
	const bigEndian, signed = 1, 8
	n := number.Type{Kind: 'u', Size: t.size, BigEndian: flags&bigEndian != 0}
	if maySign && flags&signed != 0 {
		n.Kind = 'i'
	}
	t.setNumber(n)
	if lowBit, precision := b.int(2), b.int(2); b.require(precision > 0 && lowBit+precision <= 8*t.size) && precision < 8*t.size {
		t.lowBit, t.precision = lowBit, precision
	}
}

// floatLayout is the lowest bit, the precision, the place and size of the exponent and of the mantissa, and the bias.
type floatLayout [7]int

func (t *Type) parseFloat(b *fields, flags int) {
	const bigEndian, vax = 0x01, 0x40
	layout := floatLayout{b.int(2), b.int(2), b.byte(), b.byte(), b.byte(), b.byte(), b.int(4)}
	known := floatLayout{0, 80, 64, 15, 0, 64, 16383}
	switch t.size {
	case 2:
		known = floatLayout{0, 16, 10, 5, 0, 10, 15}
	case 4:
		known = floatLayout{0, 32, 23, 8, 0, 23, 127}
	case 8:
		known = floatLayout{0, 64, 52, 11, 0, 52, 1023}
	}
	if t.Name = "non-standard float"; layout == known && flags&vax == 0 {
		t.setNumber(number.Type{Kind: 'f', Size: t.size, BigEndian: flags&bigEndian != 0})
	}
}

func (t *Type) parseCompound(b *fields, members, version, depth int) {
	t.Class, t.Name = Records, "records"
	for i := 0; i < members && b.err == nil; i++ {
		field := Field{Name: memberName(b, version)}
		if version < 3 {
			field.offset = b.int(4)
		} else {
			field.offset = b.int(bytesFor(uint64(t.size)))
		}
		var shape []int
		if version == 1 {
			rank := b.byte()
			b.skip(11)
			shape = []int{b.int(4), b.int(4), b.int(4), b.int(4)}[:min(rank, 4)]
		}
		field.Type = parseType(b, depth+1).repeated(b, shape)
		b.require(field.offset+field.Type.bytes() <= t.size)
		t.Fields = append(t.Fields, field)
	}
	if len(t.Fields) == 2 {
		re, im := t.Fields[0], t.Fields[1]
		named := slices.Contains([]string{"r i", "re im", "real imag", "real imaginary"}, strings.ToLower(re.Name+" "+im.Name))
		if named && re.offset == 0 && im.offset == re.Type.size && re.Type.Number == im.Type.Number && im.Type.isPlainNumber() {
			t.makeComplex(re.Type)
		}
	}
}

func (t Type) isPlainNumber() bool {
	return t.Class == Numbers && !t.Complex && t.shape == nil && t.precision == 0
}

func (t *Type) makeComplex(part Type) {
	if part.isPlainNumber() && t.size == 2*part.size {
		*t = Type{Class: Numbers, Name: part.Number.Name(true), Number: part.Number, Complex: true, size: t.size}
	}
}

func memberName(b *fields, version int) string {
	start := b.at
	name := b.name()
	if version < 3 {
		b.align(start)
	}
	return name
}

// parseEnum gives the integers that stand for the names. h5py stores bool so.
func parseEnum(b *fields, members, version, depth int) Type {
	t := parseType(b, depth+1)
	var names []string
	for i := 0; i < members && b.err == nil; i++ {
		names = append(names, memberName(b, version))
	}
	b.skip(members * t.size)
	if slices.Equal(names, []string{"FALSE", "TRUE"}) && t.Class == Numbers {
		t.Name = "bool"
	}
	return t
}

func parseArray(b *fields, version, depth int) Type {
	shape := make([]int, b.byte())
	if version < 3 {
		b.skip(3)
	}
	for i := range shape {
		shape[i] = b.int(4)
	}
	if version < 3 {
		b.skip(4 * len(shape))
	}
	return parseType(b, depth+1).repeated(b, shape)
}

// repeated makes the type an array.
func (t Type) repeated(b *fields, shape []int) Type {
	shape = slices.Concat(shape, t.shape)
	if bytes := array.Count(shape) * float64(t.size); b.require(0 < bytes && bytes <= largestType && len(shape) <= limits.Dimensions) {
		t.shape = shape
	}
	return t
}

// refusal says why values of this type are not numbers.
func (t Type) refusal() error {
	switch t.Class {
	case Numbers:
		return nil
	case Text:
		return errors.New("it holds text, not numbers")
	case Records:
		return errors.New("it holds records, not numbers; name one of their fields")
	}
	return fmt.Errorf("its type, %s, is not a known type of number; save it as float64", t.Name)
}
