package format

import (
	"archive/zip"
	"errors"
)

// IsZip matches a zip archive.
func IsZip(src *Source) bool { return Magic("PK\x03\x04", "PK\x05\x06")(src) }

// OpenZip lists an archive.
func OpenZip(src *Source) (*zip.Reader, error) {
	if err := src.NeedUnpacked(); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(src, src.Size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, errors.New("the archive is cut short or damaged; copy or save it again")
	}
	return archive, err
}
