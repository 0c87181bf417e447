// Command gguf converts a SmolLM2 model from Hugging Face's files to the format that llama.cpp loads.
// It spares the tests a Python installation with PyTorch.
//
//	go run ./testdata/gguf MODEL_FOLDER OUT.gguf
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gguf:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: gguf MODEL_FOLDER OUT.gguf")
	}
	dir := args[0]
	var model architecture
	if err := readJSON(filepath.Join(dir, "config.json"), &model); err != nil {
		return err
	}
	var out file
	model.describe(&out)
	if err := describeTokenizer(&out, dir); err != nil {
		return err
	}
	if err := addTensors(&out, filepath.Join(dir, "model.safetensors"), model); err != nil {
		return err
	}
	return os.WriteFile(args[1], out.bytes(), 0o644)
}

// architecture is the part of config.json that llama.cpp needs.
type architecture struct {
	Layers      uint32  `json:"num_hidden_layers"`
	Window      uint32  `json:"max_position_embeddings"`
	Width       uint32  `json:"hidden_size"`
	FeedForward uint32  `json:"intermediate_size"`
	Heads       uint32  `json:"num_attention_heads"`
	KeyHeads    uint32  `json:"num_key_value_heads"`
	Epsilon     float32 `json:"rms_norm_eps"`
	RopeBase    float32 `json:"rope_theta"`
	BeginToken  uint32  `json:"bos_token_id"`
	EndToken    uint32  `json:"eos_token_id"`
}

func (a architecture) describe(out *file) {
	out.setString("general.architecture", "llama")
	out.setUint("llama.block_count", a.Layers)
	out.setUint("llama.context_length", a.Window)
	out.setUint("llama.embedding_length", a.Width)
	out.setUint("llama.feed_forward_length", a.FeedForward)
	out.setUint("llama.attention.head_count", a.Heads)
	out.setUint("llama.attention.head_count_kv", a.KeyHeads)
	out.setFloat("llama.attention.layer_norm_rms_epsilon", a.Epsilon)
	out.setFloat("llama.rope.freq_base", a.RopeBase)
	out.setUint("tokenizer.ggml.bos_token_id", a.BeginToken)
	out.setUint("tokenizer.ggml.eos_token_id", a.EndToken)
}

func describeTokenizer(out *file, dir string) error {
	const normalToken, controlToken = 1, 3
	var tokenizer struct {
		Model struct {
			Vocab  map[string]int `json:"vocab"`
			Merges []string       `json:"merges"`
		} `json:"model"`
		Added []struct {
			ID int `json:"id"`
		} `json:"added_tokens"`
	}
	if err := readJSON(filepath.Join(dir, "tokenizer.json"), &tokenizer); err != nil {
		return err
	}
	var settings struct {
		Template string `json:"chat_template"`
	}
	if err := readJSON(filepath.Join(dir, "tokenizer_config.json"), &settings); err != nil {
		return err
	}
	tokens := make([]string, len(tokenizer.Model.Vocab))
	kinds := make([]uint32, len(tokens))
	for text, id := range tokenizer.Model.Vocab {
		tokens[id] = text
		kinds[id] = normalToken
	}
	for _, added := range tokenizer.Added {
		kinds[added.ID] = controlToken
	}
	out.setString("tokenizer.ggml.model", "gpt2")
	out.setString("tokenizer.ggml.pre", "smollm")
	out.setStrings("tokenizer.ggml.tokens", tokens)
	out.setInts("tokenizer.ggml.token_type", kinds)
	out.setStrings("tokenizer.ggml.merges", tokenizer.Model.Merges)
	out.setString("tokenizer.chat_template", settings.Template)
	return nil
}

func readJSON[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
