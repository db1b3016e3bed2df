package tiff

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
	"github.com/anchored/anchored/internal/num/parallel"
)

// stack is the pages that are frames, and what their writer says of their values.
type stack struct {
	pages []tiffPage
	// A stored number v stands for offset + gain * v.
	offset, gain float64
}

// stack lists the frames in the file, without thumbnails and masks.
func (f *tiffFile) stack() (*stack, error) {
	var pages []tiffPage
	var first tiffDirectory
	for at, number := f.number(f.word, f.word), 1; at != 0 && f.err == nil; number++ {
		var d tiffDirectory
		if d, at = f.directory(at); !f.isFrame(d) {
			continue
		}
		page, err := f.page(d, number)
		switch {
		case err != nil:
			return nil, fmt.Errorf("page %d: %w", number, err)
		case len(pages) == 0:
			first = d
		case len(pages) == limits.Entries:
			return nil, fmt.Errorf("it has more than %d pages; split it", limits.Entries)
		}
		pages = append(pages, page)
	}
	description := string(f.bytes(first[tagDescription].at, min(first[tagDescription].count, limits.HeaderBytes)))
	switch {
	case f.err != nil:
		return nil, f.err
	case len(pages) == 0:
		return nil, errors.New("it holds no picture")
	}
	s := &stack{pages: pages, gain: 1}
	s.calibrate(f.src, description)
	if len(pages) == 1 {
		return s, s.addUnlisted(promisedPages(first, description, pages[0]), f.src.Size)
	}
	return s, s.keepCommonest(f.src)
}

func (f *tiffFile) isFrame(d tiffDirectory) bool {
	const reduced, mask, oldReduced = 1, 4, 2
	return f.value(d, tagSubfileType, 0)&(reduced|mask) == 0 && f.value(d, tagOldSubfileType, 0) != oldReduced &&
		f.value(d, tagPhotometric, photometricGrey) != photometricMask
}

// keepCommonest leaves out pages of another type, such as an 8-bit preview among a
// camera's frames. Of two types that are as common, the frames have the more bits.
func (s *stack) keepCommonest(src *format.Source) error {
	counts, usual := map[sampleType]int{}, s.pages[0].sampleType
	for _, p := range s.pages {
		if counts[p.sampleType]++; cmp.Or(counts[p.sampleType]-counts[usual], p.bits-usual.bits) > 0 {
			usual = p.sampleType
		}
	}
	var others []string
	s.pages = slices.DeleteFunc(s.pages, func(p tiffPage) bool {
		if p.sampleType != usual {
			others = append(others, fmt.Sprintf("page %d (%s)", p.number, p.typeName()))
		}
		return p.sampleType != usual
	})
	first := s.pages[0]
	if others != nil {
		src.Notef("its frames are %s, so this is left out: %s", first.typeName(), array.ShortList(others))
	}
	for _, p := range s.pages {
		if !slices.Equal(p.shape(), first.shape()) {
			return format.ErrUnequalFrames(fmt.Sprint("page ", p.number), p.shape(), fmt.Sprint("page ", first.number), first.shape())
		}
	}
	return nil
}

// imageJ returns a number from the lines of key=value that ImageJ writes as the description.
func imageJ(description, key string) (float64, bool) {
	_, rest, found := strings.Cut(description, "\n"+key+"=")
	text, _, _ := strings.Cut(rest, "\n")
	v, ok := number.ParseFloat(strings.TrimRight(text, "\x00"))
	return v, ok && found && strings.HasPrefix(description, "ImageJ=")
}

// calibrate applies ImageJ's straight line, by which it stores signed numbers as unsigned ones.
func (s *stack) calibrate(src *format.Source, description string) {
	const straightLine, signedOffset = 0, -32768
	function, calibrated := imageJ(description, "cf")
	offset, hasOffset := imageJ(description, "c0")
	gain, hasGain := imageJ(description, "c1")
	switch {
	case !calibrated || s.pages[0].dtype.Kind != 'u':
	case function != straightLine || !hasOffset || !hasGain:
		src.Notef("ImageJ's calibration is no straight line, and is not applied")
	default:
		if s.offset, s.gain = offset, gain; offset != signedOffset || gain != 1 {
			src.Notef("ImageJ's calibration is applied: %g + %g times the stored value", offset, gain)
		}
	}
}

// promisedPages finds the length of a stack that MetaMorph, ImageJ or tifffile lists under one directory.
func promisedPages(d tiffDirectory, description string, first tiffPage) float64 {
	if planes := d[tagMetaMorphPlanes].count; planes > 0 {
		return float64(planes)
	}
	if images, ok := imageJ(description, "images"); ok {
		return images
	}
	var shaped struct {
		Shape     []int
		Truncated bool
	}
	if json.Unmarshal([]byte(strings.TrimRight(description, "\x00")), &shaped) == nil && shaped.Truncated {
		return array.Count(shaped.Shape) / array.Count([]int{first.planes, first.depth, first.height, first.width, first.samples})
	}
	return 1
}

// addUnlisted adds the pages like the first whose values come straight after its own.
func (s *stack) addUnlisted(total float64, fileSize int64) error {
	if !(total > 1) {
		return nil
	}
	p := s.pages[0]
	if p.compression != uncompressed || total > limits.Entries {
		return fmt.Errorf("it promises %.0f pages and lists one; save it again", total)
	}
	if err := format.Promised(slices.Insert(p.shape(), 0, int(total)), total*p.storedBytes(), fileSize-p.offsets[0]); err != nil {
		return err
	}
	for range int(total) - 1 {
		p.number++
		p.shift += int64(p.storedBytes())
		s.pages = append(s.pages, p)
	}
	return nil
}

func (s *stack) shape() []int {
	if len(s.pages) == 1 {
		return s.pages[0].shape()
	}
	return slices.Insert(s.pages[0].shape(), 0, len(s.pages))
}

func (s *stack) load(src *format.Source) (*array.Array, error) {
	threads := min(len(s.pages), parallel.Threads(src.Options.Threads))
	least, widest := 0.0, 0.0
	for _, p := range s.pages {
		least += p.storedBytes() / compressions[p.compression].expansion
		widest = max(widest, array.Count([]int{p.blockWidth, p.samples, p.parts()}))
	}
	if err := format.Promised(s.shape(), least, src.Size); err != nil {
		return nil, err
	}
	if err := limits.Memory(24*widest*float64(threads), "a row of %.0f samples", widest); err != nil {
		return nil, err
	}
	a, err := array.NewDense(s.shape(), s.pages[0].isComplex, false)
	if err != nil {
		return nil, err
	}
	size, errs := len(a.Data)/len(s.pages), make([]error, len(s.pages))
	parallel.For(threads, len(s.pages), func(i int) {
		values := a.Data[i*size:][:size]
		if err := s.pages[i].read(values, src); err != nil {
			errs[i] = fmt.Errorf("page %d: %w", s.pages[i].number, err)
		} else if s.offset != 0 || s.gain != 1 {
			for k, v := range values {
				values[k] = s.offset + s.gain*v
			}
		}
	})
	if s.pages[0].colour {
		src.Notef(format.ColourNote)
	}
	return a, cmp.Or(errs...)
}
