package workspace

import (
	"path/filepath"
	"strconv"
	"strings"
)

// AttachmentsDir, in a private folder, holds the files that people have sent.
const AttachmentsDir = "attachments"

// IsAttachment reports whether a name within a private folder is one that Roost gives to a file
// that someone sent: attachments/ITEM-INDEX-NAME. A name that reads as a date is taken for an agent's own.
func IsAttachment(name string) bool {
	parts := strings.SplitN(filepath.Base(name), "-", 3)
	if filepath.Dir(name) != AttachmentsDir || len(parts) < 3 {
		return false
	}
	item, index := ordinal(parts[0]), ordinal(parts[1])
	isDate := item >= 1900 && item < 2100 && index >= 10 && index <= 12
	return item > 0 && index > 0 && index < 100 && !isDate
}

// ordinal is the number that a text spells with no sign or leading zero, or else zero.
func ordinal(text string) uint64 {
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil || text[0] == '0' {
		return 0
	}
	return number
}
