package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
)

// The encodings of a page's values.
const (
	encodingPlain         = 0
	encodingOldDictionary = 2
	encodingRLE           = 3
	encodingDeltas        = 5
	encodingDeltaLengths  = 6
	encodingPrefixes      = 7
	encodingDictionary    = 8
	encodingSplitBytes    = 9
)

func errEncoding(encoding int32) error {
	return fmt.Errorf("it has encoding %d, which is not read; save it again with pyarrow", encoding)
}

// width is the size of a value in bytes, or 0 if the sizes vary. A boolean is given a byte.
func (l *leaf) width() int {
	return map[int32]int{typeBoolean: 1, typeInt32: 4, typeInt64: 8, typeInt96: 12, typeFloat: 4, typeDouble: 8, typeFixedBytes: int(l.TypeLength)}[*l.Type]
}

// decode reads n values.
func (l *leaf) decode(data []byte, n int, encoding int32) (values, error) {
	const bookkeeping = 64
	width := l.width()
	if n < 0 || width < 0 || (width == 0) != (*l.Type == typeBytes) || encoding == encodingPlain && n > 8*len(data) {
		return values{}, errDamaged
	}
	if err := limits.Memory(float64(n)*bookkeeping, "a page of %d values", n); err != nil {
		return values{}, err
	}
	if width == 0 || encoding == encodingPrefixes && *l.Type == typeFixedBytes {
		items, err := decodeVariable(data, n, encoding)
		if err != nil || width == 0 {
			return l.fromItems(items), err
		}
		data, encoding = slices.Concat(items...), encodingPlain
	}
	data, err := l.decodeFixed(data, n, encoding)
	if err != nil || len(data) < n*width {
		return values{}, cmp.Or(err, errDamaged)
	}
	return l.fromFixed(data[:n*width])
}

// decodeFixed gives values of one size as the plain encoding has them.
func (l *leaf) decodeFixed(data []byte, n int, encoding int32) (plain []byte, err error) {
	width := l.width()
	switch {
	case *l.Type == typeBoolean:
		return decodeBooleans(data, n, encoding)
	case encoding == encodingPlain:
		return data, nil
	case encoding == encodingSplitBytes && len(data) >= n*width:
		plain = make([]byte, n*width)
		for k := range width {
			for i, digit := range data[k*n:][:n] {
				plain[i*width+k] = digit
			}
		}
		return plain, nil
	case encoding == encodingDeltas && width <= 8:
		integers, _, err := decodeDeltas(data, n)
		for _, v := range integers {
			plain = binary.LittleEndian.AppendUint64(plain, v)[:len(plain)+width]
		}
		return plain, err
	}
	return nil, errEncoding(encoding)
}

func decodeBooleans(data []byte, n int, encoding int32) ([]byte, error) {
	plain := make([]byte, n)
	switch encoding {
	case encodingPlain:
		for i := range plain {
			plain[i] = byte(bitsAt(data, i, 1))
		}
		return plain, nil
	case encodingRLE:
		runs, _, err := cutPrefixed(data)
		if err != nil {
			return nil, err
		}
		flags, err := decodeHybrid(runs, n, 1)
		for i, flag := range flags {
			plain[i] = byte(flag)
		}
		return plain, err
	}
	return nil, errEncoding(encoding)
}

// cutPrefixed takes the bytes that follow their own length.
func cutPrefixed(data []byte) (item, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errDamaged
	}
	return cutBytes(data[4:], uint64(binary.LittleEndian.Uint32(data)))
}

func cutBytes(data []byte, length uint64) (item, rest []byte, err error) {
	if length > uint64(len(data)) {
		return nil, nil, errDamaged
	}
	return data[:length], data[length:], nil
}

func decodeVariable(data []byte, n int, encoding int32) (items [][]byte, err error) {
	items = make([][]byte, n)
	switch encoding {
	case encodingPlain:
		for i := 0; i < n && err == nil; i++ {
			items[i], data, err = cutPrefixed(data)
		}
		return items, err
	case encodingDeltaLengths:
		lengths, data, err := decodeDeltas(data, n)
		for i := 0; i < n && err == nil; i++ {
			items[i], data, err = cutBytes(data, uint64(uint32(lengths[i])))
		}
		return items, err
	case encodingPrefixes:
		return decodePrefixes(data, n)
	}
	return nil, errEncoding(encoding)
}

// decodePrefixes reads items that each start with a part of the one before.
func decodePrefixes(data []byte, n int) ([][]byte, error) {
	shared, data, err := decodeDeltas(data, n)
	if err != nil {
		return nil, err
	}
	total := 0.0
	for _, length := range shared {
		total += float64(uint32(length))
	}
	items, err := decodeVariable(data, n, encodingDeltaLengths)
	err = cmp.Or(err, limits.Memory(2*total, "a page of text"))
	var last []byte
	for i := 0; i < n && err == nil; i++ {
		last, _, err = cutBytes(last, uint64(uint32(shared[i])))
		items[i] = slices.Concat(last, items[i])
		last = items[i]
	}
	return items, err
}

// bitsAt returns number i of those that are packed from the lowest bit on. Bits beyond the data are zero.
func bitsAt(data []byte, i, width int) uint64 {
	at, shift := i*width/8, i*width%8
	if at+9 > len(data) {
		var padded [9]byte
		copy(padded[:], data[min(at, len(data)):])
		data, at = padded[:], 0
	}
	return (binary.LittleEndian.Uint64(data[at:])>>shift | uint64(data[at+8])<<(64-shift)) & (1<<width - 1)
}

// decodeHybrid reads runs, each of one repeated number or of groups of eight packed ones.
func decodeHybrid(data []byte, n, width int) ([]uint32, error) {
	if err := limits.Memory(4*float64(n), "a page of %d values", n); err != nil || width > 32 {
		return nil, cmp.Or(err, errDamaged)
	}
	numbers := make([]uint32, n)
	for rest := numbers; len(rest) > 0; {
		header, used := binary.Uvarint(data)
		if used <= 0 || header > math.MaxUint32 {
			return nil, errDamaged
		}
		length, step := int(header>>1), int(header&1)
		size := (width + 7) / 8
		if step == 1 {
			length = min(8*length, len(rest))
			size = (length*width + 7) / 8
		}
		if data = data[used:]; size > len(data) {
			return nil, errDamaged
		}
		run := rest[:min(length, len(rest))]
		for i := range run {
			run[i] = uint32(bitsAt(data, i*step, width))
		}
		data, rest = data[size:], rest[len(run):]
	}
	return numbers, nil
}

// varints reads integers of varying length. After a failure, ok is false.
type varints struct {
	data []byte
	ok   bool
}

func (v *varints) unsigned() uint64 {
	x, used := binary.Uvarint(v.data)
	v.data, v.ok = v.data[max(used, 0):], v.ok && used > 0
	return x
}

func (v *varints) zigzag() uint64 {
	x := v.unsigned()
	return x>>1 ^ -(x & 1)
}

func (v *varints) bytes(length uint64) []byte {
	item, rest, err := cutBytes(v.data, length)
	v.data, v.ok = rest, v.ok && err == nil
	return item
}

// decodeDeltas reads a first integer, and then blocks of differences. A block has
// its least difference, and parts that each pack the excess over it in a width of their own.
func decodeDeltas(data []byte, n int) (integers []uint64, rest []byte, err error) {
	v := varints{data, true}
	blockSize, parts, total, last := v.unsigned(), v.unsigned(), v.unsigned(), v.zigzag()
	if !v.ok || total != uint64(n) || parts == 0 || blockSize < parts || blockSize > math.MaxInt32 {
		return nil, nil, errDamaged
	}
	partSize := blockSize / parts
	integers = append(make([]uint64, 0, n), last)
	for len(integers) < n && v.ok {
		least := v.zigzag()
		for _, width := range v.bytes(parts) {
			if v.ok = v.ok && (width <= 64 || len(integers) == n); !v.ok || len(integers) == n {
				break
			}
			packed := v.bytes(partSize * uint64(width) / 8)
			for i := range min(int(partSize), n-len(integers)) {
				last += least + bitsAt(packed, i, int(width))
				integers = append(integers, last)
			}
		}
	}
	if !v.ok {
		return nil, nil, errDamaged
	}
	return integers[:n], v.data, nil
}
