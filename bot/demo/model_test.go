package demo

import (
	"strings"
	"testing"

	"github.com/sashabaranov/go-openai"
)

// An earlier scene whose cue is part of a later one's would hide that one for good.
func TestEverySceneOfTheScriptCanBePlayed(t *testing.T) {
	script, err := loadScript()
	if err != nil {
		t.Fatal(err)
	}
	for _, scene := range script {
		answer := script.answer([]openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: "You are " + scene.Agent + ", an assistant."},
			{Role: openai.ChatMessageRoleUser, Content: scene.Cue},
		})
		first := scene.Steps[0]
		opening, _, _ := strings.Cut(first.Say, "{")
		if !strings.HasPrefix(answer.Content, opening) || len(answer.ToolCalls) != len(first.Calls) {
			t.Errorf("the cue %q was answered with %+v", scene.Cue, answer)
		}
	}
}
