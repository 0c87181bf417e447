package tools

import (
	"crypto/sha256"
	"fmt"

	"roost/agents/workspace"
	"roost/internal/excerpt"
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
	first := excerpt.Clip(text, c.PageSize-roomForNote)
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
