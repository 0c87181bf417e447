package markdown_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"roost/channels/markdown"
)

// technical is what models write without a thought for Markdown. Each must be shown as written.
var technical = []string{
	`C:\Users\me\.ssh`, `C:\_old\*.txt`, `D:\`, `C:\Program Files\_x`, `\\nas\share\#1`, `\\?\C:\a`, `.\_build`, `%APPDATA%\_x`, `logs\*.txt`, `src\app\_gen`,
	`^\d+\.\d*$`, `(.*)a(.*)`, `[a-z]*[0-9]*`, `a\|b`, `\[\w+\]`, `[0-9](\.[0-9])`, `example\.com`, `"\n\t"`, `¯\_(ツ)_/¯`,
	`\(x_1 * y_2\)`, `\[a_1 *b* c_2\]`, `$a*b*c$`, `$x^* = y^*$`, `$$\{a\}_1 \\ _b_$$`, `\\`, `\frac{a}{b}`, "$5", "$HOME",
	"__init__.py", "__name__", "__set_name__", "snake_case_", "_private", "*args, **kwargs", "f(**a,**b)", "2*3*4", "x**2", "(a+b)**2", "a * b", "长*宽*高", "α*β*γ",
	"*.go", "**/*.ts", "src/**/a/**/b", "**/vendor/**", "*.*", "COUNT(*)", `"*"`, "/*c*/", "138****1234",
	`dir\_x`, `site\_build`, `pkg\__init__.py`, `my_app\_gen`, "int *p; char* q", "f(char **argv, char** env)", "Node *a; Node* b", "int *p or size_t* q",
	"*~ or a*", "*_test.go or a*", "~/a ~/b", "~5 to ~10", "List<String>", "<div>", "</p>", "<!-- c -->", "<a@x.io>", "a[i](x)", "[T](x)", "[1][2]", "[^1]", "a&b", "#hashtag", "C#",
	"https://x.io/?a=1&copy=1", "https://x.io/a_b_/__c__", "https://x.io/a。好", "a || b",
}

// styled is markup, and the text that it shows.
var styled = [][2]string{
	{"**注意：**明天", "注意：明天"}, {"これは**「重要」**です", "これは「重要」です"}, {"**중요(필수)**입니다", "중요(필수)입니다"},
	{"API**（旧）**已停用", "API（旧）已停用"}, {"他说~~“不”~~了", "他说“不”了"}, {"**Note:**text", "Note:text"}, {"**«да»**,", "«да»,"},
	{"و**مهم،**نعم", "ومهم،نعم"}, {"**सूचना।**कल", "सूचना।कल"}, {"*two words*", "two words"}, {"***both***", "both"},
	{"`a\\`", `a\`}, {`\*not bold\*`, "*not bold*"}, {`snake\_case`, "snake_case"}, {`\[draft\]`, "[draft]"}, {"[label](https://x.io)", "label"},
}

func treeText(nodes []markdown.Node) string {
	var text strings.Builder
	for _, n := range nodes {
		text.WriteString(n.Text + treeText(n.Children))
	}
	return text.String()
}

// shownEverywhere returns what each platform and the console show of source, by name.
func shownEverywhere(t *testing.T, source string) map[string]string {
	t.Helper()
	shown := map[string]string{"console": treeText(markdown.Tree(source))}
	for _, p := range platforms {
		_, texts := p.render(t, source)
		shown[p.name] = strings.Join(texts, "\n")
	}
	return shown
}

func TestNoCharacterOfMeaningIsLost(t *testing.T) {
	settings := []struct{ before, after string }{
		{"", ""}, {"# ", ""}, {"> ", ""}, {"- ", ""}, {"1. a\n   - ", ""}, {"a\n", "\n---"}, {"| h |\n|-|\n| ", " |"},
	}
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 3))
		setting := settings[random.IntN(len(settings))]
		source, want := "so", "so"
		for range 1 + random.IntN(6) {
			written := technical[random.IntN(len(technical))]
			shown := written
			switch kind := random.IntN(6); {
			case kind == 0:
				pair := styled[random.IntN(len(styled))]
				written, shown = pair[0], pair[1]
			case kind == 1 && !strings.Contains(written, "**"):
				written, shown = "**see "+written+" now**", "see "+written+" now"
			case kind == 2:
				written = "`" + written + "`"
			}
			source += " " + written + " and"
			want += " " + shown + " and"
		}
		if setting.after == " |" {
			source = strings.ReplaceAll(source, "|", `\|`)
		}
		source = setting.before + source + setting.after
		for name, shown := range shownEverywhere(t, source) {
			if !strings.Contains(ink(shown), ink(want)) {
				t.Fatalf("seed %d, %s: %q\nshows %q\n want %q", seed, name, source, shown, want)
			}
		}
	}
}

func TestEscapedTextIsShownAsItIs(t *testing.T) {
	texts := []string{"# a", "> a", "```", "a|b\n|-|-|", "&lt; &#42;", "<https://x.io>", "![a](https://x.io)", "$$\na\n$$"}
	texts = append(texts, technical...)
	for _, pair := range styled {
		texts = append(texts, pair[0])
	}
	for _, text := range texts {
		if got := treeText(markdown.Tree(markdown.Escape(text))); got != text {
			t.Errorf("%q shows as %q", text, got)
		}
	}
}

// Telegram's markup spells out both the text and its format, so it stands for all platforms here.
func TestWhatModelsWrite(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"**注意：**明天**下雨**", "<b>注意：</b>明天<b>下雨</b>"},
		{"见**https://x.io/a_b**了解", "见<b>https://x.io/a_b</b>了解"},
		{"*注意：*明天", "<i>注意：</i>明天"},
		{`**C:\temp\** is full`, `<b>C:\temp\</b> is full`},
		{"***.go** and **/help** and **a**/**b**", "<b>*.go</b> and <b>/help</b> and <b>a</b>/<b>b</b>"},
		{"**$5** or **6$**, \\$7", "<b>$5</b> or <b>6$</b>, $7"},
		{"__two words__ _one_ __init__", "<b>two words</b> <i>one</i> __init__"},
		{"make \\\n  all\nC:\\\nend", "make \\\n  all\nC:\\\nend"},
		{"root\n  child\n\tleaf", "root\n  child\n\tleaf"},
		{"1984. A year", "1984. A year"},
		{"1. a\n3. b\n3. c", "1. a\n3. b\n3. c"},
		{"1. a\n1. b", "1. a\n2. b"},
		{"007) a", "007) a"},
		{"1\\. a\n\\- b", "1. a\n- b"},
		{"+ fast\n- costly", "+ fast\n\n- costly"},
		{">5 days\n>= 3\n>>> f()", "&gt;5 days\n&gt;= 3\n&gt;&gt;&gt; f()"},
		{"> a\n>5", "<blockquote>a\n&gt;5</blockquote>"},
		{"* * * * *", "* * * * *"},
		{"# of items: 3\n#tag", "# of items: 3\n#tag"},
		{"Total\n---\na\n===", "Total\n\n──────────\n\na\n==="},
		{"See [1] and b[^2].\n\n[1]: https://x.io \"T\"\n[^2]: note", "See [1] and b[^2].\n\n[1]: https://x.io \"T\"\n[^2]: note"},
		{"An int *is* small, a double **is not**", "An int <i>is</i> small, a double <b>is not</b>"},
		{`my\_long\_name, \_\_init\_\_`, "my_long_name, __init__"},
		{
			"([The *Times*][1]), [Go][] [a][none] m[i][1] [2][1]\n\n[1]: https://x.io \"T\"\n[go]: <https://go.dev>",
			`(<a href="https://x.io">The</a> <i><a href="https://x.io">Times</a></i>), <a href="https://go.dev">Go</a> [a][none] m[i][1] [2][1]` +
				"\n\n[1]: https://x.io \"T\"\n[go]: https://go.dev",
		},
		{"Try:```js\na = *b*\n```\n**Done**", "Try:\n\n<pre><code class=\"language-js\">a = *b*</code></pre>\n\n<b>Done</b>"},
		{"~~~\nTry:```js\n```\n~~~", "<pre>Try:```js\n```</pre>"},
		{"```md\n```go\na\n```\n*b*\n```\n**Done**", "<pre><code class=\"language-md\">```go\na\n```\n*b*</code></pre>\n\n<b>Done</b>"},
		{"```md\na\n```\n```go\nb\n```", "<pre><code class=\"language-md\">a</code></pre>\n\n<pre><code class=\"language-go\">b</code></pre>"},
		{`Wow![a](https://x.io "Title")`, `Wow!<a href="https://x.io">a</a> (Title)`},
		{"[[1]](https://x.io?a=1&copy;b&amp;c)", `<a href="https://x.io?a=1&amp;copy;b&amp;c">[1]</a>`},
		{"So\n$$\na\n- b\n$$\nholds", "So\n\n<pre>$$\na\n- b\n$$</pre>\n\nholds"},
		{"\\begin{align}\na \\\\\n+ b\n\\end{align}", "<pre>\\begin{align}\na \\\\\n+ b\n\\end{align}</pre>"},
		{"```go main.go\na\n```", "main.go\n\n<pre><code class=\"language-go\">a</code></pre>"},
		{"|A|B|\n|-|-|\n|`a|b`|c|\n|$|x|$|d|\nafter", "<pre>A      B\n-----  -\na|b    c\n$|x|$  d</pre>\n\nafter"},
		{"|A|B|\n|-|-|\n|<br>|a<br>b<BR /> c|", "<b>A:</b> &lt;br&gt;\n<b>B:</b> a\nb\nc"},
	} {
		shownEverywhere(t, c.source)
		if parts := markdown.Render(c.source, markdown.Telegram); len(parts) != 1 || parts[0].Markup != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.source, parts[0].Markup, c.want)
		}
	}
}

func TestPathsCopiedFromSlackHoldNothingInvisible(t *testing.T) {
	for source, want := range map[string]string{
		"Move ~/a to ~/b.":                 "Move `~/a` to `~/b`.",
		"Edit (pkg/__init__.py) and a_b_c": "Edit (`pkg/__init__.py`) and a_b_c",
		"**Skip** *.go":                    "*Skip* `*.go`",
		`**See C:\José\_a\_b now**`:        "*See `C:\\José\\_a\\_b` now*",
		"Only ~/a":                         "Only ~/a",
	} {
		if got := markdown.Render(source, markdown.Slack)[0].Markup; got != want {
			t.Errorf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}
