package npy

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// Archive is a zip archive of arrays, or of the parts of a sparse matrix.
var Archive = format.Format{Name: "NumPy archive", Extensions: []string{".npz"}, Match: format.IsZip, Open: openNPZ, WriteAll: writeNPZ}

func openNPZ(src *format.Source) ([]format.Entry, error) {
	archive, err := format.OpenZip(src)
	if err != nil {
		return nil, err
	}
	var l format.Listing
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
		if err := l.Add(e); err != nil {
			return nil, err
		}
	}
	if len(l.Entries) == 0 {
		return nil, errors.New("it is a zip archive with no .npy arrays and no Excel sheets; unpack it, or save the data as .npz, .xlsx or .csv")
	}
	if layout := sparseFormat(members["format"]); layout != "" && members["shape"] != nil && members["data"] != nil {
		e, err := sparseParts(l.Entries).entry(layout)
		return []format.Entry{e}, err
	}
	return l.Entries, nil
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

func npzEntry(member *zip.File, archiveSize int64) (e format.Entry, err error) {
	most := min(member.CompressedSize64, uint64(archiveSize))
	if member.Method != zip.Store {
		most *= format.DeflateExpansion
	}
	load := func() (a *array.Array, err error) {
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
	layout := strings.ReplaceAll(string(raw), "\x00", "")
	if !slices.Contains([]string{"csr", "csc", "coo", "bsr", "dia"}, layout) {
		return ""
	}
	return layout
}

func writeNPZ(w io.Writer, arrays []*array.Array) error {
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
