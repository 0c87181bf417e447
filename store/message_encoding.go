package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
)

// Every turn reads its whole history, so a message is stored in a form that is quick to read:
//
//	packedMessage, speaker, run, time, number of spans, each span's three numbers,
//	length of the other fields' JSON, that JSON, the text as it is
//
// All numbers are varints. Most messages have no other fields, and so no JSON.
const packedMessage = 1

// packedSpeakers are stored as their index. Any other speaker goes in the JSON.
func packedSpeakers() [4]Speaker { return [...]Speaker{"", User, Assistant, Tool} }

func (m *Message) marshalRecord() ([]byte, error) {
	others := *m
	others.Text = ""
	others.Run = 0
	others.At = 0
	others.Spans = nil
	speakers := packedSpeakers()
	speaker := max(0, slices.Index(speakers[:], m.Speaker))
	if speaker > 0 {
		others.Speaker = ""
	}
	var encoded []byte
	if !reflect.ValueOf(others).IsZero() {
		var err error
		if encoded, err = json.Marshal(others); err != nil {
			return nil, err
		}
	}

	numbers := []int64{int64(speaker), int64(m.Run), m.At, int64(len(m.Spans))}
	for _, span := range m.Spans {
		numbers = append(numbers, int64(span.Receipt), int64(span.Start), int64(span.End))
	}
	numbers = append(numbers, int64(len(encoded)))
	data := append(make([]byte, 0, 32+len(encoded)+len(m.Text)), packedMessage)
	for _, number := range numbers {
		data = binary.AppendVarint(data, number)
	}
	data = append(data, encoded...)
	return append(data, strings.ToValidUTF8(m.Text, "\uFFFD")...), nil
}

func (m *Message) unmarshalRecord(data []byte) error {
	rest, packed := bytes.CutPrefix(data, []byte{packedMessage})
	if !packed {
		return m.unmarshalUnpacked(data)
	}
	in := varints{rest: rest}
	speakers := packedSpeakers()
	speaker := speakers[in.below(len(speakers))]
	run := Seq(in.next())
	at := in.next()
	var spans []Span
	for range in.below(len(in.rest)) {
		spans = append(spans, Span{Receipt: Seq(in.next()), Start: int(in.next()), End: int(in.next())})
	}
	length := in.below(len(in.rest))
	if in.broken || length > len(in.rest) {
		return errors.New("its header is not whole")
	}
	if length > 0 {
		if err := json.Unmarshal(in.rest[:length], m); err != nil {
			return err
		}
	}
	if speaker != "" {
		m.Speaker = speaker
	}
	m.Run = run
	m.At = at
	m.Spans = spans
	m.Text = string(in.rest[length:])
	return nil
}

// unmarshalUnpacked reads the earlier formats: JSON, which in format 2 has the text after it and a newline.
func (m *Message) unmarshalUnpacked(data []byte) error {
	header, text, split := bytes.Cut(data, []byte{'\n'})
	if err := json.Unmarshal(header, m); err != nil {
		return err
	}
	if split {
		m.Text = string(text)
	}
	return nil
}
