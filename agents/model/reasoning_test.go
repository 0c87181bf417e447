package model

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
	"roost/store"
)

func TestReasoningOpenedByThePrompt(t *testing.T) {
	b := newBench(t, config.Provider{Preset: config.VLLM})
	shown := func(reply modeltest.Reply) string {
		var texts []string
		req := ask("hi")
		req.OnText = func(text string) { texts = append(texts, text) }
		b.replies(reply)
		answer := b.answer(req).Message.Text
		return strings.Join(texts, "|") + " = " + answer
	}
	for range 2 {
		equal(t, "a reasoner", shown(modeltest.Reply{Text: "a secret plan\n</think>\n\nHello there"}), "H|Hello|Hello there = Hello there")
	}
	equal(t, "cut off while reasoning", shown(modeltest.Reply{Text: "a secret", Truncated: true}), " = ")

	b.choice.Primary = "p/plain"
	equal(t, "a first answer", shown(modeltest.Reply{Text: "Hello you"}), "Hello you = Hello you")
	equal(t, "a later answer", shown(modeltest.Reply{Text: "Hello you"}), "Hello|Hello you = Hello you")

	b = newBench(t, config.Provider{})
	b.choice.Primary = "p/DeepSeek-R1-Distill"
	equal(t, "a known family on an unnamed server", shown(modeltest.Reply{Text: "a secret plan\n</think>\n\nHello there"}), "H|Hello|Hello there = Hello there")

	b.choice.Primary = "p/my-model"
	equal(t, "an unknown name", shown(modeltest.Reply{Text: "Okay, the user greets me.\n</think>\n\nA"}), "A = A")

	b.choice.Primary = "p/other"
	shown(modeltest.Reply{Text: "It ends so.\n</think>\nSee"})
	equal(t, "after one odd answer", shown(modeltest.Reply{Text: "A long story", Truncated: true}), "A long story = A long story")
}

// previews lists what is shown of a reply while it streams.
func (b *bench) previews(reply modeltest.Reply) string {
	var texts []string
	req := ask("hi")
	req.OnText = func(text string) { texts = append(texts, text) }
	b.replies(reply)
	b.answer(req)
	return strings.Join(texts, "|")
}

func TestAnUnknownModelsReasoningStaysOutOfItsFirstPreview(t *testing.T) {
	for _, mark := range []string{
		`"system_fingerprint":"fp_ollama"`, `"system_fingerprint":"b7010-c27efd2bd"`, `"system_fingerprint":"vllm-0.24.0-tp4-6d31f84d"`, `"prompt_token_ids":null`,
	} {
		first := `{"choices":[{"delta":{"content":"A secret plan."}}],` + mark + `}`
		equal(t, mark, newBench(t, config.Provider{}).previews(whole(first, delta(`"content":"\n</think>\n\nHello"`))), "Hello")
	}
	for _, reasoning := range []string{"Okay, this is a greeting.", "Der Nutzer grüßt mich.", "Хорошо, пользователь здоровается.", "好的，这是问候。"} {
		equal(t, reasoning, newBench(t, config.Provider{}).previews(modeltest.Reply{Text: reasoning + "\n</think>\n\nA"}), "A")
	}
	relayed := `{"choices":[{"delta":{"content":"Hello"}}],"system_fingerprint":"fp_05df423bab"}`
	equal(t, "a relay of OpenAI", newBench(t, config.Provider{}).previews(whole(relayed, delta(`"content":" you"`))), "Hello|Hello you")
}

func TestOneAnswerWithoutReasoningDoesNotClearAModel(t *testing.T) {
	b := newBench(t, config.Provider{Preset: config.VLLM})
	b.previews(modeltest.Reply{Text: "Hello"})
	equal(t, "after one plain answer", b.previews(modeltest.Reply{Text: "Okay, the user asks.\n</think>\n\nA"}), "A")
	for range 5 {
		b.previews(modeltest.Reply{Text: "Hello"})
	}
	equal(t, "after many", b.previews(modeltest.Reply{Text: "Okay, done"}), "Okay,|Okay, done")
}

func TestReasoningBehindARelayStaysOutOfTheFirstPreview(t *testing.T) {
	named := `{"model":"Qwen/QwQ-32B","choices":[{"delta":{"content":"A secret plan."}}]}`
	equal(t, "an alias", newBench(t, config.Provider{}).previews(whole(named, delta(`"content":"\n</think>\n\nHello"`))), "Hello")

	for _, preset := range []config.Preset{config.OpenRouter, config.OpenAI, config.Groq} {
		b := newBench(t, config.Provider{Preset: preset})
		equal(t, string(preset), b.previews(modeltest.Reply{Text: "Okay, a greeting.\n</think>\n\nA"}), "A")
	}

	talking := whole(delta(`"content":"A greeting."`), delta(`"content":" The user wants"`), delta(`"content":" a secret.\n</think>\n\nHello"`))
	equal(t, "taken back at once", newBench(t, config.Provider{}).previews(talking), "A greeting.||Hello")

	b := newBench(t, config.Provider{Preset: config.OpenRouter})
	equal(t, "a plain answer", b.previews(modeltest.Reply{Text: "Hello you"}), "Hello|Hello you")
	b.choice.Primary = "p/anthropic/claude-sonnet-4.5"
	equal(t, "a model that only its maker runs", b.previews(modeltest.Reply{Text: "Okay, done"}), "Okay,|Okay, done")
}

func TestAModelsHabitOutlastsARestart(t *testing.T) {
	b := newBench(t, config.Provider{})
	s, err := store.Open(filepath.Join(t.TempDir(), "roost.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	afterRestart := func(text string) string {
		b.pool = NewPool(b.pool.models)
		b.pool.RememberIn(s, slog.New(slog.NewTextHandler(t.Output(), nil)))
		return b.previews(modeltest.Reply{Text: text})
	}
	afterRestart("A secret plan.\n</think>\n\nA")
	equal(t, "the same model", afterRestart("A secret plan.\n</think>\n\nA"), "A")
	for range 2 {
		afterRestart("Hello you")
	}
	equal(t, "another model under that name", afterRestart("Hello you"), "Hello|Hello you")
}
