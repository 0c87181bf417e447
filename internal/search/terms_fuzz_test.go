package search

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzATextIsFoundByItsOwnWords(f *testing.F) {
	for _, seed := range []string{"Cities' CAFÉS, straße", "東京タワーに行く 👨‍👩‍👧", "สวัสดี שָׁלוֹם 한국어", "a\x00b\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		indexed := TextTerms("before " + text + " after")
		for _, word := range append(strings.Fields(text), text) {
			for _, sought := range QueryTerms(word) {
				if !slices.Contains(indexed, sought) {
					t.Errorf("%q is not found by %q", text, sought)
				}
				// Terms are parts of keys.
				if sought == "" || !utf8.ValidString(string(sought)) || strings.Contains(string(sought), "\x00") || len(sought) > 255 {
					t.Errorf("%q has the term %q", text, sought)
				}
			}
		}
	})
}
