package postgres

import (
	"encoding/binary"
	"fmt"
	"slices"

	"roost/store/kv"
)

const (
	// A record has the values up to maxLoggedValue, until it has grown to maxRecord. Whoever needs another reads its row.
	maxLoggedValue = 16 << 10
	maxRecord      = 256 << 10
	// headerBytes is also in the statements that read headers.
	headerBytes = 40
)

var errBadRecord = fmt.Errorf("%w: a record in roost_log cannot be read", kv.ErrDamaged)

// header identifies a commit.
type header struct {
	// version counts the commits.
	version uint64
	// stamp is random, and parent is the stamp of the commit before. They show up a database that
	// has gone back in time, as after a restore, and has given the same versions to other commits.
	stamp, parent uint64
	// writer is the process that made the commit.
	writer uint64
	// sequence is the last number that NextSeq has given.
	sequence uint64
}

func (h *header) fields() [5]*uint64 {
	return [...]*uint64{&h.version, &h.stamp, &h.parent, &h.writer, &h.sequence}
}

func (h header) encode() []byte {
	data := make([]byte, 0, headerBytes)
	for _, field := range h.fields() {
		data = binary.BigEndian.AppendUint64(data, *field)
	}
	return data
}

func decodeHeader(data []byte) (header, error) {
	var h header
	if len(data) < headerBytes {
		return h, errBadRecord
	}
	for i, field := range h.fields() {
		*field = binary.BigEndian.Uint64(data[8*i:])
	}
	return h, nil
}

// record is a commit as the log has it.
type record struct {
	header
	message []byte
	changes []change
}

// change is a row that a commit has written. A nil Value stands for a deletion, unless the value was omitted.
type change struct {
	kv.Row
	omitted bool
}

// After its key, a change has one of these.
const (
	deletedTag byte = iota
	omittedTag
	valueTag // and then the value
)

func (r record) encode() []byte {
	const framing = 2*binary.MaxVarintLen32 + 1
	size := framing + len(r.message)
	for _, c := range r.changes {
		size += framing + len(c.Key) + min(len(c.Value), maxLoggedValue)
	}
	data := appendField(slices.Grow(r.header.encode(), min(size, maxRecord)), r.message)
	for _, c := range r.changes {
		data = appendField(data, c.Key)
		switch {
		case c.Value == nil:
			data = append(data, deletedTag)
		case len(c.Value) > maxLoggedValue || len(data) > maxRecord:
			data = append(data, omittedTag)
		default:
			data = appendField(append(data, valueTag), c.Value)
		}
	}
	return data
}

func appendField(data, field []byte) []byte {
	return append(binary.AppendUvarint(data, uint64(len(field))), field...)
}

// decodeRecord returns a record that points into data.
func decodeRecord(data []byte) (record, error) {
	h, err := decodeHeader(data)
	if err != nil {
		return record{}, err
	}
	r := record{header: h}
	var ok bool
	r.message, data, ok = cutField(data[headerBytes:])
	for ok && len(data) > 0 {
		var c change
		c, data, ok = cutChange(data)
		r.changes = append(r.changes, c)
	}
	if !ok {
		return record{}, errBadRecord
	}
	return r, nil
}

func cutChange(data []byte) (c change, rest []byte, ok bool) {
	c.Key, rest, ok = cutField(data)
	if !ok || len(rest) == 0 || !slices.Contains(c.Key, 0) {
		return c, nil, false
	}
	tag, rest := rest[0], rest[1:]
	c.omitted = tag == omittedTag
	if tag == valueTag {
		c.Value, rest, ok = cutField(rest)
	}
	return c, rest, ok
}

func cutField(data []byte) (field, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	end := n + int(size)
	return data[n:end:end], data[end:], true
}
