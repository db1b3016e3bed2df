package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/anchored/anchored/internal/base/limits"
)

// LineReader reads lines that end in LF, CRLF or CR, and counts them.
type LineReader struct {
	scanner *bufio.Scanner
	Text    string
	// Number is that of Text, counting from 1.
	Number int
	// Held makes Next give the same line again.
	Held bool
}

// NewLineReader starts before the first line.
func NewLineReader(r io.Reader) *LineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 1<<16), limits.LineBytes)
	// searched keeps a long line that arrives in small pieces from being searched many times.
	searched := 0
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := searched + lineEnd(data[searched:])
		if len(data) == 0 || end >= len(data)-1 && !atEOF {
			searched = end
			return 0, nil, nil
		}
		searched = 0
		if bytes.HasPrefix(data[end:], []byte("\r\n")) {
			return end + 2, data[:end], nil
		}
		return min(end+1, len(data)), data[:end], nil
	})
	return &LineReader{scanner: scanner}
}

// lineEnd is the position of the first CR or LF, or else len(data). It looks a
// piece at a time, since a file may have only one of the two.
func lineEnd(data []byte) int {
	const step = 256
	for at := 0; at < len(data); at += step {
		piece := data[at:min(at+step, len(data))]
		end := bytes.IndexByte(piece, '\n')
		if end >= 0 {
			piece = piece[:end]
		}
		if cr := bytes.IndexByte(piece, '\r'); cr >= 0 {
			return at + cr
		}
		if end >= 0 {
			return at + end
		}
	}
	return len(data)
}

// Next moves to the next line, and reports whether there is one.
func (l *LineReader) Next() bool {
	if l.Held {
		l.Held = false
		return true
	}
	// After a failed read the scanner still hands out the piece of a line that it has.
	if !l.scanner.Scan() || l.scanner.Err() != nil {
		return false
	}
	l.Text = l.scanner.Text()
	l.Number++
	return true
}

// Err says why Next stopped, and is nil at the end of the file.
func (l *LineReader) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %s; save so wide a matrix as .npy", l.Number+1, limits.Bytes(limits.LineBytes))
	}
	return l.scanner.Err()
}

// Errorf places an error at the current line, unless a failed read is its cause.
func (l *LineReader) Errorf(format string, args ...any) error {
	if err := l.Err(); err != nil {
		return err
	}
	return fmt.Errorf("line %d: %w", l.Number, fmt.Errorf(format, args...))
}

// AppendWords splits at runs of spaces and tabs. A no-break space stays, since
// it separates thousands.
func AppendWords(words []string, text string) []string {
	start := 0
	for i := range len(text) + 1 {
		if i == len(text) || text[i] == ' ' || text[i] == '\t' {
			if i > start {
				words = append(words, text[start:i])
			}
			start = i + 1
		}
	}
	return words
}
