package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
)

// storedTensor is an entry in the header of a safetensors file.
type storedTensor struct {
	Type    string   `json:"dtype"`
	Shape   []uint64 `json:"shape"`
	Offsets [2]int   `json:"data_offsets"`
}

func addTensors(out *file, path string, model architecture) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	headerEnd := 8 + binary.LittleEndian.Uint64(content)
	var tensors map[string]storedTensor
	if err := json.Unmarshal(content[8:headerEnd], &tensors); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	delete(tensors, "__metadata__")

	names := strings.NewReplacer(
		"model.embed_tokens", "token_embd", "model.norm", "output_norm", "model.layers", "blk",
		"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
		"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
		"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
	)
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		tensor := tensors[name]
		if tensor.Type != "BF16" {
			return fmt.Errorf("%s: %s is %s, not BF16", path, name, tensor.Type)
		}
		data := content[headerEnd:][tensor.Offsets[0]:tensor.Offsets[1]]
		if strings.Contains(name, "q_proj") || strings.Contains(name, "k_proj") {
			data = interleave(data, len(data)/int(tensor.Shape[0]), int(model.Width/model.Heads))
		}
		if len(tensor.Shape) == 1 { // llama.cpp takes norms only in full precision
			out.addTensor(names.Replace(name), float32Tensor, tensor.Shape, widen(data))
		} else {
			out.addTensor(names.Replace(name), q8Tensor, tensor.Shape, quantize(data))
		}
	}
	return nil
}

// widen turns bfloat16 numbers into float32 numbers, of which they are the upper halves.
func widen(data []byte) []byte {
	var wide []byte
	for number := range slices.Chunk(data, 2) {
		wide = append(wide, 0, 0, number[0], number[1])
	}
	return wide
}

// quantize turns bfloat16 numbers into Q8_0, with which a CPU generates several times as fast.
// Each block of 32 numbers becomes a float16 scale and 32 signed bytes.
func quantize(data []byte) []byte {
	const (
		leastScale   = 1.0 / (1 << 14) // the smallest normal float16
		extraBits    = 13              // of a float32's fraction over a float16's
		exponentBias = (127 - 15) << 10
	)
	var blocks []byte
	var numbers [32]float32
	for block := range slices.Chunk(data, 2*len(numbers)) {
		var largest float32
		for i := range numbers {
			numbers[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(block[2*i:])) << 16)
			largest = max(largest, numbers[i], -numbers[i])
		}
		roundedUp := math.Float32bits(max(largest/127, leastScale))>>extraBits + 1
		scale := math.Float32frombits(roundedUp << extraBits)
		blocks = binary.LittleEndian.AppendUint16(blocks, uint16(roundedUp-exponentBias))
		for _, number := range numbers {
			blocks = append(blocks, byte(int8(math.Round(float64(number/scale)))))
		}
	}
	return blocks
}

// interleave alternates the rows of each attention head's two halves. To encode positions,
// llama.cpp rotates neighbouring rows together, and Hugging Face rotates rows half a head apart.
func interleave(data []byte, rowBytes, rowsPerHead int) []byte {
	var mixed []byte
	for head := range slices.Chunk(data, rowBytes*rowsPerHead) {
		rows := slices.Collect(slices.Chunk(head, rowBytes))
		for i := range rowsPerHead / 2 {
			mixed = append(mixed, rows[i]...)
			mixed = append(mixed, rows[i+rowsPerHead/2]...)
		}
	}
	return mixed
}
