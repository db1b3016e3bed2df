package dataio

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/matlab"
)

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func npyWith(descr string, shape ...int) string {
	return strings.Replace(string(NPYHeaderBytes(shape, false, false)), "<f8", descr, 1)
}

func matWords(words ...int) (raw []byte) {
	for _, word := range words {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(word))
	}
	return raw
}

func matElement(kind int, data []byte) []byte {
	return slices.Concat(matWords(kind, len(data)), data, make([]byte, -len(data)&7))
}

// The types of elements, and the classes and a flag of arrays.
const (
	miInt8, miUint8, miInt32, miUint32, miDouble, miMatrix = 1, 2, 5, 6, 9, 14
	mxCell, mxSparse, mxLogical                            = 1, 5, 0x200
)

// nestedCells is a MAT-file of one cell within another, depth times.
func nestedCells(depth int) []byte {
	var file bytes.Buffer
	must(0, matlab.Version5.WriteAll(&file, nil))
	element := matElement(miMatrix, nil)
	for range depth {
		element = matElement(miMatrix, slices.Concat(matElement(miUint32, matWords(mxCell, 0)), matElement(miInt32, matWords(1, 1)), matElement(miInt8, []byte("c")), element))
	}
	return append(file.Bytes(), element...)
}

func TestRefusalsTakeLittleMemory(t *testing.T) {
	const octaveCell = "# name: c\n# type: cell\n# rows: 1\n# columns: 1\n"
	for _, c := range [][2]string{
		{npyWith("<f8", 100000, 100000), "needs 80 GB, and the file holds at most 0 bytes"},
		{npyWith("<f8", 1<<62, 1<<62), "the header promises"},
		{npyWith("<f8", make([]int, limits.Dimensions+1)...), "65 axes, and the limit is 64"},
		{"\x93NUMPY" + "\x02\x00\xff\xff\xff\x7f", "its header claims 2.15 GB"},
		{npyWith("|O8", 1), "pickled"},
		{npyWith("<f8", 1)[:20], "cut short"},
		{strings.Replace(npyWith("<f8", 1), "'<f8', ", "'<f16',", 1) + strings.Repeat("\x00", 14) + "\xff\x3f", "not those of x86"},
		{string(matWords(0, 100000, 100000, 0, 2)) + "a\x00", "needs 80 GB"},
		{string(nestedCells(limits.Nesting + 2)), "nested more than 64 deep"},
		{strings.Repeat(octaveCell, limits.Nesting+2), "nested more than 64 deep"},
		{"# name: a\n# type: matrix\n# rows: 10000000\n# columns: 10000000\n1\n", "would need"},
		{"%%MatrixMarket matrix array real general\n100000 100000\n1\n", "promises 10000000000 entries"},
		{"%%MatrixMarket matrix coordinate real general\n100000000000000 2 1\n1 1 1\n", "would need 800 TB"},
		{"%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n", "line 3: row 3 and column 1 lie outside"},
		{"\x89HDF\r\n\x1a\n", "superblock ends too soon"},
		{"\x80\x04\x95", "pickled"},
	} {
		path := tempFile(t, c[0])
		if used := allocatedBy(func() { wantRefusal(t, path, Options{}, c[1]) }); used > 4<<20 {
			t.Errorf("saying %q took %d bytes", c[1], used)
		}
	}
}

func TestBombIsRefusedBeforeItIsUnpacked(t *testing.T) {
	const values = 4 << 20
	path := tempFile(t, gzipped(append([]byte(npyWith("|u1", values)), make([]byte, values)...)))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(30e6))
	if used := allocatedBy(func() { wantRefusal(t, path, Options{}, "would need 33.6 MB of memory, and 30 MB is available") }); used > 1<<20 {
		t.Errorf("the refusal took %d bytes", used)
	}
}

func TestEveryCutOfABinaryFileIsRefused(t *testing.T) {
	for _, spec := range []string{"Z.c8.npy", "deflated.npz:T", "scipy4.mat:Z", "scipy5.mat:T", "octave7.mat:mask", "../tables/snappy.parquet:x"} {
		file, name := Split(samplePath(spec))
		data, path := must(os.ReadFile(file)), filepath.Join(t.TempDir(), "cut")
		for size := 0; size < len(data); size += 7 {
			must(0, os.WriteFile(path, data[:size], 0o600))
			wantRefusal(t, path+":"+name, Options{}, "")
		}
	}
}

func TestFlippedBitInCompressedValuesIsRefused(t *testing.T) {
	data := must(os.ReadFile(samplePath("octave7.mat")))
	data[len(data)-2] ^= 1
	wantRefusal(t, tempFile(t, data)+":mask", Options{}, "checksum")
}

func TestReadingAllocatesInProportion(t *testing.T) {
	for _, extension := range []string{".npy", ".npz", ".mat", ".mtx", ".csv"} {
		var used []uint64
		for _, rows := range []int{1000, 10000} {
			path := filepath.Join(t.TempDir(), "a"+extension)
			must(0, Write(path, matrixOf(rows, 4, slices.Repeat([]float64{0.25}, 4*rows)...)))
			used = append(used, allocatedBy(func() { must(Read(path, Options{})) }))
		}
		if used[1] > 12*used[0] {
			t.Errorf("%s: ten times the rows took %d bytes after %d", extension, used[1], used[0])
		}
	}
}
