package editing

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// Redact takes the config's secrets out of every text in a result, which must be a pointer.
// It is for the reports that may quote the file, or the errors of the programs and servers that it names.
func (s *Service) Redact(result any) error {
	r, err := s.read()
	if err != nil {
		return nil //nolint:nilerr // a status must not fail for a file that cannot be read, and so cannot be quoted
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return err
	}
	changed := false
	tree = mapTexts(tree, func(text string) string {
		redacted := r.file.Redact(text)
		changed = changed || redacted != text
		return redacted
	})
	if !changed {
		return nil
	}
	encoded, err = json.Marshal(tree)
	if err != nil {
		return err
	}
	reflect.ValueOf(result).Elem().SetZero() // it may share slices and maps with the config
	return json.Unmarshal(encoded, result)
}

func mapTexts(tree any, change func(string) string) any {
	switch tree := tree.(type) {
	case string:
		return change(tree)
	case []any:
		for i, item := range tree {
			tree[i] = mapTexts(item, change)
		}
	case map[string]any:
		for key, value := range tree {
			tree[key] = mapTexts(value, change)
		}
	}
	return tree
}
