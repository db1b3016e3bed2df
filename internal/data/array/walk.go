package array

// ColumnWalk visits an array's entries with the first index fastest.
type ColumnWalk struct {
	shape, stride, index []int
	position             int
}

// NewColumnWalk starts before the first entry.
func NewColumnWalk(shape []int) *ColumnWalk {
	w := &ColumnWalk{shape: shape, stride: make([]int, len(shape)), index: make([]int, len(shape))}
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		w.stride[axis] = stride
		stride *= shape[axis]
	}
	return w
}

// Next returns the next entry's position when the last index is fastest.
func (w *ColumnWalk) Next() int {
	position := w.position
	for axis, length := range w.shape {
		w.position += w.stride[axis]
		if w.index[axis]++; w.index[axis] < length {
			break
		}
		w.position -= length * w.stride[axis]
		w.index[axis] = 0
	}
	return position
}
