package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
)

// A file is the magic, the version, a run of fields and a CRC-32 of the fields.
// Each field is a 64-bit length and that many bytes: the fingerprint, then each
// key and its state. Integers are little-endian.
const (
	magic   = "anchored checkpoint\n"
	version = 1
)

var (
	errEmpty   = errors.New("the file is empty")
	errDamaged = errors.New("the checkpoint is damaged; delete it to start again")
)

type contents struct {
	fingerprint string
	states      map[string][]byte
}

func (c contents) encode(w io.Writer) error {
	if _, err := w.Write(binary.LittleEndian.AppendUint32([]byte(magic), version)); err != nil {
		return err
	}
	fields := [][]byte{[]byte(c.fingerprint)}
	for _, key := range slices.Sorted(maps.Keys(c.states)) {
		fields = append(fields, []byte(key), c.states[key])
	}
	sum := crc32.NewIEEE()
	body := io.MultiWriter(w, sum)
	for _, field := range fields {
		if err := binary.Write(body, binary.LittleEndian, uint64(len(field))); err != nil {
			return err
		}
		if _, err := body.Write(field); err != nil {
			return err
		}
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

func decode(r io.Reader) (contents, error) {
	if err := checkHead(r); err != nil {
		return contents{}, err
	}
	data, err := io.ReadAll(r)
	if err != nil {
		return contents{}, err
	}
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return contents{}, errDamaged
	}
	return decodeFields(data[:end])
}

func checkHead(r io.Reader) error {
	head := make([]byte, len(magic)+4)
	_, err := io.ReadFull(r, head)
	switch {
	case errors.Is(err, io.EOF):
		return errEmpty
	case !bytes.HasPrefix(head, []byte(magic)):
		return errors.New("it is not a checkpoint; name another file")
	case err != nil:
		return errDamaged
	}
	if saved := binary.LittleEndian.Uint32(head[len(magic):]); saved != version {
		return fmt.Errorf("the checkpoint has format version %d, and this release reads version %d; use the release that wrote it, or delete it", saved, version)
	}
	return nil
}

func decodeFields(data []byte) (contents, error) {
	var fields [][]byte
	for len(data) > 0 {
		if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)-8) {
			return contents{}, errDamaged
		}
		end := 8 + binary.LittleEndian.Uint64(data)
		fields, data = append(fields, data[8:end]), data[end:]
	}
	if len(fields)%2 == 0 {
		return contents{}, errDamaged
	}
	c := contents{string(fields[0]), map[string][]byte{}}
	for pair := range slices.Chunk(fields[1:], 2) {
		c.states[string(pair[0])] = pair[1]
	}
	return c, nil
}
