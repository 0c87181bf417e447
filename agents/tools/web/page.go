package web

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// pageText is what a reader came for: a page's title, address and content.
func pageText(page io.Reader, address *url.URL) (string, error) {
	document, err := parse(page)
	if err != nil {
		return "", err
	}
	r := renderer{base: address}
	if base := find(document, atom.Base); base != nil {
		if u, err := address.Parse(attribute(base, "href")); err == nil && onTheWeb(u) {
			r.base = u
		}
	}
	if title := find(document, atom.Title); title != nil && title.FirstChild != nil {
		r.words("Title: " + title.FirstChild.Data)
	}
	r.separate(newLine)
	r.words("URL: " + address.Redacted())
	r.separate(blankLine)
	heading := r.out.Len()
	r.node(cmp.Or(find(document, atom.Main), document), place{})
	switch {
	case r.out.Len() == heading:
		r.words("(the page has no text; it may need JavaScript)")
	case r.full():
		fmt.Fprintf(&r.out, "\n[cut at %d MiB of text]", maxBodyBytes>>20)
	}
	return r.out.String(), nil
}

// place is what a node's ancestors mean for it.
type place struct {
	inContent, inList, inDataTable, verbatim bool
}

type renderer struct {
	layout
	base *url.URL
}

func (r *renderer) children(n *html.Node, at place) {
	for child := range n.ChildNodes() {
		r.node(child, at)
	}
}

func (r *renderer) node(n *html.Node, at place) {
	switch {
	case r.full() || hidden(n) || furniture(n, at):
	case n.Type == html.TextNode && at.verbatim:
		r.write(n.Data)
	case n.Type == html.TextNode:
		r.words(n.Data)
	default:
		gap := gapAround(n.DataAtom, at)
		r.separate(gap)
		r.element(n, at)
		r.separate(gap)
	}
}

func (r *renderer) element(n *html.Node, at place) {
	switch n.DataAtom {
	case atom.Main, atom.Article, atom.Section:
		at.inContent = true
		r.children(n, at)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		at.inContent = true
		r.marked(strings.Repeat("#", int(n.Data[1]-'0'))+" ", func() { r.children(n, at) })
	case atom.Blockquote:
		r.marked("> ", func() { r.children(n, at) })
	case atom.Ul, atom.Ol:
		r.list(n, at)
	case atom.Table:
		// A table that holds tables or sections only arranges the page.
		at.inDataTable = attribute(n, "role") != "presentation" && find(n, atom.Table, atom.H1, atom.H2, atom.Pre) == nil
		r.children(n, at)
	case atom.Tr:
		r.row(n, at)
	case atom.Pre:
		at.verbatim = true
		r.write("```\n")
		r.children(n, at)
		r.separate(newLine)
		r.write("```")
	case atom.A:
		r.link(n, at)
	case atom.Img:
		if alt := strings.TrimSpace(attribute(n, "alt")); alt != "" {
			r.words("[image: " + alt + "]")
		}
	case atom.Sup: // or 10² would read as 102
		r.write("^")
		r.children(n, at)
	default:
		r.children(n, at)
	}
}

func (r *renderer) list(n *html.Node, at place) {
	at.inList = true
	number, err := strconv.Atoi(attribute(n, "start"))
	if err != nil {
		number = 1
	}
	for item := range n.ChildNodes() {
		if item.DataAtom != atom.Li {
			r.node(item, at)
			continue
		}
		mark := "- "
		if n.DataAtom == atom.Ol {
			mark = strconv.Itoa(number) + ". "
			number++
		}
		r.marked(mark, func() { r.node(item, at) })
	}
}

func (r *renderer) row(n *html.Node, at place) {
	if !at.inDataTable {
		r.children(n, at)
		return
	}
	const widestSpan = 20
	r.write("|")
	r.onOneLine(func() {
		for cell := range n.ChildNodes() {
			if (cell.DataAtom == atom.Td || cell.DataAtom == atom.Th) && !hidden(cell) {
				r.node(cell, at)
				span, _ := strconv.Atoi(attribute(cell, "colspan"))
				r.words(strings.Repeat(" |", min(max(span, 1), widestSpan)))
			}
		}
	})
}

func (r *renderer) link(n *html.Node, at place) {
	before := r.out.Len()
	r.children(n, at)
	href := strings.TrimSpace(attribute(n, "href"))
	label := strings.TrimSpace(r.out.String()[before:])
	if label == "" || at.verbatim || href == "" || href[0] == '#' {
		return
	}
	target, err := r.base.Parse(href)
	if err == nil && (onTheWeb(target) || target.Scheme == "mailto" || target.Scheme == "tel") && target.Redacted() != label {
		r.suffix(" (" + target.Redacted() + ")")
	}
}

// furniture reports what is not the page's content: code, controls and the site's frame.
func furniture(n *html.Node, at place) bool {
	switch attribute(n, "role") {
	case "navigation", "banner", "contentinfo", "search", "dialog", "alertdialog":
		return true
	}
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Noframes, atom.Noembed, atom.Iframe,
		atom.Svg, atom.Canvas, atom.Audio, atom.Video, atom.Nav, atom.Dialog, atom.Select, atom.Textarea:
		return true
	case atom.Header:
		return !at.inContent && find(n, atom.H1) == nil
	case atom.Footer, atom.Aside, atom.Button:
		return !at.inContent
	default:
		return false
	}
}

func gapAround(tag atom.Atom, at place) gap {
	switch tag {
	case atom.P, atom.Ul, atom.Ol, atom.Dl:
		if at.inList {
			return newLine
		}
		return blankLine
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Table, atom.Pre, atom.Blockquote,
		atom.Hr, atom.Article, atom.Section, atom.Figure:
		return blankLine
	case atom.Br, atom.Div, atom.Li, atom.Tr, atom.Td, atom.Th, atom.Dt, atom.Dd, atom.Caption, atom.Figcaption, atom.Header,
		atom.Footer, atom.Aside, atom.Address, atom.Details, atom.Summary, atom.Form, atom.Fieldset, atom.Legend, atom.Center:
		return newLine
	case atom.Button, atom.Label:
		return space
	default:
		return noGap
	}
}
