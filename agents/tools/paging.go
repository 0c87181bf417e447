package tools

import (
	"crypto/sha256"
	"fmt"
	"unicode/utf8"

	"roost/agents/workspace"
)

// ResultsDir, in a private folder, holds the results that were too large to show at once.
const ResultsDir = "results"

// Page returns text if it fits on a page. Otherwise it stores it in the caller's
// private folder, and returns the first page and the way to the rest.
func (s Set) Page(text string) string {
	c := s.caller
	if len(text) <= c.PageSize {
		return text
	}
	const roomForNote = 300
	first := Clip(text, c.PageSize-roomForNote)
	digest := sha256.Sum256([]byte(text))
	file := workspace.File{Folder: c.Folders.Private, Name: fmt.Sprintf("%s/%x.txt", ResultsDir, digest[:6])}
	_, err := s.Find("read")
	if err == nil {
		err = file.Write([]byte(text))
	}
	if err != nil {
		return fmt.Sprintf("%s\n[%d bytes in all; the rest cannot be shown: %v]", first, len(text), err)
	}
	return fmt.Sprintf("%s\n[%d bytes in all; for more, read %s with offset %d]", first, len(text), file.Path(), len(first))
}

// Clip shortens text to at most size bytes, without cutting a character.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for least := max(0, size-utf8.UTFMax); size > least && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size]
}
