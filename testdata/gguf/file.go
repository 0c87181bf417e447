package main

import (
	"encoding/binary"
	"math"
	"slices"
)

// The format is described in https://github.com/ggml-org/ggml/blob/master/docs/gguf.md.
const (
	version   = 3
	alignment = 32

	uint32Value  = 4
	int32Value   = 5
	float32Value = 6
	stringValue  = 8
	arrayValue   = 9
)

type tensorType uint32

const (
	float32Tensor tensorType = 0
	q8Tensor      tensorType = 8
)

// section is a part of the file, in the file's encoding.
type section []byte

func (s *section) uint32(n uint32) { *s = binary.LittleEndian.AppendUint32(*s, n) }
func (s *section) uint64(n uint64) { *s = binary.LittleEndian.AppendUint64(*s, n) }

func (s *section) string(text string) {
	s.uint64(uint64(len(text)))
	*s = append(*s, text...)
}

func (s *section) align() {
	for len(*s)%alignment != 0 {
		*s = append(*s, 0)
	}
}

// file is a GGUF file that is being put together.
type file struct {
	keys, tensors         uint64
	metadata, index, data section
}

func (f *file) addKey(key string, valueType uint32) {
	f.keys++
	f.metadata.string(key)
	f.metadata.uint32(valueType)
}

func (f *file) setUint(key string, value uint32) {
	f.addKey(key, uint32Value)
	f.metadata.uint32(value)
}

func (f *file) setFloat(key string, value float32) {
	f.addKey(key, float32Value)
	f.metadata.uint32(math.Float32bits(value))
}

func (f *file) setString(key, value string) {
	f.addKey(key, stringValue)
	f.metadata.string(value)
}

func (f *file) setStrings(key string, values []string) {
	f.addKey(key, arrayValue)
	f.metadata.uint32(stringValue)
	f.metadata.uint64(uint64(len(values)))
	for _, value := range values {
		f.metadata.string(value)
	}
}

func (f *file) setInts(key string, values []uint32) {
	f.addKey(key, arrayValue)
	f.metadata.uint32(int32Value)
	f.metadata.uint64(uint64(len(values)))
	for _, value := range values {
		f.metadata.uint32(value)
	}
}

// addTensor takes a shape with the outermost dimension first.
func (f *file) addTensor(name string, kind tensorType, shape []uint64, data []byte) {
	f.tensors++
	f.index.string(name)
	f.index.uint32(uint32(len(shape)))
	for _, size := range slices.Backward(shape) {
		f.index.uint64(size)
	}
	f.index.uint32(uint32(kind))
	f.index.uint64(uint64(len(f.data)))
	f.data = append(f.data, data...)
	f.data.align()
}

func (f *file) bytes() []byte {
	whole := section("GGUF")
	whole.uint32(version)
	whole.uint64(f.tensors)
	whole.uint64(f.keys)
	whole = append(whole, f.metadata...)
	whole = append(whole, f.index...)
	whole.align()
	return append(whole, f.data...)
}
