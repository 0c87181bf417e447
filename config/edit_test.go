package config_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"roost/config"
)

type change = func(*config.Document) error

func set(value any, path string) change {
	return func(d *config.Document) error { return d.Set(value, strings.Split(path, ".")...) }
}

func add(value any, path string) change {
	return func(d *config.Document) error { return d.Append(value, strings.Split(path, ".")...) }
}

func remove(path string) change {
	return func(d *config.Document) error { return d.Delete(strings.Split(path, ".")...) }
}

func TestEditsTellVariablesFromText(t *testing.T) {
	got, err := config.Splice("a: 1\n", set(map[string]any{"k": config.Reference("KEY"), "t": "${KEY}"}, "${A}"))
	must(t, err)
	same(t, got, "a: 1\n$${A}:\n  k: \"${KEY}\"\n  t: $${KEY}\n")
	got, err = config.Splice(got, remove("${A}"))
	must(t, err)
	same(t, got, "a: 1\n")
}

func TestABindingsMatchIsWrittenOnOneLine(t *testing.T) {
	got, err := config.Splice("", add(config.Binding{Agent: "a", Match: config.Match{Channel: "slack"}}, "b"))
	must(t, err)
	same(t, got, "b:\n  - agentId: a\n    match: {channel: slack}\n")
}

func TestRefusedEditsLeaveTheFile(t *testing.T) {
	const text = "agents:\n  entries:\n    a: &a {prompt: hi, tools: {deny: [exec]}}\n    b: *a\n    c:\n      <<: *a\n  default: a\n"
	for cause, c := range map[string]change{
		"a.prompt: cannot be changed: it is shared":     set("x", "agents.entries.a.prompt"),
		"b.prompt: cannot be changed: it is shared":     set("x", "agents.entries.b.prompt"),
		"c.tools.deny: cannot be changed: it is shared": add("x", "agents.entries.c.tools.deny"),
		"by hand":                        remove("agents.entries.a"),
		"does not have it":               remove("agents.entries.d"),
		"not a list":                     add("x", "agents"),
		`line 7 has no place for "name"`: set("x", "agents.default.name"),
		`there is no agent "d"`:          set("d", "agents.default"),
		"thought better":                 func(d *config.Document) error { return errors.Join(d.Delete("agents"), errors.New("thought better")) },
	} {
		home := homeWith(t, text, "")
		_, err := config.Edit(home, c)
		wantError(t, err, cause)
		wantFile(t, home.ConfigFile, text, 0o644)
	}
}

func TestEditKeepsHowTheFileWasSaved(t *testing.T) {
	for _, save := range []func(string) (string, error){
		unicode.UTF8.NewEncoder().String,
		unicode.UTF8BOM.NewEncoder().String,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		before, _ := save("gateway: {maxConcurrent: 1}\r\n# café")
		after, _ := save("gateway: {maxConcurrent: 2}\r\n# café")
		home := homeWith(t, before, "")
		_, err := config.Edit(home, set(2, "gateway.maxConcurrent"))
		must(t, err)
		wantFile(t, home.ConfigFile, after, 0o644)
	}
}

func TestEditFollowsALink(t *testing.T) {
	target, home := homeWith(t, "gateway:\n  maxConcurrent: 1", "").ConfigFile, homeWith(t, "", "")
	must(t, os.Symlink(target, home.ConfigFile))
	_, err := config.Edit(home, set("UTC", "gateway.timezone"))
	must(t, err)
	wantFile(t, target, "gateway:\n  maxConcurrent: 1\n  timezone: UTC\n", 0o644)
}

func TestEditsAtOnceAllLand(t *testing.T) {
	home := config.HomeAt(filepath.Join(homeWith(t, "", "").Dir, "new"))
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			if _, err := config.Edit(home, set("hi", fmt.Sprintf("agents.entries.a%d.prompt", i))); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	c, err := config.Load(home)
	must(t, err)
	same(t, len(c.Agents.Entries), 8)
	info, err := os.Stat(home.ConfigFile)
	must(t, err)
	same(t, info.Mode(), 0o600)
}

func TestSetVariables(t *testing.T) {
	home := homeWith(t, "", "# keys\r\nexport A=old  # why\r\nB=\"two\r\nA=lines\"\r\nC='a #b'\r\nD=stays")
	must(t, config.SetVariables(home, map[string]string{"A": "1:a-b", "B": "$b c", "C": "it's\n", "E": ""}))
	const want = "# keys\r\nexport A=1:a-b  # why\r\nB='$b c'\r\nC=\"it's\\n\"\r\nD=stays\r\nE=\r\n"
	wantFile(t, home.EnvFile(), want, 0o600)

	wantError(t, config.SetVariables(home, map[string]string{"A": "x", "B=C": "x"}), "variable's name")
	wantError(t, config.SetVariables(home, map[string]string{"A": "x", "B": "\n\\"}), "cannot hold the value of B")
	wantFile(t, home.EnvFile(), want, 0o600)
}

func wantFile(t *testing.T, file, text string, mode os.FileMode) {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	same(t, string(data), text)
	info, err := os.Stat(file)
	must(t, err)
	same(t, info.Mode(), mode)
}

func TestAnyTextLoadsAsItWasGiven(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "é", "🦉", " ", "\t", "\n", "\r", "\u2028", "#", ": ", "- ", ",", "'", `"`, `\`, "$", "${", "}", "]", "*", "007", "null", "|"}
	awkwardText := func() string {
		text := ""
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	home, refused := homeWith(t, "", ""), 0
	const rounds = 150
	for range rounds {
		text, variable := awkwardText()+awkwardText(), "v"+awkwardText()
		if config.SetVariables(home, map[string]string{"V": variable}) != nil {
			refused++
			continue
		}
		c, err := config.Edit(home, set(map[string]any{"prompt": text, "description": config.Reference("V")}, "agents.defaults"))
		must(t, err)
		same(t, c.Agents.Defaults.Prompt, text)
		same(t, c.Agents.Defaults.Description, variable)
	}
	if refused > rounds/20 {
		t.Errorf("%d values were refused", refused)
	}
}
