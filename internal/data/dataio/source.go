package dataio

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
)

const (
	headBytes = 1024
	// deflateExpansion is a little more than the most that deflate can shrink data by.
	deflateExpansion = 1100
)

// Source is an open file or folder, as a Format sees it.
type Source struct {
	// ReaderAt and Size give the file's bytes. They are unset for a folder.
	io.ReaderAt
	Size  int64
	Path  string
	IsDir bool
	// Head is the first kilobyte of Stream.
	Head []byte

	options Options
	// unpack is set for a compressed file.
	unpack func(io.Reader) (io.Reader, error)
	file   *os.File
}

func openSource(path string, opt Options) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	src := &Source{Path: path, options: opt, file: file}
	if err := src.attach(); err != nil {
		src.close()
		return nil, err
	}
	return src, nil
}

func (s *Source) attach() error {
	info, err := s.file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		s.IsDir = true
		return nil
	case info.Mode().IsRegular():
		s.ReaderAt, s.Size = s.file, info.Size()
		return s.readHead()
	}
	// A pipe can be read only once, so it is kept in memory, which reading doubles.
	limit := int64(min(limits.Available()/4, limits.PipeBytes))
	data, err := io.ReadAll(&boundedReader{s.file, limit,
		fmt.Errorf("a pipe may bring at most %s; save the data to a file", limits.Bytes(float64(limit)))})
	if err != nil {
		return err
	}
	s.ReaderAt, s.Size = bytes.NewReader(data), int64(len(data))
	return s.readHead()
}

func (s *Source) readHead() (err error) {
	s.Head, err = io.ReadAll(io.LimitReader(s.Stream(), headBytes))
	switch {
	case err != nil || s.unpack != nil:
		return err
	case magic("\x1f\x8b")(s):
		s.unpack = func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case magic("BZh")(s) && bytes.Index(s.Head, []byte("1AY&SY")) == 4:
		s.unpack = func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	default:
		return nil
	}
	return s.readHead()
}

// Stream reads the file from its start, unpacked if it is compressed by gzip or bzip2.
func (s *Source) Stream() io.Reader {
	raw := io.NewSectionReader(s, 0, s.Size)
	if s.unpack == nil {
		return raw
	}
	unpacked, err := s.unpack(raw)
	if err != nil {
		return &boundedReader{left: -1, err: err}
	}
	return &boundedReader{unpacked, s.maxBytes(),
		fmt.Errorf("it unpacks to more than %s, over %d times its size; if that is right, unpack it first",
			limits.Bytes(float64(s.maxBytes())), limits.Expansion)}
}

// maxBytes bounds the length of Stream.
func (s *Source) maxBytes() int64 {
	if s.unpack != nil {
		return limits.Unpacked(s.Size)
	}
	return s.Size
}

// needUnpacked refuses a compressed file of a format that is not read in order.
func (s *Source) needUnpacked() error {
	if s.unpack != nil {
		return errors.New("this format cannot be read while it is compressed; unpack it first, with gunzip or bunzip2")
	}
	return nil
}

func (s *Source) close() {
	if s.file != nil {
		s.file.Close()
	}
}

// fileError is an error that already names its file.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// blame makes an error bad input, and puts the file's name before it.
func (s *Source) blame(err error) error {
	if _, ok := errors.AsType[fileError](err); ok {
		return err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w: the file is cut short; copy or save it again", err)
	}
	return fileError{fault.Inputf("%s: %w", s.Path, atomicfile.Cause(err))}
}

func (s *Source) notef(format string, args ...any) {
	if s.options.Note != nil {
		s.options.Note(s.Path + ": " + fmt.Sprintf(format, args...))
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

// promised refuses a header that asks for more bytes than follow it.
func promised(shape []int, need float64, have int64) error {
	if need <= float64(have) {
		return nil
	}
	return fmt.Errorf("the header promises a %s array, which needs %s, and the file holds at most %s of it; it is cut short or damaged",
		ShapeText(shape), limits.Bytes(need), limits.Bytes(float64(max(have, 0))))
}
