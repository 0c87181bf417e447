package markdown

import (
	"strconv"
	"strings"
)

// flattener writes blocks into a document.
type flattener struct {
	builder
	links  linkRules
	budget *repeatBudget
	depth  int // of lists
}

// flatten returns what source shows, or false if that is far longer than source.
func flatten(source string, limit int) (document, bool) {
	blocks := parse(source)
	w := flattener{links: newLinkRules(blocks, limit), budget: newRepeatBudget(source)}
	w.text.Grow(len(source))
	w.blocks(blocks, format{}, 2)
	return w.document(), !w.budget.exceeded()
}

// repeatBudget bounds the text that the source holds once but the reply shows many times:
// a link's target for each span of its label, and a table's labels for each row.
type repeatBudget struct {
	bytes int
}

func newRepeatBudget(source string) *repeatBudget {
	return &repeatBudget{bytes: 64<<10 + 16*len(source)}
}

// spend reports whether there is room for size more bytes.
func (b *repeatBudget) spend(size int) bool {
	b.bytes = max(b.bytes-size, -1)
	return !b.exceeded()
}

func (b *repeatBudget) exceeded() bool {
	return b.bytes < 0
}

// blocks writes blocks with gap newlines between them.
func (w *flattener) blocks(blocks []block, f format, gap int) {
	for i, b := range blocks {
		if i > 0 {
			w.separate(gap)
		}
		w.block(b, f)
	}
}

func (w *flattener) block(b block, f format) {
	switch b.kind {
	case paragraphBlock:
		w.inlines(parseInlines(b.text, w.links), f)
	case headingBlock:
		f.style |= bold
		if w.depth == 0 {
			f.heading = b.level
		}
		w.inlines(parseInlines(b.text, w.links), f)
	case verbatimBlock:
		if !isBlank(b.text) {
			w.separate(1)
			w.write(strings.Trim(b.text, "\n"), format{role: codeBlock, language: b.language})
		}
	case quoteBlock:
		// Quotes within quotes are flattened: no platform nests them.
		f.quoted = true
		w.separate(1)
		w.blocks(b.children, f, 2)
	case listBlock:
		w.list(b, f)
	case tableBlock:
		w.table(b.table, f)
	case ruleBlock:
		w.write("──────────", f)
	}
}

func (w *flattener) inlines(inlines []inline, base format) {
	for _, in := range inlines {
		f := base
		f.style |= in.style
		switch {
		case in.target != "":
			f.role = link
			f.target = in.target
		case in.code:
			f.role = codeSpan
			f.style = 0
		}
		for line := range strings.Lines(in.text) {
			words, endsLine := strings.CutSuffix(line, "\n")
			w.words(words, f)
			if endsLine {
				w.separate(1)
			}
		}
	}
}

// words writes text within a line. Each span of a link will carry the target.
func (w *flattener) words(text string, f format) {
	if w.budget.spend(len(f.target)) {
		w.write(text, f)
	}
}

func (w *flattener) list(list block, f format) {
	gap := 2
	if list.tight {
		gap = 1
	}
	bullet := "• "
	if w.depth%2 == 1 {
		bullet = "◦ "
	}
	outer := w.indent
	w.depth++
	for i, item := range list.items {
		if i > 0 {
			w.separate(gap)
		}
		switch {
		case item.number != "":
			w.write(item.number+" ", numberFormat(list.items, i, f))
		case item.sign != "":
			w.write(item.sign+" ", f)
		case item.checkBox == "":
			w.write(bullet, f)
		}
		w.write(item.checkBox, f)
		w.indent = outer + "   "
		w.blocks(item.children, f, gap)
		w.indent = outer
	}
	w.depth--
}

// numberFormat lets a platform take an item's number for its own list marker only if,
// counting from the first item, the platform would show the same number.
func numberFormat(items []listItem, i int, f format) format {
	first, err := strconv.Atoi(strings.TrimSuffix(items[0].number, "."))
	if err == nil && first > 0 && items[i].number == strconv.Itoa(first+i)+"." {
		f.role = listNumber
	}
	return f
}
