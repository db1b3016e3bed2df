package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
)

// blockBytes is how much text is read at a time.
const blockBytes = 128 << 10

// LineReader reads lines that end in LF, CRLF or CR, and counts them.
type LineReader struct {
	// Text shares its memory with the lines around it, so a part that is kept should be cloned.
	Text string
	// Number is that of Text, counting from 1.
	Number int
	// Held makes Next give the same line again.
	Held bool

	scanner *bufio.Scanner
	// block is the whole lines that follow Text, and lineFeed is where its first LF lies, or its length.
	block    string
	lineFeed int
}

// NewLineReader starts before the first line.
func NewLineReader(r io.Reader) *LineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, blockBytes), limits.LineBytes)
	// searched keeps a long line that arrives in small pieces from being searched many times.
	searched := 0
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		if !atEOF {
			// A last CR may have its LF still to come.
			settled := bytes.TrimSuffix(data[searched:], []byte("\r"))
			if end = searched + bytes.LastIndexAny(settled, "\r\n") + 1; end == searched {
				searched, end = searched+len(settled), 0
			}
		}
		if end == 0 {
			return 0, nil, nil
		}
		searched = 0
		return end, data[:end], nil
	})
	return &LineReader{scanner: scanner}
}

// Next moves to the next line, and reports whether there is one.
func (l *LineReader) Next() bool {
	if l.Held {
		l.Held = false
		return true
	}
	if l.block == "" {
		// After a failed read the scanner still hands out the piece of a line that it has.
		if !l.scanner.Scan() || l.scanner.Err() != nil {
			return false
		}
		l.block, l.lineFeed = l.scanner.Text(), -1
	}
	if l.lineFeed < 0 {
		l.lineFeed = indexOrEnd(l.block, '\n')
	}
	end := indexOrEnd(l.block[:l.lineFeed], '\r')
	next := end + 1
	if next == l.lineFeed {
		next++
	}
	l.Text, l.block, l.lineFeed = l.block[:end], l.block[min(next, len(l.block)):], l.lineFeed-next
	l.Number++
	return true
}

func indexOrEnd(text string, b byte) int {
	if at := strings.IndexByte(text, b); at >= 0 {
		return at
	}
	return len(text)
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
