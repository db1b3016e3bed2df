// Package hdf5 reads HDF5 files, as the HDF5 File Format Specification,
// version 3, describes them. It trusts nothing in a file: every address, length
// and count is checked, and every walk is bounded by the size of the file.
//
// A File and what comes from it serve one goroutine at a time. Reading a dataset
// uses several cores by itself.
package hdf5

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/anchored/anchored/internal/base/limits"
)

const signature = "\x89HDF\r\n\x1a\n"

// Options may be left zero.
type Options struct {
	// Context ends a read early.
	Context context.Context
	// Threads bounds the cores that decode chunks. Zero means all.
	Threads int
	// Opened is told of each further file that a link or a dataset leads to.
	Opened func(path string)
	// Note is told of values that were never written, and so are the fill value.
	Note func(text string)

	// ignoreChecksums lets tests damage the structures that checksums guard.
	ignoreChecksums bool
}

// File is an open HDF5 file.
type File struct {
	*family
	path string
	r    io.ReaderAt
	// base is where the superblock starts, and size counts the bytes from there on.
	base, size             uint64
	offsetSize, lengthSize int
	root, extension        uint64
	objects                map[uint64]*Object
	collections            map[uint64]map[uint64][]byte
	heaps                  map[uint64]*fractalHeap
	// metadata counts the bytes in objects, collections and heaps.
	metadata uint64
}

// family is a file and all those that it leads to.
type family struct {
	Options
	first  *File
	files  map[string]*File
	opened map[string]*os.File
	// virtualDepth counts the virtual datasets whose sources are being sought.
	virtualDepth int
}

// Find returns the position of the signature, which a block of the user's may
// precede: of 512 bytes, or twice or four times that, and so on.
func Find(r io.ReaderAt, size int64) (at int64, found bool) {
	var start [len(signature)]byte
	for ; at < size; at = max(512, 2*at) {
		if n, _ := r.ReadAt(start[:], at); string(start[:n]) == signature {
			return at, true
		}
	}
	return 0, false
}

// Open opens a file by its name.
func Open(path string, opt Options) (*File, error) {
	fam := newFamily(opt)
	f, err := fam.open(path)
	if err != nil {
		fam.close()
		return nil, err
	}
	return f, nil
}

// NewFile reads a file that is already open. Files that it refers to are sought beside path.
func NewFile(r io.ReaderAt, size int64, path string, opt Options) (*File, error) {
	return newFamily(opt).add(r, size, path)
}

// Close closes every file that was opened by name.
func (f *File) Close() { f.close() }

// Root returns the group at the top.
func (f *File) Root() (*Object, error) { return f.object(f.root) }

// Get is Object.Get from the root.
func (f *File) Get(path string) (*Object, error) {
	root, err := f.Root()
	if err != nil {
		return nil, err
	}
	return root.Get(path)
}

// Dataset returns the dataset at a path.
func (f *File) Dataset(path string) (*Dataset, error) {
	o, err := f.Get(path)
	if err != nil {
		return nil, err
	}
	return o.Dataset()
}

func newFamily(opt Options) *family {
	if opt.Context == nil {
		opt.Context = context.Background()
	}
	return &family{Options: opt, files: map[string]*File{}, opened: map[string]*os.File{}}
}

func (fam *family) close() {
	for _, file := range fam.opened {
		file.Close()
	}
}

// canonical gives the names of one file the same spelling, so that a loop through files is seen as one.
func canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return path
}

// openRaw opens an ordinary file. A pipe or a device that a file names could block for ever.
func (fam *family) openRaw(path string) (*io.SectionReader, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not an ordinary file", path)
	}
	key := canonical(path)
	if fam.opened[key] == nil {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		fam.opened[key] = file
		if fam.Opened != nil {
			fam.Opened(path)
		}
	}
	return io.NewSectionReader(fam.opened[key], 0, info.Size()), nil
}

func (fam *family) open(path string) (*File, error) {
	if f := fam.files[canonical(path)]; f != nil {
		return f, nil
	}
	r, err := fam.openRaw(path)
	if err != nil {
		return nil, err
	}
	return fam.add(r, r.Size(), path)
}

func (fam *family) add(r io.ReaderAt, size int64, path string) (*File, error) {
	base, found := Find(r, size)
	if !found {
		return nil, errors.New("it is not an HDF5 file")
	}
	f := &File{family: fam, path: path, r: r, base: uint64(base), size: uint64(size - base),
		objects: map[uint64]*Object{}, collections: map[uint64]map[uint64][]byte{}, heaps: map[uint64]*fractalHeap{}}
	if err := f.readSuperblock(); err != nil {
		return nil, err
	}
	fam.files[canonical(path)] = f
	if fam.first == nil {
		fam.first = f
	}
	return f, nil
}

// missingFileError is a file that another refers to, and that is not there.
type missingFileError struct{ name, folder string }

func (e missingFileError) Error() string {
	return fmt.Sprintf("it refers to the file %s, which is missing; put that in the folder %s", e.name, e.folder)
}

// locate finds a file that this one names: at an absolute name, or else beside
// this file, where it is after both have been copied from the instrument.
func (f *File) locate(name string) (string, error) {
	folder := filepath.Dir(f.path)
	places := []string{filepath.Join(folder, name), filepath.Join(filepath.Dir(canonical(f.path)), name), name}
	if filepath.IsAbs(name) {
		places = []string{name}
	}
	for _, place := range append(places, filepath.Join(folder, filepath.Base(name))) {
		if _, err := os.Stat(place); !errors.Is(err, fs.ErrNotExist) {
			return place, nil
		}
	}
	return "", missingFileError{name, filepath.Dir(canonical(f.path))}
}

// neighbour opens an HDF5 file that this one names.
func (f *File) neighbour(name string) (*File, error) {
	if name == "." {
		return f, nil
	}
	path, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	other, err := f.open(path)
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", path, err)
	}
	return other, nil
}

// blame names the file in an error, unless it is the one that the caller opened.
func (f *File) blame(err error) error {
	if err == nil || f == f.first {
		return err
	}
	return fmt.Errorf("in %s: %w", f.path, err)
}

func (f *File) readSuperblock() error {
	const longest, swmrWriting = 256, 4
	b := f.fieldsUpTo(0, longest, "superblock")
	b.skip(len(signature))
	version := b.byte()
	if version > 3 {
		return fmt.Errorf("its superblock has version %d, and versions 0 to 3 are known; rewrite it with h5repack", version)
	}
	if version < 2 {
		b.skip(4)
	}
	f.offsetSize, f.lengthSize = b.byte(), b.byte()
	if b.err == nil && (f.offsetSize < 2 || f.offsetSize > 8 || f.lengthSize < 2 || f.lengthSize > 8) {
		return damaged("its superblock gives addresses %d bytes", f.offsetSize)
	}
	flags := b.byte()
	if version < 2 {
		b.skip(8 + 4*version)
	}
	base, extension, end := b.address(), b.address(), b.address()
	f.extension = undefined
	if version < 2 {
		b.skip(2 * f.offsetSize)
		f.root = b.address()
	} else {
		f.extension, f.root = extension, b.address()
		b.checksum()
	}
	// A file that is still being written has no final length yet.
	if b.err == nil && end > base && end-base > f.size && flags&swmrWriting == 0 {
		return fmt.Errorf("the file is cut short: it has %s of %s; copy or save it again",
			limits.Bytes(float64(f.size)), limits.Bytes(float64(end-base)))
	}
	return b.err
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}

// holds refuses a stretch that does not lie within the file.
func (f *File) holds(address, length uint64, what string) error {
	if address > f.size || length > f.size-address {
		return fmt.Errorf("the file is cut short or damaged: its %s lies beyond its end; copy or save it again", what)
	}
	return nil
}

func (f *File) readAt(dst []byte, address uint64) error {
	if n, err := f.r.ReadAt(dst, int64(f.base+address)); n < len(dst) {
		return err
	}
	return nil
}

// keep accounts for metadata that stays in memory. No two sound structures
// share bytes, so together they cannot be longer than the file.
func (f *File) keep(length uint64) error {
	if f.metadata += length; f.metadata > f.size {
		return damaged("its structures overlap")
	}
	return nil
}
