package markdown

import (
	"strings"
	"testing"
)

func sketch(nodes []Node) (text string) {
	for _, n := range nodes {
		if inner := n.Text + sketch(n.Children); n.Tag == "" {
			text += inner
		} else {
			text += strings.TrimSpace(n.Tag+" "+n.Href+n.Value) + "{" + inner + "}"
		}
	}
	return text
}

func TestTree(t *testing.T) {
	for source, want := range map[string]string{
		"# T\n\n**a** *b* ~~c~~ `<d>`\ne":      "h1{T}p{strong{a} em{b} s{c} code{<d>}\ne}",
		"- [x] a\n- b\n\n> q\n\n```\n<x>\n```": "ul{li{☑ a}li{b}}blockquote{p{q}}pre{<x>\n}",
		"|a|\n|-|\n|b|":                        "table{tr{th{a}}tr{td{b}}}",
		"<script>x</script> &lt; <std::s>":     "p{<script>x</script> < <std::s>}",
		"see https://a.example/x_y_z.":         "p{see a https://a.example/x_y_z{https://a.example/x_y_z}.}",
		"![cat](https://a.example/c.png)":      "p{a https://a.example/c.png{cat}}",
		"[a](javascript:x) [b](/api/status)":   "p{a b (/api/status)}",
		"[a](JaVa&#83;cript:x) ![b](data:x)":   "p{a b}",
		"0. a\n5. b":                           "ol{li 0{a}li 5{b}}",
		"+ a\n- b":                             "div{div{+ a}}div{div{- b}}",
		"a\n  b":                               "p{a\n  b}",
		"|a|\n|-|\n|b<br>c|":                   "table{tr{th{a}}tr{td{b\nc}}}",
		"**注意：**明天":                            "p{strong{注意：}明天}",
	} {
		if got := sketch(Tree(source)); got != want {
			t.Errorf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}
