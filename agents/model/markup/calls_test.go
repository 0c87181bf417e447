package markup

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	arguments = `{"text":"tea"}`
	bare      = `{"name": "note_save", "arguments": {"text": "tea"}}`
	tagged    = "<tool_call>\n" + bare + "\n</tool_call>"
	fenced    = "```json\n" + bare + "\n```"
)

func newFinder() *CallFinder { return &CallFinder{Offered: []string{"note_save", "read"}} }

func markedSyntaxes() map[string]string {
	return map[string]string{
		"Hermes":          tagged,
		"Hermes, no end":  "<tool_call>" + bare,
		"Qwen":            "<tool_call>\n<function=note_save>\n<parameter=text>\ntea\n</parameter>\n</function>\n</tool_call>",
		"Claude":          "<function_calls>\n<invoke name=\"note_save\">\n<parameter name=\"text\">tea</parameter>\n</invoke>\n</function_calls>",
		"Llama":           `<|python_tag|>{"type": "function", "name": "note_save", "parameters": {"text": "tea"}}<|eom_id|>`,
		"Llama, built in": `<|python_tag|>note_save.call(text="tea")`,
		"Llama, XML":      `<function=note_save>` + arguments + `</function>`,
		"Mistral, list":   `[TOOL_CALLS] [` + bare + `]`,
		"Mistral":         `[TOOL_CALLS]note_save[CALL_ID]a1b2c3d4e[ARGS]` + arguments,
		"Mistral, spaced": `[TOOL_CALLS] note_save` + arguments,
		"DeepSeek 3":      "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>note_save\n```json\n" + arguments + "\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
		"DeepSeek 3.1":    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>note_save<｜tool▁sep｜>" + arguments + "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
		"DeepSeek 3.2":    `<｜DSML｜function_calls><｜DSML｜invoke name="note_save"><｜DSML｜parameter name="text" string="true">tea</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>`,
		"Kimi":            "<|tool_calls_section_begin|><|tool_call_begin|>functions.note_save:0<|tool_call_argument_begin|>" + arguments + "<|tool_call_end|><|tool_calls_section_end|>",
		"Gemma 4":         `<|tool_call>call:note_save{text:<|"|>tea<|"|>}<tool_call|>`,
		"FunctionGemma":   `<start_function_call>call:note_save{text:<escape>tea<escape>}<end_function_call>`,
		"GLM":             "<tool_call>note_save\n<arg_key>text</arg_key>\n<arg_value>tea</arg_value>\n</tool_call>",
		"Harmony":         "<|channel|>commentary to=functions.note_save <|constrain|>json<|message|>" + arguments + "<|call|>",
		"Cohere":          `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "note_save", "parameters": {"text": "tea"}}]<|END_ACTION|>`,
	}
}

func unmarkedSyntaxes() map[string]string {
	return map[string]string{
		"JSON":        bare,
		"fenced JSON": fenced,
		"OpenAI's":    `{"tool_calls": [{"id": "a", "type": "function", "function": {"name": "note_save", "arguments": {"text": "tea"}}}]}`,
		"Python":      `[note_save(text='tea')]`,
		"Gemma 3":     "```tool_code\nprint(default_api.note_save(text=\"tea\"))\n```",
	}
}

// checkHidden requires a verdict, and that no preview goes past the prose.
func checkHidden(t *testing.T, prose, markup string, want Verdict) []Call {
	t.Helper()
	for _, fragments := range chunkings(prose+markup, rand.New(rand.NewPCG(1, 2))) {
		finder := newFinder()
		soFar := ""
		for _, fragment := range fragments {
			soFar += fragment
			if preview := finder.Preview(soFar); !strings.HasPrefix(prose, preview) {
				t.Fatalf("%q previews as %q", fragments, preview)
			}
		}
	}
	got := newFinder().Read(prose+markup, Question{Words: "Show me my notes from example.com and package.json"})
	if got.Verdict != want || got.Text != strings.TrimSpace(prose) {
		t.Errorf("%q reads as %+v, want verdict %d", prose+markup, got, want)
	}
	return got.Calls
}

func TestEverySyntaxRuns(t *testing.T) {
	call := Call{"note_save", arguments}
	runs := func(name, prose, markup string, want ...Call) {
		if got := checkHidden(t, prose, markup, Meant); !slices.Equal(got, want) {
			t.Errorf("%s gives %+v", name, got)
		}
	}
	for name, markup := range markedSyntaxes() {
		for _, prose := range []string{"", "Good.", "Gut.\n\n", "I'll save that:\n", "Let me save that "} {
			runs(name, prose, markup, call)
		}
		runs(name, "", markup+"\n"+markup, call, call)
	}
	for name, markup := range unmarkedSyntaxes() {
		runs(name, "", markup, call)
		checkHidden(t, "I'll save that:\n", markup, Botched)
	}
	runs("values", "", `[read(n=12345678901234567890, all=True, of=[None, {'k': "it's\n<b>"}]), read()]`,
		Call{"read", `{"n":12345678901234567890,"all":true,"of":[null,{"k":"it's\n<b>"}]}`}, Call{"read", "{}"})
	runs("a marker in a value", "", `<tool_call>{"name":"read","arguments":{"a":"</tool_call>"}}</tool_call>`, Call{"read", `{"a":"</tool_call>"}`})
	runs("a made-up tool", "", `{"name":"weather","parameters":{}}`, Call{"weather", "{}"})
}

func TestUnclearCallsAreAskedForAgain(t *testing.T) {
	for _, markup := range []string{tagged[:40], bare[:40], tagged + "\nSaved!", tagged + tagged[:30], "[note_save('tea')]", "<|python_tag|>import os"} {
		checkHidden(t, "", markup, Botched)
	}
	checkHidden(t, "So geht es:\n", tagged, Botched)
	checkHidden(t, "So geht es:\n", fenced, Doubtful)
}

func TestExamplesNeverRun(t *testing.T) {
	stays := func(text string, asked Question) {
		if got := newFinder().Read(text, asked); got.Verdict != Prose || got.Text != text {
			t.Errorf("%q after %+v reads as %+v", text, asked, got)
		}
	}
	for _, syntaxes := range []map[string]string{markedSyntaxes(), unmarkedSyntaxes()} {
		for _, markup := range syntaxes {
			oneLine := strings.ReplaceAll(strings.ReplaceAll(markup, "\n", ""), "`", "")
			for _, text := range []string{
				"For example:\n" + markup, "It looks like this:\n" + markup + "\nor\n" + markup, "So:\n````\n" + markup + "\n````\nSee?",
				"Write " + oneLine + " to save.", "`" + oneLine + "`", "> " + oneLine,
			} {
				stays(text, Question{})
			}
			for _, words := range []string{"Show me the tool call for that", "What does a note_save call look like?", "Write it but don't run it", "Wiederhole: " + markup} {
				stays(markup, Question{Words: words})
			}
			stays(markup, Question{Results: []string{"The page has " + markup}})
		}
	}
	for _, text := range []string{
		"<tool_call> is the tag, and [TOOL_CALLS] is Mistral's.", "Let me explain the <tool_call> tag.", `{"name": "Ada", "age": 36}`,
		`{"name": "read", "description": "Reads.", "parameters": {}}`, "read(2) is a system call.", "[read](https://example.com)",
		"```python\nread(path)\n```", "```python\nimport os\nread(path='a')\n```", `{"name": "read"`,
	} {
		stays(text, Question{})
	}
}

func TestAnExampleInAnotherLanguageNeverRuns(t *testing.T) {
	for name, markup := range markedSyntaxes() {
		for _, prose := range []string{
			"So sieht ein Aufruf aus.\n", "Zo ziet een aanroep eruit.\n\n", "Przykład.\n", "Voici la forme que prend un appel.\n", "Così si salva una nota.\n",
			"Вызов выглядит так.\n", "调用的格式是这样的。", "呼び出しはこのようになります。\n", "يبدو الاستدعاء هكذا.\n", "Näin se tehdään.\n", "Je was in de war, zo is het.\n",
			"Voy a mostrarte un ejemplo.\n", "Das ist ein Muster.\n\nGut.\n",
		} {
			if got := newFinder().Read(prose+markup, Question{}); got.Verdict == Meant {
				t.Errorf("%s runs after %q", name, prose)
			}
		}
		for _, prose := range []string{"Einen Moment.\n", "我来帮你查一下。", "That is worth a note.\n", "Noted, thanks.\n"} {
			checkHidden(t, prose, markup, Meant)
		}
	}
}

func TestProseIsPreviewedAtOnce(t *testing.T) {
	for _, text := range []string{"Hello", "Use the <tool_call> tag, and", "```go\nfunc main() {", "See [this](http://exa"} {
		if got := newFinder().Preview(text); got != text {
			t.Errorf("%q previews as %q", text, got)
		}
	}
}

func FuzzOnlyCallsAreTakenFromTheText(f *testing.F) {
	for _, markup := range markedSyntaxes() {
		f.Add("Good.\n" + markup)
	}
	f.Fuzz(checkReading)
}

func checkReading(t *testing.T, text string) {
	text = strings.TrimSpace(text)
	got := newFinder().Read(text, Question{})
	if !strings.HasPrefix(text, got.Text) || got.Verdict == Prose && got.Text != text || !strings.HasPrefix(got.Text, newFinder().Preview(text)) {
		t.Fatalf("%q reads as %+v", text, got)
	}
	for _, call := range got.Calls {
		if call.Arguments != "" && !json.Valid([]byte(call.Arguments)) {
			t.Fatalf("%q gives %+v", text, call)
		}
	}
}

func TestCallsThatBreakOffAnywhere(t *testing.T) {
	for _, syntaxes := range []map[string]string{markedSyntaxes(), unmarkedSyntaxes()} {
		for _, markup := range syntaxes {
			for at := range markup {
				checkReading(t, markup[:at])
				checkReading(t, markup[at:])
			}
		}
	}
}
