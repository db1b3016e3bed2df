package inflate

import "math/bits"

const (
	// tableBits covers all the frequent codewords, in a table that stays in the nearest cache.
	tableBits   = 11
	longestWord = 15
)

// entry says what a codeword stands for: its length in the lowest byte, then the
// number of extra bits, the flags below, and a value in the upper half.
type entry uint32

const (
	isLiteral entry = 1 << (13 + iota)
	isEnd
	// isRare marks a codeword that is not in the table: a long one, or none.
	isRare
)

func (e entry) length() uint { return uint(e & 63) }
func (e entry) extra() uint  { return uint(e >> 8 & 15) }
func (e entry) value() int   { return int(e >> 16) }

// literalEntry describes a symbol of the code for bytes and lengths.
func literalEntry(symbol int) entry {
	const firstLength, longestMatch = 257, 285
	switch k := symbol - firstLength; {
	case k < -1:
		return entry(symbol)<<16 | isLiteral
	case k == -1:
		return isEnd
	case k < 8:
		return entry(3+k) << 16
	case symbol < longestMatch:
		return entry(3+(4+k%4)<<(k/4-1))<<16 | entry(k/4-1)<<8
	case symbol == longestMatch:
		return 258 << 16
	}
	return isRare
}

func distanceEntry(symbol int) entry {
	switch {
	case symbol < 4:
		return entry(1+symbol) << 16
	case symbol < 30:
		return entry(1+(2+symbol%2)<<(symbol/2-1))<<16 | entry(symbol/2-1)<<8
	}
	return isRare
}

// code is a canonical Huffman code.
type code struct {
	table [1 << tableBits]entry
	// counts has the number of codewords of each length, and sorted has their entries in order.
	counts [longestWord + 1]int
	sorted [288]entry
}

// set reports whether the lengths, one for each symbol, leave each codeword apart from the others.
func (c *code) set(lengths []byte, describe func(symbol int) entry) bool {
	c.counts = [longestWord + 1]int{}
	for _, length := range lengths {
		c.counts[length]++
	}
	var next [longestWord + 2]int
	room := 1
	for length := 1; length <= longestWord; length++ {
		next[length+1], room = next[length]+c.counts[length], 2*room-c.counts[length]
	}
	if room < 0 {
		return false
	}
	for symbol, length := range lengths {
		if length > 0 {
			c.sorted[next[length]] = describe(symbol) | entry(length)
			next[length]++
		}
	}
	// The table for each length is that for the one before, twice over, with the new codewords.
	c.table[0] = isRare
	word, rest := uint16(0), c.sorted[:]
	for length := 1; length <= tableBits; length++ {
		copy(c.table[1<<(length-1):], c.table[:1<<(length-1)])
		for _, e := range rest[:c.counts[length]] {
			c.table[bits.Reverse16(word)>>(16-length)] = e
			word++
		}
		word, rest = 2*word, rest[c.counts[length]:]
	}
	return true
}

// search finds the codeword that some bits start with, one bit at a time.
func (c *code) search(input uint64) entry {
	rank, passed := 0, 0
	for _, n := range c.counts[1:] {
		if rank, input = 2*rank+int(input&1), input>>1; rank < n {
			return c.sorted[passed+rank]
		}
		rank, passed = rank-n, passed+n
	}
	return isRare
}
