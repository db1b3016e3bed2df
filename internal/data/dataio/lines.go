package dataio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/anchored/anchored/internal/base/limits"
)

// lineReader reads lines that end in LF, CRLF or CR, and counts them.
type lineReader struct {
	scanner *bufio.Scanner
	text    string
	// number is that of text, counting from 1.
	number int
	// held makes next give the same line again.
	held bool
}

func newLineReader(r io.Reader) *lineReader {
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
	return &lineReader{scanner: scanner}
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

func (l *lineReader) next() bool {
	if l.held {
		l.held = false
		return true
	}
	// After a failed read the scanner still hands out the piece of a line that it has.
	if !l.scanner.Scan() || l.scanner.Err() != nil {
		return false
	}
	l.text = l.scanner.Text()
	l.number++
	return true
}

// err says why next stopped, and is nil at the end of the file.
func (l *lineReader) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %s; save so wide a matrix as .npy", l.number+1, limits.Bytes(limits.LineBytes))
	}
	return l.scanner.Err()
}

// errorf places an error at the current line, unless a failed read is its cause.
func (l *lineReader) errorf(format string, args ...any) error {
	if err := l.err(); err != nil {
		return err
	}
	return fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
}

// appendWords splits at runs of spaces and tabs. A no-break space stays, since
// it separates thousands.
func appendWords(words []string, text string) []string {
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
