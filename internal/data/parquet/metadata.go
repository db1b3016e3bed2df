package parquet

import (
	"cmp"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/anchored/anchored/internal/base/limits"
)

// The structures below are those of parquet.thrift, with only the fields that bear on the values.

type fileMetadata struct {
	Schema    []schemaElement `thrift:"2,required"`
	RowGroups []rowGroup      `thrift:"4,required"`
}

type schemaElement struct {
	Type          *int32      `thrift:"1,optional"`
	TypeLength    int32       `thrift:"2,optional"`
	Repetition    int32       `thrift:"3,optional"`
	Name          string      `thrift:"4,required"`
	Children      int32       `thrift:"5,optional"`
	ConvertedType *int32      `thrift:"6,optional"`
	Scale         int32       `thrift:"7,optional"`
	Logical       logicalType `thrift:"10,optional"`
}

// logicalType has the types that no converted type stands for.
type logicalType struct {
	Time      *timeType `thrift:"7,optional"`
	Timestamp *timeType `thrift:"8,optional"`
	Float16   *struct{} `thrift:"15,optional"`
}

type timeType struct {
	Unit struct {
		Milli *struct{} `thrift:"1,optional"`
		Micro *struct{} `thrift:"2,optional"`
		Nano  *struct{} `thrift:"3,optional"`
	} `thrift:"2,required"`
}

type rowGroup struct {
	Columns []struct {
		Chunk *chunkMetadata `thrift:"3,optional"`
	} `thrift:"1,required"`
	Rows int64 `thrift:"3,required"`
}

type chunkMetadata struct {
	Codec            int32 `thrift:"4,required"`
	Size             int64 `thrift:"7,required"`
	DataOffset       int64 `thrift:"9,required"`
	DictionaryOffset int64 `thrift:"11,optional"`
}

type pageHeader struct {
	UnpackedSize int32  `thrift:"2,required"`
	Size         int32  `thrift:"3,required"`
	CRC          *int32 `thrift:"4,optional"`
	Data         *struct {
		Values        int32 `thrift:"1,required"`
		Encoding      int32 `thrift:"2,required"`
		LevelEncoding int32 `thrift:"3,required"`
	} `thrift:"5,optional"`
	Dictionary *struct {
		Values int32 `thrift:"1,required"`
	} `thrift:"7,optional"`
	DataV2 *struct {
		Values         int32 `thrift:"1,required"`
		Encoding       int32 `thrift:"4,required"`
		LevelBytes     int32 `thrift:"5,required"`
		RepetitionSize int32 `thrift:"6,required"`
		IsCompressed   *bool `thrift:"7,optional"`
	} `thrift:"8,optional"`
}

// The physical types.
const (
	typeBoolean = iota
	typeInt32
	typeInt64
	typeInt96
	typeFloat
	typeDouble
	typeBytes
	typeFixedBytes
)

// The converted types that change what a value means.
const (
	convertedDecimal         = 5
	convertedDate            = 6
	convertedTimeMillis      = 7
	convertedTimeMicros      = 8
	convertedTimestampMillis = 9
	convertedTimestampMicros = 10
	convertedUint32          = 13
	convertedUint64          = 14
)

var errDamaged = errors.New("the Parquet file is damaged; save it again")

// unmarshal decodes the structure that data starts with, and returns what follows it.
func unmarshal(data []byte, into any) ([]byte, error) {
	r := &boundedThrift{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	if thrift.NewDecoder(r).Decode(into) != nil {
		return nil, errDamaged
	}
	return data[r.BytesRead():], nil
}

// boundedThrift keeps the decoder, which believes what it reads, from allocating
// or nesting beyond what the data can hold.
type boundedThrift struct {
	thriftReader
	size, depth int
}

func (b *boundedThrift) ReadList() (thrift.List, error) {
	// No element in memory is much larger than this.
	const elementBytes = 100
	list, err := b.thriftReader.ReadList()
	if err == nil && (list.Size < 0 || int(list.Size) > b.size-b.BytesRead() || list.Type == thrift.LIST) {
		return list, errDamaged
	}
	if list.Type == thrift.STRUCT {
		b.depth += int(list.Size)
	}
	return list, cmp.Or(err, limits.Memory(elementBytes*float64(list.Size), "its list of columns"))
}

// Discard is how the decoder skips text.
func (b *boundedThrift) Discard(n int) (int, error) {
	return b.thriftReader.(interface{ Discard(int) (int, error) }).Discard(n)
}

// ReadField counts the structures that are begun or announced, and not yet ended.
func (b *boundedThrift) ReadField() (thrift.Field, error) {
	field, err := b.thriftReader.ReadField()
	switch field.Type {
	case thrift.STRUCT:
		b.depth++
	case thrift.STOP:
		b.depth--
	case thrift.MAP, thrift.SET:
		return field, errDamaged
	}
	if b.depth > mostOpen {
		return field, errDamaged
	}
	return field, err
}

// mostOpen allows for the longest sound lists, and keeps the decoder's stack small.
const mostOpen = 200_000

// thriftReader can be embedded, which a type that is named as one of its own methods cannot.
type thriftReader = thrift.Reader
