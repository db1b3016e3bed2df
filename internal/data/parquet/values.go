package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/anchored/anchored/internal/data/number"
)

// values are those of a page or a dictionary. One of the two fields is set.
type values struct {
	numbers []float64
	texts   []string
}

func (l *leaf) is(converted ...int32) bool {
	return l.ConvertedType != nil && slices.Contains(converted, *l.ConvertedType)
}

// fromFixed converts values of one size. Dates and times become text, as they are in a CSV file.
func (l *leaf) fromFixed(plain []byte) (v values, err error) {
	stored := number.Type{Kind: 'i', Size: l.width()}
	switch {
	case *l.Type == typeBoolean:
		stored.Kind = 'b'
	case *l.Type == typeFloat || *l.Type == typeDouble || l.Logical.Float16 != nil && stored.Size == 2:
		stored.Kind = 'f'
	case *l.Type == typeFixedBytes:
		return l.fromItems(slices.Collect(slices.Chunk(plain, stored.Size))), nil
	case l.is(convertedUint32, convertedUint64):
		stored.Kind = 'u'
	case *l.Type == typeInt96 || l.is(convertedDate) || l.ticksASecond() > 0:
		for item := range slices.Chunk(plain, stored.Size) {
			v.texts = append(v.texts, l.timeText(item))
		}
		return v, nil
	}
	v.numbers = make([]float64, len(plain)/stored.Size)
	err = number.Decode(v.numbers, plain, stored)
	if l.is(convertedDecimal) {
		for i, unscaled := range v.numbers {
			v.numbers[i] = unscaled / math.Pow10(int(l.Scale))
		}
	}
	return v, err
}

func (l *leaf) fromItems(items [][]byte) (v values) {
	for _, item := range items {
		switch {
		case l.is(convertedDecimal):
			v.numbers = append(v.numbers, decimal(item, int(l.Scale)))
		case utf8.Valid(item):
			v.texts = append(v.texts, string(item))
		default:
			v.texts = append(v.texts, fmt.Sprintf("0x%x", item))
		}
	}
	return v
}

// decimal converts a big-endian integer in two's complement, with its point moved by scale.
func decimal(item []byte, scale int) float64 {
	const longest = 64
	if len(item) > longest {
		return math.NaN()
	}
	unscaled := new(big.Int).SetBytes(item)
	if len(item) > 0 && item[0] >= 0x80 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(item))))
	}
	v, _ := number.ParseFloat(unscaled.String() + "e" + strconv.Itoa(-scale))
	return v
}

// ticksASecond is 0 for a column that holds no times.
func (l *leaf) ticksASecond() int64 {
	var logical timeType
	if given := cmp.Or(l.Logical.Timestamp, l.Logical.Time); given != nil {
		logical = *given
	}
	switch {
	case logical.Unit.Nano != nil:
		return 1e9
	case logical.Unit.Micro != nil || l.is(convertedTimeMicros, convertedTimestampMicros):
		return 1e6
	case logical.Unit.Milli != nil || l.is(convertedTimeMillis, convertedTimestampMillis):
		return 1e3
	}
	return 0
}

func (l *leaf) timeText(item []byte) string {
	const secondsADay, julianEpoch, fraction = 86400, 2440588, ".999999999"
	ticks := int64(int32(binary.LittleEndian.Uint32(item)))
	if len(item) > 4 {
		ticks = int64(binary.LittleEndian.Uint64(item))
	}
	var moment time.Time
	switch rate := l.ticksASecond(); {
	case *l.Type == typeInt96:
		moment = time.Unix((int64(binary.LittleEndian.Uint32(item[8:]))-julianEpoch)*secondsADay, ticks)
	case rate == 0:
		moment = time.Unix(ticks*secondsADay, 0)
	default:
		moment = time.Unix(ticks/rate, ticks%rate*(1e9/rate))
	}
	if l.Logical.Time != nil || l.is(convertedTimeMillis, convertedTimeMicros) {
		return moment.UTC().Format(time.TimeOnly + fraction)
	}
	return strings.TrimSuffix(moment.UTC().Format(time.DateTime+fraction), " 00:00:00")
}
