package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/agents/tools"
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
