// Package limits states how large an input may be, and refuses work that
// cannot fit in memory before any of it is allocated.
package limits

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"

	"github.com/anchored/anchored/internal/base/fault"
)

// The limits that docs/files.md states.
const (
	// Dimensions bounds the axes of an array, as NumPy does.
	Dimensions = 64
	// Nesting bounds the depth of structs and cells within one another.
	Nesting = 64
	// Entries bounds the variables, fields and cells that one file lists.
	Entries = 1_000_000
	// Members bounds the cells or fields of one MATLAB variable that are listed.
	Members = 100_000
	// Columns bounds the width of a table.
	Columns = 10_000_000
	// HeaderBytes bounds a binary file's header, or a name within it.
	HeaderBytes = 1 << 20
	// LineBytes bounds one line of text.
	LineBytes = 256 << 20
	// PipeBytes bounds an input that is not a file, and so must be held in memory.
	PipeBytes = 2 << 30
	// Compressed text and workbooks may unpack to UnpackedBytes, or to
	// Expansion times their size if that is more.
	UnpackedBytes = 256 << 20
	Expansion     = 200
)

// alwaysFits is a size for which asking the system is not worth the time.
const alwaysFits = 16 << 20

// Available returns the bytes that the process can still take: the least that
// the machine, its container, its resource limits and GOMEMLIMIT allow.
func Available() float64 {
	return math.Min(systemMemory(), float64(debug.SetMemoryLimit(-1)))
}

// Memory refuses, as bad input, a job that needs more bytes than are available.
// The format names the job: "a 900000 x 40000 design". The size is a float so
// that callers can multiply dimensions without overflow.
func Memory(bytes float64, format string, args ...any) error {
	return require(bytes, Available, format, args...)
}

// Workspace is Memory for a solver's own vectors. They cannot go to disk, so they may
// overrun GOMEMLIMIT and --memory, which are wishes, but not what the system allows.
func Workspace(bytes float64, format string, args ...any) error {
	return require(bytes, systemMemory, format, args...)
}

// Affords reports whether there is room to spare for something that only saves time,
// such as a rounded copy. It leaves as much again for what cannot be done without.
func Affords(bytes float64) bool {
	unused := float64(debug.SetMemoryLimit(-1)) - runtimeBytes("heap/objects")
	return 2*bytes <= unused && (2*bytes <= alwaysFits || 2*bytes <= systemMemory())
}

// Heap returns the memory that the Go runtime holds, which is what GOMEMLIMIT bounds.
func Heap() float64 { return runtimeBytes("total") - runtimeBytes("heap/released") }

// LargestHeap returns how far Heap may grow before the system runs out.
func LargestHeap() float64 {
	const share = 0.9 // the collector overshoots a little
	return Heap() - runtimeBytes("heap/free") + share*systemMemory()
}

func runtimeBytes(class string) float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/" + class + ":bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

func require(bytes float64, available func() float64, format string, args ...any) error {
	if bytes <= alwaysFits {
		return nil
	}
	if free := available(); bytes > free {
		return fault.Inputf("%s would need %s of memory, and %s is available",
			fmt.Sprintf(format, args...), Bytes(bytes), Bytes(free))
	}
	return nil
}

// Unpacked returns the most bytes that compressed text of a size may unpack to.
func Unpacked(size int64) int64 { return max(UnpackedBytes, Expansion*size) }

// Bytes writes a size for people: "3.2 GB".
func Bytes(n float64) string {
	units := []string{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"}
	for n >= 999.5 && len(units) > 1 {
		n /= 1000
		units = units[1:]
	}
	return fmt.Sprintf("%.3g %s", n, units[0])
}
