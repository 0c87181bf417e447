package markdown

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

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
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(text[from:], "s"), "://"); ok {
			if n := urlLength(rest); n > 0 {
				end := len(text) - len(rest) + n
				return text[:start], text[start:end], text[end:]
			}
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
		return depth < 0 || unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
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

// worthShowing reports whether a destination that cannot be linked tells the reader
// anything: a path does, while a script, inline data or a mention does not.
func worthShowing(destination string) bool {
	scheme, _, _ := strings.Cut(destination, ":")
	switch strings.ToLower(scheme) {
	case "", "data", "javascript", "vbscript", "tg":
		return false
	}
	return true
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && util.IsAlphaNumeric(byte(r))
}
