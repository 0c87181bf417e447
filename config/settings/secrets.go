package settings

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"roost/config"
	"roost/config/yamledit"
)

// shortestSecret is the length below which a secret is hidden only where it stands, since it would match ordinary words.
const shortestSecret = 8

const secretWords = `token|secret|key|password|passwd|authorization|proxy`

// patterns are compiled on first use, to keep them out of every start.
var patterns = sync.OnceValue(func() (p struct{ name, comment, line, word, reference, placeholder *regexp.Regexp }) {
	p.name = regexp.MustCompile(`(?i)` + secretWords + `|_pass$|_pwd$`)
	p.comment = regexp.MustCompile(`(?i)#.*?(?:` + secretWords + `)["']?\s*[:=][ \t]*["']?(?:(?:Bearer|Basic) )?([^\s"']{8,})`)
	p.line = regexp.MustCompile(`(?i)(?:` + secretWords + `|\burl|\benv|\bheaders|\bargs|\bcommand|\bcheck)["']?[ \t]*(?:[:=]|[ \t]|$)(.*)`)
	p.word = regexp.MustCompile(`[\w+=-]+(?::[\w+=-]+)?`)
	p.reference = regexp.MustCompile(`\$?\$\{([\w.]+)(:-[^}]*)?\}`)
	p.placeholder = regexp.MustCompile(`<secret-\d+>`)
	return p
})

// variablesIn names the variables that a value uses.
func variablesIn(value string) []string {
	if !strings.Contains(value, "${") {
		return nil
	}
	var names []string
	for _, match := range patterns().reference.FindAllStringSubmatch(value, -1) {
		if !strings.HasPrefix(match[0], "$$") {
			names = append(names, match[1])
		}
	}
	return names
}

// onlyRefers reports that a secret's value does no more than name variables, and so can be shown.
func onlyRefers(value string) bool {
	for _, name := range variablesIn(value) {
		value = strings.NewReplacer("${"+name+"}", "", "${"+name+":-}", "").Replace(value)
	}
	return slices.Contains([]string{"", "Bearer", "Basic", "none"}, strings.TrimSpace(value))
}

// holdsCredential tells a key or a token from the harmless values that may share its places, as in env: {MODE: production}.
func holdsCredential(p place, value string) bool {
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		return AddressHoldsSecret(value)
	}
	inMap := p.around != nil && p.around.Kind == config.MapKind
	return !inMap || patterns().name.MatchString(p.path[len(p.path)-1]) || config.LooksRandom(value)
}

// AddressHoldsSecret reports a URL that may let its reader in: by a login, a query or a random part.
func AddressHoldsSecret(address string) bool {
	parsed, err := url.Parse(address)
	return err != nil || parsed.User != nil || parsed.RawQuery != "" || config.LooksRandom(address)
}

// mask hides one file's secrets behind numbered placeholders, and can put them back.
// The numbers depend only on the text and the variables, so nothing is kept between the two.
type mask struct {
	// text is the file's, with its secrets hidden. It has the same lines.
	text string
	// hidden has the text behind each placeholder, in order.
	hidden []string
	// credentials are the secrets that are hidden wherever they turn up, longest first.
	credentials []string
	// guesses are those of the credentials that only look like one.
	guesses []string
	// embedded are the secrets that stand inside other values, longest first.
	embedded []string
	// private are the parts of programs' arguments that are hidden although nothing shows them to be secret.
	private []string
	// explained are the values in which a clue has shown what is secret.
	explained []string
	// references has the arguments that only name a variable, by that variable's value.
	references map[string]string
}

// newMask finds the secrets of a file, even one that is not valid. The document is nil if the text is not YAML.
func newMask(text string, document *yamledit.Document, variables map[string]string) *mask {
	m := &mask{}
	for name, value := range variables {
		named := patterns().name.MatchString(name) && holdsCredential(place{}, value)
		if named || config.LooksRandom(value) || len(spansOf(clues().inCommand, value)) > 0 {
			m.addCredential(value)
		}
	}
	spans := append(commentSpans(text), commentedArgumentSpans(text)...)
	if document != nil {
		all := places(document)
		spans = slices.Concat(spans, document.Spans(m.secretScalars(all, variables)), m.embeddedSpans(document, all, variables), m.argumentSpans(document, all, variables))
		m.credentials = append(m.credentials, runTogether(all)...)
	} else {
		spans = slices.Concat(spans, suspectLines(text), spansOf(clues().inAddress, text))
	}
	for _, comment := range commentsIn(text) {
		for _, match := range patterns().comment.FindAllStringSubmatch(text[comment.Start:comment.End], -1) {
			if !strings.Contains(match[1], "${") {
				m.addCredential(match[1])
			}
		}
	}
	m.addGuesses(text)
	m.credentials = longestFirst(m.credentials)
	m.embedded = longestFirst(m.embedded)
	m.text = m.cover(text, append(spans, m.occurrences(text)...))
	return m
}

func longestFirst(texts []string) []string {
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(texts)
}

// addGuesses notes the words that look like tokens, wherever they stand.
func (m *mask) addGuesses(text string) {
	for line := range strings.Lines(text) {
		if !config.LooksRandom(line) { // which is quicker than cutting it into words
			continue
		}
		for _, word := range patterns().word.FindAllString(line, -1) {
			if guess := withoutKey(word); config.LooksRandom(guess) && !slices.Contains(m.credentials, guess) {
				m.guesses = append(m.guesses, guess)
				m.credentials = append(m.credentials, guess)
			}
		}
	}
}

// runTogether lists the keys that have swallowed their secret, as in {token:value} and env: {KEY=value}.
func runTogether(all []place) []string {
	var keys []string
	for _, p := range all {
		if p.node.Kind != yaml.MappingNode {
			continue
		}
		for key := range yamledit.Entries(p.node) {
			at := strings.IndexAny(key, ":=")
			if at > 0 && at < len(key)-1 && (p.holdsSecrets() || patterns().name.MatchString(key[:at])) && !strings.Contains(key, "${") {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// withoutKey leaves "apiKey:" in sight where a secret follows it with no space.
func withoutKey(word string) string {
	if key, value, found := strings.Cut(word, ":"); found && patterns().name.MatchString(key) && !config.LooksRandom(key) {
		return value
	}
	return word
}

func (m *mask) addCredential(value string) {
	if value = strings.TrimSpace(value); len(value) >= shortestSecret {
		m.credentials = append(m.credentials, value)
	}
	// An error may quote an address in another form, or only its password.
	if strings.Contains(value, "://") {
		for _, span := range spansOf(clues().inAddress, value) {
			if span.End-span.Start >= shortestSecret && !strings.Contains(value[span.Start:span.End], "${") {
				m.credentials = append(m.credentials, value[span.Start:span.End])
			}
		}
	}
}

// secretScalars lists the values that stand where secrets go, and notes the credentials among them and their variables.
func (m *mask) secretScalars(all []place, variables map[string]string) []*yaml.Node {
	var scalars []*yaml.Node
	for _, p := range all {
		if p.node.Kind != yaml.ScalarNode || !p.is(config.SecretKind) && !mayBeMisplacedSecret(p) {
			continue
		}
		for _, name := range variablesIn(p.node.Value) {
			if p.shape != nil && holdsCredential(p, variables[name]) {
				m.addCredential(variables[name])
			}
		}
		if onlyRefers(p.node.Value) {
			continue
		}
		scalars = append(scalars, p.node)
		if p.shape != nil && holdsCredential(p, p.node.Value) {
			m.addCredential(p.node.Value)
		}
	}
	return scalars
}

// mayBeMisplacedSecret reports a value that cannot stand where it does, and may have been meant as a secret.
func mayBeMisplacedSecret(p place) bool {
	if p.shape != nil {
		// As in "env: KEY=value", or in a section whose only line is "token:value".
		return p.holdsSecrets() || p.is(config.SectionKind) && p.shape.Short == "" && patterns().name.MatchString(p.node.Value)
	}
	isSecret := func(key config.Key) bool { return key.Shape.Kind == config.SecretKind }
	besideSecret := p.around != nil && slices.ContainsFunc(p.around.Keys, isSecret) && len(p.node.Value) >= shortestSecret
	return besideSecret || slices.ContainsFunc(p.path, func(key string) bool {
		return key == "env" || key == "headers" || key == "url" || patterns().name.MatchString(key) && !strings.Contains(key, "Per")
	})
}

// suspectLines stands in for the tree of a file that cannot be parsed. It errs towards hiding:
// whatever follows a key that may lead to a secret, on its line or indented below it.
func suspectLines(text string) []yamledit.Span {
	var spans []yamledit.Span
	start, blockIndent := 0, -1
	for whole := range strings.Lines(text) {
		line := strings.TrimRight(whole, " \t\r\n")
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		from := len(line)
		if line == "" || blockIndent >= 0 && indent > blockIndent {
			from = indent
		} else if indent == blockIndent && strings.HasPrefix(line[indent:], "- ") && !strings.Contains(line, ": ") { // a list's items need no indent
			from = indent + len("- ")
		} else if match := patterns().line.FindStringSubmatchIndex(line); match != nil {
			from = match[2]
			blockIndent = indent
		} else {
			blockIndent = -1
		}
		const punctuation = " \t\"'{[,]}"
		value := strings.Trim(line[from:], punctuation)
		if value != "" && !onlyRefers(strings.Trim(line[from:], " \t\"'")) {
			at := start + from + strings.Index(line[from:], value)
			spans = append(spans, yamledit.Span{Start: at, End: at + len(value)})
		}
		start += len(whole)
	}
	return spans
}

// occurrences finds the credentials in a text. It also finds what looks like a placeholder already, which restore would mistake.
func (m *mask) occurrences(text string) []yamledit.Span {
	var spans []yamledit.Span
	for _, secret := range slices.Concat(m.credentials, patterns().placeholder.FindAllString(text, -1)) {
		for at := 0; ; {
			i := strings.Index(text[at:], secret)
			if i < 0 {
				break
			}
			at += i + len(secret)
			spans = append(spans, yamledit.Span{Start: at - len(secret), End: at})
		}
	}
	return spans
}

// cover puts placeholders over spans of a text, which may overlap. Each line of a span gets its own.
func (m *mask) cover(text string, spans []yamledit.Span) string {
	slices.SortFunc(spans, func(a, b yamledit.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		start := max(span.Start, done)
		if span.End <= start {
			continue
		}
		out.WriteString(text[done:start])
		for line := range strings.Lines(text[start:span.End]) {
			if secret := strings.TrimSpace(line); secret != "" {
				line = strings.Replace(line, secret, m.placeholder(secret), 1)
			}
			out.WriteString(line)
		}
		done = span.End
	}
	return out.String() + text[done:]
}

func (m *mask) placeholder(secret string) string {
	if !slices.Contains(m.hidden, secret) {
		m.hidden = append(m.hidden, secret)
	}
	return "<secret-" + strconv.Itoa(slices.Index(m.hidden, secret)+1) + ">"
}

// hide covers the secrets in a value or a message. Those that the file's text does not have cannot be restored.
func (m *mask) hide(text string) string {
	for _, secret := range m.credentials {
		if strings.Contains(text, secret) {
			text = strings.ReplaceAll(text, secret, m.coverOf(secret))
		}
	}
	return m.hideEmbedded(text, m.coverOf)
}

func (m *mask) coverOf(secret string) string {
	if slices.Contains(m.hidden, secret) {
		return m.placeholder(secret)
	}
	return storedSecret
}

// redact is hide for a report, which is not edited and sent back. It leaves the guesses, which may be ids that the report needs.
func (m *mask) redact(text string) string {
	for _, secret := range m.credentials {
		if strings.Contains(text, secret) && !slices.Contains(m.guesses, secret) {
			text = strings.ReplaceAll(text, secret, storedSecret)
		}
	}
	return m.hideEmbedded(text, func(string) string { return storedSecret })
}

// standsFor is the secret behind a placeholder.
func (m *mask) standsFor(placeholder string) (secret string, known bool) {
	number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(placeholder, "<secret-"), ">"))
	if err != nil || number < 1 || number > len(m.hidden) {
		return "", false
	}
	return m.hidden[number-1], true
}

// uncovered finds a placeholder of a typed text whose secret can be read in shown, which is what that text comes to.
func (m *mask) uncovered(typed, shown string) (placeholder string) {
	all := patterns().placeholder
	shown = all.ReplaceAllString(shown, "")
	inSight := all.ReplaceAllString(typed, "")
	for _, placeholder := range all.FindAllString(typed, -1) {
		if secret, known := m.standsFor(placeholder); known && strings.Contains(shown, secret) && !strings.Contains(inSight, secret) {
			return placeholder
		}
	}
	return ""
}

// withoutMended drops from a typed text the placeholders on lines that are much as they were. A file that
// does not load hides whatever might be a secret, and mending it rightly brings some of that into sight.
func (m *mask) withoutMended(typed string) string {
	const mostSlips = 2
	lettersOf := func(line string) string { return strings.Join(strings.FieldsFunc(line, isLayout), "") }
	var out strings.Builder
	for line := range strings.Lines(typed) {
		placeholder := patterns().placeholder.FindString(line)
		wasMended := func(old string) bool {
			return strings.Contains(old, placeholder) && strings.Count(line, "#") <= strings.Count(old, "#") &&
				levenshtein.ComputeDistance(lettersOf(old), lettersOf(line)) <= mostSlips
		}
		if placeholder != "" && slices.ContainsFunc(strings.Split(m.text, "\n"), wasMended) {
			line = patterns().placeholder.ReplaceAllString(line, "")
		}
		out.WriteString(line)
	}
	return out.String()
}

func isLayout(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }

// restore undoes the hiding. It reports the first placeholder that stands for nothing, if there is one.
func (m *mask) restore(text string) (restored, unknown string) {
	restored = patterns().placeholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		secret, known := m.standsFor(placeholder)
		if !known {
			unknown = cmp.Or(unknown, placeholder)
			return placeholder
		}
		return secret
	})
	return restored, unknown
}
