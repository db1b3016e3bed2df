package dataio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func samplePicture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "pictures", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readPictureBytes(t testing.TB, data []byte) (*Array, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "picture")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, Options{})
}

func TestPicturesFromOtherTools(t *testing.T) {
	for name, pages := range map[string]int{
		"u16.png": 1, "u8.png": 1, "u8-rgb.png": 1, "u8-rgb.tif": 2, "u8-rgb-lzw.tif": 2, "u1.tif": 1, "u16.tif": 3, "f32.tif": 2,
		"u16-lzw-big-endian.tif": 3, "u16-tiled-bigtiff.tif": 3, "u16-packbits.tif": 3, "f32-predicted.tif": 2,
		"u16-low-bit-first.tif": 3, "u16-zstd.tif": 3, "u8-white-is-zero.tif": 3, "u8-one-directory.tif": 3, "u8-volume.tif": 3,
		"u16-imagej-signed.tif": 2, "u8-metamorph.tif": 3, "u16-preview-and-mask.tif": 2, "u8-orientations.tif": 8,
		"u8-palette.png": 1, "u8-palette.tif": 1, "u1.png": 1,
	} {
		a, err := readPictureBytes(t, samplePicture(t, name))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		want := make([]float64, pages*18*20)
		for i := range want {
			n := 13001*(i/360) + 997*(i/20%18) + 3*(i%20/2)
			byType := map[string]float64{"u1": float64(n % 2), "u8": float64(n % 256), "u16": float64(n), "f32": float64(n) / -8}
			want[i] = byType[name[:strings.IndexAny(name, "-.")]]
		}
		if !slices.Equal(a.Data, want) || !slices.Equal(a.Shape[len(a.Shape)-2:], []int{18, 20}) {
			t.Errorf("%s: the %v values differ from those written", name, a.Shape)
		}
	}
}

// Decoders of JPEG may round differently.
func TestJPEGReadsAsInPillow(t *testing.T) {
	for _, name := range []string{"grey", "colour"} {
		got, want := must(readPictureBytes(t, samplePicture(t, name+".jpg"))), must(readPictureBytes(t, samplePicture(t, name+"-jpg.png")))
		if !slices.Equal(got.Shape, want.Shape) || !slices.EqualFunc(got.Data, want.Data, func(a, b float64) bool { return math.Abs(a-b) <= 1 }) {
			t.Errorf("%s.jpg differs from what Pillow reads", name)
		}
	}
}

func TestCorpusOfTIFF(t *testing.T) {
	folder := filepath.Join(corpusFolder, "tiff")
	stack, err := Read(filepath.Join(folder, "want.npy"), Options{})
	if err != nil {
		t.Skipf("the third-party files are absent: %v", err)
	}
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*.[tp][in][fg]"))) {
		name, want := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), &Array{Shape: stack.Shape, Data: slices.Clone(stack.Data)}
		if slices.Contains([]string{"green_lut", "mask_page", "mixed_depth", "orient4"}, name) {
			want.Shape, want.Data = want.Shape[1:], want.Data[:len(want.Data)/want.Shape[0]]
		}
		for i, v := range want.Data {
			switch name {
			case "ij_signed":
				want.Data[i] = v - 100
			case "green_lut":
				want.Data[i] = math.Floor(v / 16)
			}
		}
		wantArray(t, path, Options{}, want)
	}
}

func TestTwelveBitsShareBytes(t *testing.T) {
	data := tinyTIFF("", 2, 0, 0xab, 0xc0, 0x12)
	// The values of the third and the last field are the bits of a sample and the bytes of the strip.
	data[10+2*12+8], data[10+5*12+8] = 12, 3
	compareArrays(t, "a row", must(readPictureBytes(t, data)), matrixOf(1, 2, 0xabc, 0x012))
}

func TestTIFFRoundTrip(t *testing.T) {
	for _, a := range []*Array{
		{Shape: []int{2, 1, 3}, Data: []float64{1, -2.5, 3, 4, 5, 65536}},
		{Shape: []int{1, 2}, Complex: true, Data: []float64{0.1, 1e-300, -3, 1.0 / 3}},
	} {
		path := filepath.Join(t.TempDir(), "a.TIF")
		if err := Write(path, a); err != nil {
			t.Fatal(err)
		}
		b, err := Read(path, Options{})
		if err != nil || !slices.Equal(b.Data, a.Data) || !slices.Equal(b.Shape, a.Shape) || b.Complex != a.Complex {
			t.Errorf("wrote %v, read %v, %v", a, b, err)
		}
	}
}

func TestImageJStackUnderOneDirectory(t *testing.T) {
	a, err := readPictureBytes(t, tinyTIFF("ImageJ=1.54\nimages=3\n", 2, 0, 1, 2, 3, 4, 5, 6))
	if err != nil || !slices.Equal(a.Shape, []int{3, 1, 2}) || !slices.Equal(a.Data, []float64{1, 2, 3, 4, 5, 6}) {
		t.Errorf("got %v, %v", a, err)
	}
}

func TestDamagedPictures(t *testing.T) {
	for want, data := range map[string][]byte{
		"loop":            tinyTIFF("", 2, 8, 1, 2),
		"header promises": tinyTIFF("", 1<<30, 0, 1, 2),
		"3 x 1 x 2":       tinyTIFF("ImageJ=1.54\nimages=3\n", 2, 0, 1, 2),
		"past the end":    samplePicture(t, "u16.tif")[:1000],
		"png":             samplePicture(t, "u16.png")[:60],
	} {
		if _, err := readPictureBytes(t, data); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input that says %q", err, want)
		}
	}
}

func TestFolderOfFrames(t *testing.T) {
	folder := t.TempDir()
	write := func(name string, values ...float64) {
		if err := Write(filepath.Join(folder, name), &Array{Shape: []int{1, len(values)}, Data: values}); err != nil {
			t.Fatal(err)
		}
	}
	for i, name := range []string{"F1.tif", "f02.TIFF", "f3.tif", "f10.tif", "f10_b.tif"} {
		write(name, float64(i))
	}
	write("windows.csv", 7, 7)
	write("._f1.tif", 7, 7)
	a, err := Read(folder, Options{})
	if err != nil || fmt.Sprint(a.Shape, a.Data) != "[5 1 1] [0 1 2 3 4]" {
		t.Errorf("got %v, %v", a, err)
	}
	write("f4.tif", 7, 7)
	if _, err := Read(folder, Options{}); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "frame 4 (f4.tif) is 1 x 2") {
		t.Errorf("a frame of another size gave %v", err)
	}
}

// tinyTIFF has a description, one directory for a row of two bytes, and then the pixels.
func tinyTIFF(description string, width, next uint32, pixels ...byte) []byte {
	type field struct {
		Tag, Type    uint16
		Count, Value uint32
	}
	const ascii, long, directoryBytes = 2, 4, 2 + 6*12 + 4
	length := uint32(len(description))
	file := bytes.NewBufferString("II*\x00")
	for _, part := range []any{8 + length, []byte(description), uint16(6), []field{
		{256, long, 1, width}, {257, long, 1, 1}, {258, long, 1, 8}, {270, ascii, length, 8}, {273, long, 1, 8 + length + directoryBytes}, {279, long, 1, 2},
	}, next, pixels} {
		must(0, binary.Write(file, binary.LittleEndian, part))
	}
	return file.Bytes()
}

func FuzzPictures(f *testing.F) {
	f.Add(tinyTIFF("ImageJ=1.54\nimages=2\n", 2, 0, 1, 2, 3, 4))
	for _, path := range must(filepath.Glob(filepath.Join("testdata", "pictures", "*.[tpj][inp][fg]"))) {
		f.Add(must(os.ReadFile(path)))
	}
	fuzzReader(f)
}
