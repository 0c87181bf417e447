package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/util"
)

func (w *walker) inlines(parent ast.Node, f format) {
	for n := range parent.Children() {
		w.inline(n, f)
	}
}

func (w *walker) inline(n ast.Node, f format) {
	switch n := n.(type) {
	case *ast.Text:
		w.words(unescape(n.Value.Bytes(w.source)), f)
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.separate(1)
		}
	case *ast.CodeSpan:
		if f.role != link {
			f.role, f.style = codeSpan, 0
		}
		w.words(w.codeSpan(n), f)
	case *ast.Emphasis:
		f.style |= italic
		w.inlines(n, f)
	case *ast.Strong:
		f.style |= bold
		w.inlines(n, f)
	case *tables.Strikethrough:
		f.style |= struck
		w.inlines(n, f)
	case *ast.Link:
		w.link(n, n.Destination.Bytes(w.source), f)
	case *ast.Image:
		w.link(n, n.Destination.Bytes(w.source), f)
	case *ast.AutoLink:
		w.words(w.autoLink(n), f)
	}
}

func (w *walker) autoLink(n *ast.AutoLink) string {
	address := n.Label.Str(w.source)
	email := n.Destination.Str(w.source) != address // it has gained "mailto:"
	if _, web, _ := cutURL(address); web == "" && !email {
		return "<" + address + ">" // such as <std::string>
	}
	return address
}

// words writes inline text. Each span of a link will carry the target.
func (w *walker) words(text string, f format) {
	if w.repeat(len(f.target)) {
		w.write(text, f)
	}
}

func (w *walker) codeSpan(n *ast.CodeSpan) string {
	code := n.Value.Value(w.source)
	// The parser has unescaped the code that it owns, but not that of spare cells.
	if w.inCell && !n.Value.IsOwned() {
		return strings.ReplaceAll(code, `\|`, "|")
	}
	return code
}

// link writes a link or an image. One that cannot be a link becomes "label (destination)".
func (w *walker) link(n ast.Node, written []byte, f format) {
	if !w.repeat(len(written)) {
		return
	}
	destination := unescape(written)
	look := f
	target, linked := linkTarget(destination, w.limit)
	if linked && f.role != link {
		look.role, look.target = link, target
	}
	start := w.text.Len()
	w.inlines(n, look)
	switch label := strings.TrimSpace(w.text.String()[start:]); {
	case !worthShowing(destination):
	case isBlank(label):
		w.words(destination, f)
	case !linked && label != destination:
		w.words(" ("+destination+")", f)
	}
}

// unescape resolves backslash escapes and character references, each only once.
func unescape(source []byte) string {
	const longestReference = len("&CounterClockwiseContourIntegral;")
	var text strings.Builder
	text.Grow(len(source))
	for {
		i := bytes.IndexAny(source, `\&`)
		if i < 0 {
			text.Write(source)
			return text.String()
		}
		text.Write(source[:i])
		source = source[i:]
		resolved, size := source[:1], 1
		if source[0] == '\\' {
			if len(source) > 1 && util.IsPunct(source[1]) {
				resolved, size = source[1:2], 2
			}
		} else if name, _, ok := bytes.Cut(source[1:min(len(source), longestReference)], []byte(";")); ok {
			if character, ok := characterNamed(string(name)); ok {
				resolved, size = []byte(strings.ReplaceAll(clean(character), "\n", " ")), len(name)+2
			}
		}
		text.Write(resolved)
		source = source[size:]
	}
}

func characterNamed(name string) (string, bool) {
	if number, ok := strings.CutPrefix(name, "#"); ok {
		return html.UnescapeString("&" + name + ";"), strings.Trim(number, "xX0123456789abcdefABCDEF") == ""
	}
	if entity, ok := util.LookUpHTML5EntityByName(name); ok {
		return string(entity.Characters), true
	}
	return "", false
}
