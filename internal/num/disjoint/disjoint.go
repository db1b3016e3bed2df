// Package disjoint keeps track of which items have been joined, directly or through others.
package disjoint

// Sets is a forest of the items from 0 on, in which each entry names its parent.
type Sets []int

// New returns n items, each in a set of its own.
func New(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// Root returns the item that stands for the set of i.
func (s Sets) Root(i int) int {
	for ; s[i] != i; i = s[i] {
		s[i] = s[s[i]]
	}
	return i
}

// Join makes one set of those of i and j.
func (s Sets) Join(i, j int) { s[s.Root(i)] = s.Root(j) }
