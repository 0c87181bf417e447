package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

func TestAppendingKeepsWhatIsThere(t *testing.T) {
	for _, test := range []struct{ name, before, after, refusal string }{
		{"new.md", "", "- eggs\n- tea\n", ""},
		{"ended.md", "- milk\n", "- milk\n- eggs\n- tea\n", ""},
		{"unended.md", "- milk", "- milk\n- eggs\n- tea\n", ""},
		{"windows.md", "- milk\r\n- jam", "- milk\r\n- jam\r\n- eggs\r\n- tea\r\n", ""},
		{"utf16.txt", "\xff\xfem\x00", "\xff\xfem\x00", "not UTF-8"},
		{"letter.docx", "PK\x03\x04", "PK\x03\x04", "only to text files"},
	} {
		caller := execCaller(t, "{}")
		caller.Store = storetest.Open(t)
		folder := caller.Folders.Start().Path
		file := filepath.Join(folder, test.name)
		if test.before != "" {
			if err := os.MkdirAll(folder, 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(test.before), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_, err := tools.Writers()[0].Run(t.Context(), caller, `{"path": "`+test.name+`", "content": "- eggs\n- tea", "append": true}`)
		if refused := err != nil; refused != (test.refusal != "") || refused && !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%s: the error is %v", test.name, err)
		}
		if got, err := os.ReadFile(file); string(got) != test.after {
			t.Errorf("%s holds %q (%v), want %q", test.name, got, err, test.after)
		}
	}
}

func TestNodesThatAddToOneListAtOnceLoseNoLine(t *testing.T) {
	c, err := config.Parse(config.HomeAt(t.TempDir()), nil)
	if err != nil {
		t.Fatal(err)
	}
	first, second := storetest.OpenNodes(t)
	item := store.Item{Agent: "main", From: store.Requester{Role: config.Member, Scopes: []store.Scope{"family"}}}
	const each = 10
	var nodes sync.WaitGroup
	for _, s := range []*store.Store{first, second} {
		write := tools.Writers()[0]
		nodes.Go(func() {
			for range each {
				if _, err := write.Run(t.Context(), tools.NewCaller(c, s, item), `{"path": "list.md", "content": "- eggs", "append": true}`); err != nil {
					t.Error(err)
				}
			}
		})
	}
	nodes.Wait()
	list, err := os.ReadFile(filepath.Join(tools.NewCaller(c, first, item).Folders.Start().Path, "list.md"))
	if lines := strings.Count(string(list), "\n"); lines != 2*each || err != nil {
		t.Errorf("the list has %d lines: %v", lines, err)
	}
}
