package dataio

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
)

var isZip = magic("PK\x03\x04", "PK\x05\x06")

func init() {
	Register(Format{Name: "NumPy archive", Extensions: []string{".npz"}, Open: openNPZ, WriteAll: writeNPZ,
		Match: func(src *Source) bool { return isZip(src) && !isWorkbook(src) }})
}

func openZip(src *Source) (*zip.Reader, error) {
	if err := src.needUnpacked(); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(src, src.Size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, errors.New("the archive is cut short or damaged; copy or save it again")
	}
	return archive, err
}

func openNPZ(src *Source) ([]Entry, error) {
	archive, err := openZip(src)
	if err != nil {
		return nil, err
	}
	var l listing
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		name, ok := strings.CutSuffix(member.Name, ".npy")
		if !ok || strings.HasPrefix(name, "__MACOSX/") {
			continue
		}
		e, err := npzEntry(member, src.Size)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		e.Name, members[name] = name, member
		if err := l.add(e); err != nil {
			return nil, err
		}
	}
	if len(l.entries) == 0 {
		return nil, errors.New("it is a zip archive with no .npy arrays and no Excel sheets; unpack it, or save the data as .npz, .xlsx or .csv")
	}
	if format := sparseFormat(members["format"]); format != "" && members["shape"] != nil && members["data"] != nil {
		e, err := sparseParts(l.entries).entry(format)
		return []Entry{e}, err
	}
	return l.entries, nil
}

// readMember hands a member's header and values to read.
func readMember(member *zip.File, read func(h npyHeader, values io.Reader) error) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	h, err := readNPYHeader(r)
	if err != nil {
		return err
	}
	return read(h, r)
}

func npzEntry(member *zip.File, archiveSize int64) (e Entry, err error) {
	most := min(member.CompressedSize64, uint64(archiveSize))
	if member.Method != zip.Store {
		most *= deflateExpansion
	}
	load := func() (a *Array, err error) {
		err = readMember(member, func(h npyHeader, r io.Reader) error {
			if a, err = h.read(r); err != nil {
				return err
			}
			// The checksum is compared at the end of the member.
			_, err = io.Copy(io.Discard, io.LimitReader(r, limits.HeaderBytes))
			return err
		})
		return a, err
	}
	err = readMember(member, func(h npyHeader, _ io.Reader) error {
		e, err = h.entry(int64(min(most, member.UncompressedSize64)), load)
		return err
	})
	return e, err
}

// sparseFormat returns the name by which scipy.sparse.save_npz marks a matrix, or "".
func sparseFormat(member *zip.File) string {
	var raw []byte
	if member == nil || readMember(member, func(_ npyHeader, r io.Reader) (err error) {
		raw, err = io.ReadAll(io.LimitReader(r, 16))
		return err
	}) != nil {
		return ""
	}
	// As a Unicode string it has four bytes to a letter.
	format := strings.ReplaceAll(string(raw), "\x00", "")
	if !slices.Contains([]string{"csr", "csc", "coo", "bsr", "dia"}, format) {
		return ""
	}
	return format
}

func writeNPZ(w io.Writer, arrays []*Array) error {
	archive := zip.NewWriter(w)
	for _, a := range arrays {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: cmp.Or(a.Name, "x") + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := writeNPY(member, a); err != nil {
			return err
		}
	}
	return archive.Close()
}
