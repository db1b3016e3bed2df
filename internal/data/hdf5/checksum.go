package hdf5

import (
	"encoding/binary"
	"math/bits"
)

// lookup3 is Bob Jenkins's hash of that name, with a seed of zero, which guards the newer metadata.
func lookup3(data []byte) uint32 {
	seed := 0xdeadbeef + uint32(len(data))
	s := [3]uint32{seed, seed, seed}
	for len(data) > 0 {
		var block [12]byte
		data = data[copy(block[:], data):]
		for i := range s {
			s[i] += binary.LittleEndian.Uint32(block[4*i:])
		}
		if len(data) == 0 {
			for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
				x, y := &s[(i+2)%3], s[(i+1)%3]
				*x = *x ^ y - bits.RotateLeft32(y, turn)
			}
			break
		}
		for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
			x, y, z := &s[i%3], s[(i+1)%3], &s[(i+2)%3]
			*x = (*x - *z) ^ bits.RotateLeft32(*z, turn)
			*z += y
		}
	}
	return s[2]
}

// fletcher32 sums big-endian words in ones' complement, where only zeros sum to zero.
func fletcher32(data []byte) uint32 {
	const stretch = 1 << 20
	fold := func(sum uint64) uint64 {
		if sum == 0 {
			return 0
		}
		return (sum-1)%0xffff + 1
	}
	var low, high uint64
	for len(data) > 0 {
		part := data[:min(len(data), stretch)]
		data = data[len(part):]
		for ; len(part) > 1; part = part[2:] {
			low += uint64(binary.BigEndian.Uint16(part))
			high += low
		}
		if len(part) == 1 {
			low += uint64(part[0]) << 8
			high += low
		}
		low, high = fold(low), fold(high)
	}
	return uint32(high<<16 | low)
}
