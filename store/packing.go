package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"time"
)

// The records that every turn reads and writes are packed, since JSON would be an eighth of a turn's work.
// A packed record is the byte packedRecord, and then the fields that its pack method lists. A record that
// has any other field set is stored as JSON, as earlier formats stored all. So a new field needs no change here.
const packedRecord = 1

var errNotWhole = errors.New("its fields are not whole")

// packable is a record that is stored packed.
type packable interface {
	// pack passes the record's usual fields to the packer. Which they are, and their order, are part of the format.
	pack(*packer)
}

// packer moves fields out of a record and into bytes, or back. So one list of fields serves both ways.
type packer struct {
	unpacking bool
	in        varints
	out       []byte
}

// pack may leave the record empty.
func pack(record packable) ([]byte, error) {
	p := packer{out: append(make([]byte, 0, 256), packedRecord)}
	record.pack(&p)
	if reflect.ValueOf(record).Elem().IsZero() {
		return p.out, nil
	}
	if err := unpack(p.out, record); err != nil { // which makes it whole again
		return nil, err
	}
	return json.Marshal(record)
}

func unpack(data []byte, record packable) error {
	if len(data) == 0 || data[0] != packedRecord {
		return json.Unmarshal(data, record)
	}
	p := packer{unpacking: true, in: varints{rest: data[1:]}}
	record.pack(&p)
	if p.in.broken || len(p.in.rest) > 0 {
		return errNotWhole
	}
	return nil
}

func packNumber[N ~int | ~int64 | ~uint64](p *packer, field *N) {
	if p.unpacking {
		*field = N(p.in.next())
		return
	}
	p.out = binary.AppendVarint(p.out, int64(*field))
	*field = 0
}

func packText[S ~string](p *packer, field *S) {
	if p.unpacking {
		*field = S(p.in.bytes())
		return
	}
	text := strings.ToValidUTF8(string(*field), "\uFFFD")
	p.out = append(binary.AppendVarint(p.out, int64(len(text))), text...)
	*field = ""
}

// packList needs a packElement that passes all of an element's fields, since nothing notices one that is left.
func packList[T any](p *packer, field *[]T, packElement func(*packer, *T)) {
	if p.unpacking {
		*field = nil
		if length := p.in.below(len(p.in.rest)); length > 0 {
			*field = make([]T, length)
		}
		for i := range *field {
			packElement(p, &(*field)[i])
		}
		return
	}
	p.out = binary.AppendVarint(p.out, int64(len(*field)))
	for _, element := range *field { // a copy, since the list's memory is the caller's
		packElement(p, &element)
	}
	*field = nil
}

func packFlag(p *packer, field *bool) {
	bit := 0
	if *field {
		bit = 1
	}
	packNumber(p, &bit)
	*field = bit == 1
}

func packFloat(p *packer, field *float64) {
	bits := math.Float64bits(*field)
	packNumber(p, &bits)
	*field = math.Float64frombits(bits)
}

// packTime keeps the offset from UTC, as JSON does. The zero time takes one byte.
func packTime(p *packer, field *time.Time) {
	if p.unpacking {
		*field = time.Time{}
		if isSet := p.in.next() != 0; isSet {
			*field = atOffset(time.Unix(p.in.next(), p.in.next()), int(p.in.next()))
		}
		return
	}
	t := *field
	*field = time.Time{}
	if t.IsZero() {
		p.out = append(p.out, 0)
		return
	}
	_, offset := t.Zone()
	for _, number := range [...]int64{1, t.Unix(), int64(t.Nanosecond()), int64(offset)} {
		p.out = binary.AppendVarint(p.out, number)
	}
}

// atOffset moves a local time to the zone that is so many seconds east of UTC.
func atOffset(t time.Time, offset int) time.Time {
	_, local := t.Zone()
	switch offset {
	case 0:
		return t.UTC()
	case local:
		return t
	default:
		return t.In(time.FixedZone("", offset))
	}
}

// varints reads numbers from the start of some bytes. One that is missing or out of range reads as zero, and sets broken.
type varints struct {
	rest   []byte
	broken bool
}

func (v *varints) next() int64 {
	number, used := binary.Varint(v.rest)
	if used <= 0 {
		v.broken = true
		return 0
	}
	v.rest = v.rest[used:]
	return number
}

func (v *varints) below(limit int) int {
	number := v.next()
	if number < 0 || number >= int64(limit) {
		v.broken = true
		return 0
	}
	return int(number)
}

// bytes reads a length, and then so many bytes.
func (v *varints) bytes() []byte {
	length := v.below(len(v.rest))
	if length > len(v.rest) {
		v.broken = true
		return nil
	}
	data := v.rest[:length]
	v.rest = v.rest[length:]
	return data
}
