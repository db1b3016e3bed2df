package format

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
)

const (
	headBytes = 1024
	// DeflateExpansion is a little more than the most that deflate can shrink data by.
	DeflateExpansion = 1100
	// StandardInput is the path that names it.
	StandardInput = "-"
	// readBytes is the most that is read between two looks at the context.
	readBytes = 8 << 20
)

// Source is an open file or folder, as a Format sees it.
type Source struct {
	// Size counts the file's bytes, which ReadAt gives.
	Size  int64
	Path  string
	IsDir bool
	// Head is the first kilobyte of Stream.
	Head []byte
	// Name is what followed the colon in the spec. A format that lists only what
	// it names clears it.
	Name    string
	Options Options

	data io.ReaderAt
	// unpack is set for a compressed file.
	unpack  func(io.Reader) (io.Reader, error)
	closers []func()
}

func newSource(path string, opt Options) *Source {
	if opt.Context == nil {
		opt.Context = context.Background()
	}
	return &Source{Path: path, Options: opt}
}

// InMemory is a Source of bytes.
func InMemory(data []byte, opt Options) (*Source, error) {
	s := newSource("", opt)
	return s, s.attach(bytes.NewReader(data), int64(len(data)))
}

// OpenSource opens a file, a folder, a pipe or standard input. Its error names the path.
func OpenSource(path string, opt Options) (*Source, error) {
	s := newSource(path, opt)
	if err := s.open(); err != nil {
		s.Close()
		return nil, cmp.Or(s.Options.Context.Err(), fault.Inputf("cannot read %s: %w", s.Path, atomicfile.Cause(err)))
	}
	return s, nil
}

func (s *Source) open() error {
	if s.Path == StandardInput {
		s.Path = "standard input"
		return s.hold(standardInput)
	}
	info, err := os.Stat(s.Path)
	if err != nil {
		return err
	}
	if s.IsDir = info.IsDir(); s.IsDir {
		return nil
	}
	if !info.Mode().IsRegular() {
		return s.hold(func() ([]byte, error) {
			pipe, err := os.Open(s.Path)
			if err != nil {
				return nil, err
			}
			defer pipe.Close()
			return readPipe(pipe)
		})
	}
	file, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	s.AtClose(func() { file.Close() })
	return s.attach(file, info.Size())
}

// hold keeps a pipe in memory, since it can be read only once. Opening or reading
// it may block for ever, so that happens where the context need not wait for it.
func (s *Source) hold(read func() ([]byte, error)) error {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case <-s.Options.Context.Done():
		return s.Options.Context.Err()
	case err := <-done:
		if err != nil {
			return err
		}
	}
	return s.attach(bytes.NewReader(data), int64(len(data)))
}

// standardInput is kept, since several specs may name columns of it.
var standardInput = sync.OnceValues(func() ([]byte, error) { return readPipe(os.Stdin) })

func readPipe(pipe io.Reader) ([]byte, error) {
	// Reading doubles the memory.
	limit := int64(min(limits.Available()/4, limits.PipeBytes))
	return io.ReadAll(&boundedReader{pipe, limit, fmt.Errorf("a pipe may bring at most %s; save the data to a file", limits.Bytes(float64(limit)))})
}

func (s *Source) attach(data io.ReaderAt, size int64) (err error) {
	s.data, s.Size = data, size
	s.Head, err = io.ReadAll(io.LimitReader(s.Stream(), headBytes))
	switch {
	case err != nil || s.IsPacked():
		return err
	case Magic("\x1f\x8b")(s):
		s.unpack = func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case Magic("BZh")(s) && bytes.Index(s.Head, []byte("1AY&SY")) == 4:
		s.unpack = func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	default:
		return nil
	}
	return s.attach(data, size)
}

// ReadAt fails once the context is done, and so ends any reader's work.
func (s *Source) ReadAt(dst []byte, at int64) (filled int, err error) {
	for n := 0; filled < len(dst) && err == nil; filled += n {
		if err := s.Options.Context.Err(); err != nil {
			return filled, err
		}
		n, err = s.data.ReadAt(dst[filled:min(len(dst), filled+readBytes)], at+int64(filled))
	}
	return filled, err
}

// IsPacked reports a file that gzip or bzip2 has compressed.
func (s *Source) IsPacked() bool { return s.unpack != nil }

// Stream reads the file from its start, unpacked.
func (s *Source) Stream() io.Reader {
	raw := io.NewSectionReader(s, 0, s.Size)
	if !s.IsPacked() {
		return raw
	}
	unpacked, err := s.unpack(raw)
	if err != nil {
		return &boundedReader{left: -1, err: err}
	}
	return &boundedReader{s.Watch(unpacked), s.MaxBytes(),
		fmt.Errorf("it unpacks to more than %s, over %d times its size; if that is right, unpack it first",
			limits.Bytes(float64(s.MaxBytes())), limits.Expansion)}
}

// Watch makes a reader fail once the context is done. An unpacker needs it, since
// it can give much for each read of the file.
func (s *Source) Watch(r io.Reader) io.Reader { return watchedReader{s.Options.Context, r} }

type watchedReader struct {
	ctx context.Context
	r   io.Reader
}

func (w watchedReader) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.r.Read(p[:min(len(p), readBytes)])
}

// MaxBytes bounds the length of Stream.
func (s *Source) MaxBytes() int64 {
	if s.IsPacked() {
		return limits.Unpacked(s.Size)
	}
	return s.Size
}

// NeedUnpacked refuses a compressed file of a format that is not read in order.
func (s *Source) NeedUnpacked() error {
	if s.IsPacked() {
		return errors.New("this format cannot be read while it is compressed; unpack it first, with gunzip or bunzip2")
	}
	return nil
}

// AtClose has Close release something that a format has opened.
func (s *Source) AtClose(release func()) { s.closers = append(s.closers, release) }

// Close releases the file.
func (s *Source) Close() {
	for _, release := range s.closers {
		release()
	}
	s.closers = nil
}

// fileError is an error that already names its file.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// Blame makes an error bad input, and puts the file's name before it. After the
// context is done, the file is not to blame.
func (s *Source) Blame(err error) error {
	if _, ok := errors.AsType[fileError](err); ok {
		return err
	}
	if stopped := s.Options.Context.Err(); stopped != nil {
		return fileError{fmt.Errorf("stopped while reading %s: %w", s.Path, stopped)}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w: the file is cut short; copy or save it again", err)
	}
	return fileError{fault.Inputf("%s: %w", s.Path, atomicfile.Cause(err))}
}

// Notef tells the user of something that is left out or assumed.
func (s *Source) Notef(format string, args ...any) {
	if s.Options.Note != nil {
		s.Options.Note(s.Path + ": " + fmt.Sprintf(format, args...))
	}
}

// boundedReader fails with err once r has given more than left bytes.
type boundedReader struct {
	r    io.Reader
	left int64
	err  error
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, b.err
	}
	n, err := b.r.Read(p)
	b.left -= int64(n)
	return n, err
}

// Promised refuses a header that asks for more bytes than follow it.
func Promised(shape []int, need float64, have int64) error {
	if need <= float64(have) {
		return nil
	}
	return fmt.Errorf("the header promises a %s array, which needs %s, and the file holds at most %s of it; it is cut short or damaged",
		array.ShapeText(shape), limits.Bytes(need), limits.Bytes(float64(max(have, 0))))
}
