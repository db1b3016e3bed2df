package inflate

import (
	"bytes"
	"compress/zlib"
	"io"
	"math"
	"math/rand/v2"
	"testing"
)

func packed(data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, level)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

// varied has literals so uneven that some get long codewords, and repeats at all distances.
func varied(rng *rand.Rand, size int) (data []byte) {
	spread, repeats := math.Exp(6*rng.Float64()), rng.Float64()/4
	for len(data) < size {
		data = append(data, byte(int(spread*rng.ExpFloat64())))
		if distance := int(math.Pow(float64(len(data)), rng.Float64())); rng.Float64() < repeats {
			for range int(math.Pow(400, rng.Float64())) {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

// compare holds the decoder to the standard library's on any input that either takes.
func compare(t *testing.T, d *Decoder, data []byte, room int) bool {
	got, err := d.Zlib(make([]byte, room), data)
	var want []byte
	r, theirs := zlib.NewReader(bytes.NewReader(data))
	if theirs == nil {
		want, theirs = io.ReadAll(io.LimitReader(r, int64(room)+1))
	}
	if theirs == nil && len(want) <= room && (err != nil || !bytes.Equal(got, want)) || len(want) > room && err == nil {
		t.Fatalf("%d bytes and %v, where the standard library gives %d and %v", len(got), err, len(want), theirs)
	}
	return err == nil
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	rng, trials := rand.New(rand.NewPCG(1, 2)), 240
	if testing.Short() {
		trials = 24
	}
	var d Decoder
	for trial := range trials {
		size := int(math.Pow(300_000, rng.Float64())) - 1
		data := packed(varied(rng, size), trial%12-2)
		if !compare(t, &d, data, size) || !compare(t, &d, data, size+1000) || size > 0 && compare(t, &d, data, size-1) {
			t.Fatalf("%d bytes at level %d are refused, or fit into fewer", size, trial%12-2)
		}
		if compare(t, &d, data[:rng.IntN(len(data))], size+1000) {
			t.Fatal("a part of a stream is taken")
		}
		data[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
		compare(t, &d, data, size+1000)
	}
}

func FuzzZlib(f *testing.F) {
	rng := rand.New(rand.NewPCG(1, 2))
	for level := -2; level < 3; level++ {
		f.Add(packed(varied(rng, 30), level))
		f.Add(packed(varied(rng, 3000), level))
	}
	f.Fuzz(func(t *testing.T, data []byte) { compare(t, new(Decoder), data, 5000) })
}
