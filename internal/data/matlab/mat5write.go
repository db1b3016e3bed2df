package matlab

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/number"
)

// writeMAT5 writes dense variables, uncompressed and in this machine's byte
// order. A 1-D array becomes a column.
func writeMAT5(w io.Writer, arrays []*array.Array) error {
	header := fmt.Appendf(nil, "%-116s\x00\x00\x00\x00\x00\x00\x00\x00", "MATLAB 5.0 MAT-file, written by anchored")
	header = binary.NativeEndian.AppendUint16(binary.NativeEndian.AppendUint16(header, 0x0100), 'M'<<8|'I')
	if _, err := w.Write(header); err != nil {
		return err
	}
	for _, a := range arrays {
		var err error
		if a.Data32 != nil {
			err = writeVariable(w, a, a.Data32, mxSingle, miSingle)
		} else if dense, denseErr := a.Dense(); denseErr != nil {
			err = denseErr
		} else {
			err = writeVariable(w, a, dense, mxDouble, miDouble)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func matWords(words ...int) []byte {
	var raw []byte
	for _, word := range words {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(word))
	}
	return raw
}

func matElement(kind int, data []byte) []byte {
	return slices.Concat(matWords(kind, len(data)), data, make([]byte, -len(data)&7))
}

func writeVariable[T number.Float](w io.Writer, a *array.Array, values []T, class, kind int) error {
	shape := slices.Concat(a.Shape, []int{1, 1})[:max(len(a.Shape), 2)]
	if a.Complex {
		class |= mxComplex
	}
	head := slices.Concat(matElement(miUint32, matWords(class, 0)), matElement(miInt32, matWords(shape...)), matElement(miInt8, []byte(cmp.Or(a.Name, "x"))))
	planeBytes := len(number.Bytes(values)) / a.Width()
	padding := make([]byte, -planeBytes&7)
	size := len(head) + a.Width()*(8+planeBytes+len(padding))
	if size > math.MaxInt32 {
		return fmt.Errorf("the array takes %s, and a MAT-file holds variables of up to 2 GB; use .npy", limits.Bytes(float64(size)))
	}
	if _, err := w.Write(append(matWords(miMatrix, size), head...)); err != nil {
		return err
	}
	plane := make([]T, len(values)/a.Width())
	for part := range a.Width() {
		walk := array.NewColumnWalk(shape)
		for i := range plane {
			plane[i] = values[walk.Next()*a.Width()+part]
		}
		for _, piece := range [][]byte{matWords(kind, planeBytes), number.Bytes(plane), padding} {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
	}
	return nil
}
