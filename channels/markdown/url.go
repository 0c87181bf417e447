package markdown

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/util"
)

// sentencePunctuation after a URL belongs to the sentence.
const sentencePunctuation = `.,:;!?'`

// cutURL splits text around its first bare web address. Without one, all is before.
func cutURL(text string) (before, address, after string) {
	for from := 0; ; {
		i := strings.Index(text[from:], "http")
		if i < 0 {
			return text, "", ""
		}
		start := from + i
		from = start + len("http")
		rest, ok := strings.CutPrefix(strings.TrimPrefix(text[from:], "s"), "://")
		if !ok {
			continue
		}
		if size := urlLength(rest); size > 0 {
			end := len(text) - len(rest) + size
			return text[:start], text[start:end], text[end:]
		}
	}
}

// urlLength returns how much of text continues a bare URL.
func urlLength(text string) int {
	depth := 0
	end := strings.IndexFunc(text, func(r rune) bool {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '<', '>', '`', '"', '|':
			return true
		}
		return depth < 0 || endsWord(r)
	})
	if end >= 0 {
		text = text[:end]
	}
	return len(strings.TrimRight(text, sentencePunctuation))
}

// linkTarget returns destination encoded for a link, or false if it is no web or
// mail address, or would leave too little of a message for its label.
func linkTarget(destination string, limit int) (string, bool) {
	target := strings.ReplaceAll(string(util.URLEscape([]byte(destination))), "|", "%7C")
	target = strings.ReplaceAll(target, "&amp;", "&") // URLEscape writes for HTML
	size := len(target)
	for _, escaped := range []string{"&", "(", ")", "*", "~"} {
		size += len("amp;") * strings.Count(target, escaped)
	}
	u, err := url.Parse(target)
	if err != nil || size > limit*3/4 {
		return "", false
	}
	web := (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
	if !web && (u.Scheme != "mailto" || u.Opaque == "") {
		return "", false
	}
	return u.Scheme + target[len(u.Scheme):], true
}

func hasWebScheme(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// isFilePath reports whether a link's address names a file, such as docs/a.md or README.md.
func isFilePath(address string) bool {
	if !consistsOf(address, "_-./#:%~") {
		return false
	}
	return strings.Contains(address, "/") || unicode.IsLetter(firstRune(strings.TrimPrefix(path.Ext(address), ".")))
}

// isUnsafe reports whether a link's address is a script, inline data or a mention.
// Such an address tells the reader nothing, so only the label is shown.
func isUnsafe(address string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(address), ":")
	return found && slices.Contains([]string{"data", "javascript", "vbscript", "tg"}, scheme)
}
