package checkpoint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"testing"
)

// FuzzDecode mends the checksum, so that damage reaches the fields.
func FuzzDecode(f *testing.F) {
	var file bytes.Buffer
	if err := (contents{"print", map[string][]byte{"a": {1, 2}, "b": {}}}).encode(&file); err != nil {
		f.Fatal(err)
	}
	const head = len(magic) + 4
	f.Add(file.Bytes()[:head], file.Bytes()[head:file.Len()-crc32.Size])
	f.Fuzz(func(t *testing.T, head, fields []byte) {
		data := bytes.Join([][]byte{head, fields, binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(fields))}, nil)
		first, err := decode(bytes.NewReader(data))
		if err != nil {
			return
		}
		var again bytes.Buffer
		if err := first.encode(&again); err != nil {
			t.Fatal(err)
		}
		if second, err := decode(&again); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%v was written and read back as %v, %v", first, second, err)
		}
	})
}
