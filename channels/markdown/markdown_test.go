package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"roost/channels/markdown"
)

func ExampleRender() {
	for _, part := range markdown.Render("**Done:** see [the log](https://example.com/log) & retry.", markdown.Slack) {
		fmt.Println(part.Markup)
		fmt.Println(part.Plain)
	}
	// Output:
	// *Done:* see <https://example.com/log|the log> &amp; retry.
	// Done: see the log (https://example.com/log) &amp; retry.
}

func TestDialects(t *testing.T) {
	for _, c := range []struct{ name, source, telegram, slack, discord string }{
		{
			"prose", "Hello there.\nSecond line.\n\nBye!",
			"Hello there.\nSecond line.\n\nBye!",
			"Hello there.\nSecond line.\n\nBye!",
			"Hello there.\nSecond line.\n\nBye!",
		},
		{"styles", "**a *b* c** ~~d~~", "<b>a <i>b</i> c</b> <s>d</s>", "*a _b_ c* ~d~", "**a *b* c** ~~d~~"},
		{"style over two lines", "**a\nb**", "<b>a</b>\n<b>b</b>", "*a*\n*b*", "**a**\n**b**"},
		{"style within Chinese", "是**重点**的", "是<b>重点</b>的", "是\u200b*重点*\u200b的", "是**重点**的"},
		{"code within a style", "**a `b` c**", "<b>a</b> <code>b</code> <b>c</b>", "*a* `b` *c*", "**a** `b` **c**"},
		{"headings", "## A\n#### B", "<b>A</b>\n\n<b>B</b>", "*A*\n\n*B*", "## A\n\n**B**"},
		{
			"HTML", "<b>a</b> & <std::map>",
			"&lt;b&gt;a&lt;/b&gt; &amp; &lt;std::map&gt;",
			"&lt;b&gt;a&lt;/b&gt; &amp; &lt;std::map&gt;",
			"<b>a</b> & <std::map>",
		},
		{
			"references", `&copy; &#38;lt; \&lt; &notit;`,
			"© &amp;lt; &amp;lt; &amp;notit;",
			"© &amp;lt; &amp;lt; &amp;notit;",
			"© &lt; &lt; &notit;",
		},
		{
			"marks within words", "snake_case 2*3*4 1~2 3~4",
			"snake_case 2*3*4 1~2 3~4",
			"snake_case 2*3*4 1~2 3~4",
			`snake_case 2\*3\*4 1\~2 3\~4`,
		},
		{"escaped marks", `\*a\*`, "*a*", "\u00ad*\u00ada\u00ad*\u00ad", `\*a\*`},
		{"escaped blocks", "\\# a\n\\> b", "# a\n&gt; b", "# a\n\u00ad&gt; b", "\\# a\n\\> b"},
		{"code span", "`__init__ <a>`", "<code>__init__ &lt;a&gt;</code>", "`__init__ &lt;a&gt;`", "`__init__ <a>`"},
		{"quote mark in code", "``> a`b``", "<code>&gt; a`b</code>", "\u00ad&gt; a\u00ad`\u00adb", "``> a`b``"},
		{"backtick in code", "``a`b``", "<code>a`b</code>", "a\u00ad`\u00adb", "``a`b``"},
		{
			"fence", "```go\nif a < b {\n\n\tc()\n```",
			"<pre><code class=\"language-go\">if a &lt; b {\n\n\tc()</code></pre>",
			"```\nif a &lt; b {\n\n\tc()\n```",
			"```go\nif a < b {\n\n\tc()\n```",
		},
		{"fence in code", "~~~\n```\n~~~", "<pre>```</pre>", "```\n``\u200b`\n```", "```\n``\u200b`\n```"},
		{"nested quotes", "> a\n> > b\n\nc", "<blockquote>a\n\nb</blockquote>\n\nc", "> a\n> \n> b\n\nc", "> a\n> \n> b\n\nc"},
		{
			"nested lists", "- a\n  - b\n    c\n- [x] d\n- [ ] e",
			"• a\n   ◦ b\n      c\n☑ d\n☐ e",
			"• a\n   ◦ b\n      c\n☑ d\n☐ e",
			"• a\n   ◦ b\n      c\n☑ d\n☐ e",
		},
		{
			"repeated ones", "1. a\n1. b\n   1. c\n1. d",
			"1. a\n2. b\n   1. c\n3. d",
			"1. a\n2. b\n   1. c\n3. d",
			"1. a\n2. b\n   1. c\n3. d",
		},
		{"quote in a language", "```\">\na\n```", "\"&gt;\n\n<pre>a</pre>", "\"&gt;\n\n```\na\n```", "\">\n\n```\na\n```"},
		{"path", `C:\me\.ssh\_a`, `C:\me\.ssh\_a`, `C:\me\.ssh\_a`, `C:\\me\\.ssh\\\_a`},
		{"CJK punctuation in a style", "**注意：**明天", "<b>注意：</b>明天", "*注意：*\u200b明天", "**注意：**明天"},
		{"URL before punctuation", "https://x.io! https://x.io。", "https://x.io! https://x.io。", "<https://x.io>! <https://x.io>。", "<https://x.io>! <https://x.io>。"},
		{"marks in a label", "[_a](https://x.io)", `<a href="https://x.io">_a</a>`, "<https://x.io|_a>", `\_a (https://x.io)`},
		{"countdown", "3. a\n2. b", "3. a\n2. b", "3. a\n2. b", "3. a\n2\\. b"},
		{
			"link", "[a](https://x.io/(b)?c&d)",
			`<a href="https://x.io/(b)?c&amp;d">a</a>`,
			"<https://x.io/(b)?c&amp;d|a>",
			"[a](https://x.io/%28b%29?c&d)",
		},
		{
			"image and definition", "![a](https://x.io)\n\n[s]: note",
			"<a href=\"https://x.io\">a</a>\n\n[s]: note",
			"<https://x.io|a>\n\n[s]: note",
			"[a](https://x.io)\n\n\\[s\\]: note",
		},
		{
			"bare URL", "See https://x.io/__a__/*b*/c_.",
			"See https://x.io/__a__/*b*/c_.",
			"See <https://x.io/__a__/*b*/c_>.",
			"See https://x.io/__a__/*b*/c_.",
		},
		{"URL before code", "https://x.io` a`", "https://x.io<code> a</code>", "<https://x.io>\u200b` a`", "<https://x.io>` a`"},
		{"styled URL", "**https://x.io**", "<b>https://x.io</b>", "*<https://x.io>*", "**https://x.io**"},
		{
			"unsafe targets", "[a](docs/a.md) [b](javascript:x) [c](tg://user?id=1) ![d](data:image/png;base64,AA)",
			"a (docs/a.md) b c d",
			"a (docs/a.md) b c d",
			"a (docs/a.md) b c d",
		},
		{
			"mentions", "@here <!channel> <@U1>",
			"@here &lt;!channel&gt; &lt;@U1&gt;",
			"@\u200bhere &lt;!channel&gt; &lt;@U1&gt;",
			"@here <!channel> <@U1>",
		},
		{
			"narrow table", "a|b\n-|-:\n中文|1\n`x\\|y`|100",
			"<pre>a       b\n----  ---\n中文    1\nx|y   100</pre>",
			"```\na       b\n----  ---\n中文    1\nx|y   100\n```",
			"```\na       b\n----  ---\n中文    1\nx|y   100\n```",
		},
		{
			"wide table", "A|B\n-|-\nx|far too wide for the screen of a phone\ny|z",
			"<b>A:</b> x\n<b>B:</b> far too wide for the screen of a phone\n\n<b>A:</b> y\n<b>B:</b> z",
			"*A:* x\n*B:* far too wide for the screen of a phone\n\n*A:* y\n*B:* z",
			"**A:** x\n**B:** far too wide for the screen of a phone\n\n**A:** y\n**B:** z",
		},
		{"spare cells", "|a|\n|-|\n|b|c|\n- d", "<pre>a\n---\nb|c</pre>\n\n• d", "```\na\n---\nb|c\n```\n\n• d", "```\na\n---\nb|c\n```\n\n• d"},
		{"nothing but markup", "```", "```", "\u00ad`\u00ad\u00ad`\u00ad\u00ad`\u00ad", "\\`\\`\\`"},
		{"control characters", "a\u0000b\r\nc", "a�b\nc", "a�b\nc", "a�b\nc"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for i, want := range []string{c.telegram, c.slack, c.discord} {
				if parts, _ := platforms[i].render(t, c.source); len(parts) != 1 || parts[0].Markup != want {
					t.Errorf("%s:\n got %#v\nwant %#v", platforms[i].name, parts, want)
				}
			}
		})
	}
}

func TestLongLinkTargetsSurvive(t *testing.T) {
	for _, p := range platforms {
		for size := 100; size < 6000; size += 370 {
			target := "https://x.io/" + strings.Repeat("abcdefghi&", size/10)
			parts, _ := p.render(t, "[label]("+target+")")
			var plain strings.Builder
			for _, part := range parts {
				text, _ := p.readPlain(part.Plain)
				plain.WriteString(ink(text))
			}
			if plain.String() != "label("+target+")" {
				t.Errorf("%s lost some of a target of %d bytes", p.name, size)
			}
		}
	}
}
