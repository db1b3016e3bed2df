package optics

import (
	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Spectra turns complex pictures of one size into their centred unitary spectra
// and back. One goroutine may use it at a time, and dst never overlaps the input.
type Spectra struct {
	size   Size
	team   *fft.Team
	buffer []complex128
}

// NewSpectra returns the transforms for pictures of that size.
func NewSpectra(size Size, threads int) *Spectra {
	return newSpectra(size, fft.New(size.Rows, size.Cols), threads)
}

func newSpectra(size Size, plan *fft.Plan, threads int) *Spectra {
	return &Spectra{size, plan.NewTeam(threads), make([]complex128, size.Pixels())}
}

// ToSpectrum sets dst to fftshift(fft2(picture)).
func (s *Spectra) ToSpectrum(dst, picture []float64) {
	copy(s.buffer, kernel.Complexes(picture))
	s.team.Transform(s.buffer, fft.Forward)
	Centre(kernel.Complexes(dst), s.buffer, s.size)
}

// ToPicture sets dst to ifft2(ifftshift(spectrum)).
func (s *Spectra) ToPicture(dst, spectrum []float64) {
	Uncentre(kernel.Complexes(dst), kernel.Complexes(spectrum), s.size)
	s.team.Transform(kernel.Complexes(dst), fft.Inverse)
}

// Centre moves the zero frequency of src from the corner to the middle, as fftshift does.
func Centre[T any](dst, src []T, size Size) {
	roll(dst, src, size, (size.Rows+1)/2, (size.Cols+1)/2)
}

// Uncentre undoes Centre, as ifftshift does.
func Uncentre[T any](dst, src []T, size Size) { roll(dst, src, size, size.Rows/2, size.Cols/2) }

// roll brings pixel (top, left) of src to the corner of dst.
func roll[T any](dst, src []T, size Size, top, left int) {
	for r := range size.Rows {
		to, from := dst[r*size.Cols:][:size.Cols], src[(r+top)%size.Rows*size.Cols:][:size.Cols]
		copy(to[copy(to, from[left:]):], from)
	}
}
