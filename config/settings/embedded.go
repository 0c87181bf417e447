package settings

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"roost/config"
	"roost/config/yamledit"
)

// An embedded secret has no key of its own. It stands in an address, a command or a request's body,
// where only the words around it give it away.

// secretEnding is how the name of a flag, a parameter or a header ends if its value is a secret.
const secretEnding = `(?:token|secret|key|pass|password|passwd|passphrase|pwd|auth|authorization|credentials?|sig|signature|cookie)`

// clues are compiled on first use, to keep them out of every start. In each that has a group, the group is the secret.
var clues = sync.OnceValue(func() (c struct {
	inAddress, inComment, inCommand []*regexp.Regexp
	name, flag, assignment          *regexp.Regexp
},
) {
	compile := regexp.MustCompile
	c.inAddress = []*regexp.Regexp{
		compile(`://[^\s/@:]*:([^\s/]+)@`),
		compile(`(?i)[?&;][\w.-]*` + secretEnding + `=([^\s"'&;#,\]]+)`),
	}
	c.inComment = append(slices.Clone(c.inAddress),
		compile(`(?i)\B--?[\w-]*`+secretEnding+`["',]*\s+(?:#\s*- )?["']?([^\s"',\]#-][^\s"',\]]*)`),
		compile(`(?i)`+secretEnding+`=["']?([^\s"'&;,\]]+)`),
	)
	c.inCommand = append(slices.Clone(c.inAddress),
		compile(`(?i)\B--?[\w-]*`+secretEnding+`\s+("[^"]+"|'[^']+'|[^\s"'-]\S*)`),
		compile(`(?i)`+secretEnding+`(?:=|"?: ?)(?:Bearer |Basic )?("[^"]+"|'[^']+'|[^\s"';]+)`),
		compile(`(?:^|\s)(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`),
		compile(`:(\S+)@(?:tcp|unix)\(`),
	)
	c.name = compile(`(?i)` + secretEnding + `$`)
	c.flag = compile(`(?i)^--?[\w-]*` + secretEnding + `$`)
	c.assignment = compile(`(?i)^[\w.-]*` + secretEnding + `(?:=|: ?)(?:Bearer |Basic )?(.+)$`)
	return c
})

// spansOf finds the groups of some clues, without any quotes around them.
func spansOf(clues []*regexp.Regexp, text string) []yamledit.Span {
	var spans []yamledit.Span
	for _, clue := range clues {
		for _, match := range clue.FindAllStringSubmatchIndex(text, -1) {
			span := yamledit.Span{Start: match[2], End: match[3]}
			if first := text[span.Start]; (first == '"' || first == '\'') && span.End-span.Start > 2 {
				span = yamledit.Span{Start: span.Start + 1, End: span.End - 1}
			}
			spans = append(spans, span)
		}
	}
	return spans
}

// spansInArgument finds the secrets in one argument of a program. The argument before it is empty for the first.
func spansInArgument(previous, argument string) []yamledit.Span {
	isFlag := strings.HasPrefix(argument, "-")
	isPath := strings.HasPrefix(argument, "/") || strings.HasPrefix(argument, "./") || strings.HasPrefix(argument, "~/")
	// A -p also comes before ports, packages and {prompt}.
	afterP := previous == "-p" && !strings.ContainsAny(argument, "/{") && strings.ContainsFunc(argument, unicode.IsLetter)
	unexplained := previous != "" && !strings.HasPrefix(previous, "--")
	start := -1
	switch assignment := clues().assignment.FindStringSubmatchIndex(argument); {
	case !isFlag && !isPath && (afterP || clues().flag.MatchString(previous)), unexplained && looksLikePassword(argument):
		start = 0
	case assignment != nil:
		start = assignment[2]
	case (previous == "-u" || previous == "--user") && strings.Contains(argument, ":") && strings.ContainsFunc(argument, unicode.IsLetter):
		start = strings.Index(argument, ":") + 1
	case strings.HasPrefix(argument, "-p") && looksLikePassword(argument[len("-p"):]):
		start = len("-p")
	}
	if start < 0 || start == len(argument) {
		return spansOf(clues().inCommand, argument)
	}
	return []yamledit.Span{{Start: start, End: len(argument)}}
}

// looksLikePassword reports letters mixed with digits or signs, and with none of the separators that names and paths have.
func looksLikePassword(word string) bool {
	const shortest = 6
	return len(word) >= shortest && !strings.ContainsAny(word, "-_./:={ ") &&
		strings.ContainsFunc(word, unicode.IsLetter) && strings.ContainsAny(word, "0123456789!#$%^&?+")
}

// isArguments reports a key whose list is a command line.
func isArguments(key string) bool { return key == "args" || key == "command" }

// inArguments reports a path to one of a program's arguments.
func (p Path) inArguments() bool {
	if len(p) < 2 || !isArguments(p[len(p)-2]) {
		return false
	}
	_, err := strconv.Atoi(p[len(p)-1])
	return err == nil
}

// carrier is a value with the secrets that are embedded in it.
type carrier struct {
	place
	// secrets are parts of the value, in order. None overlaps another.
	secrets []yamledit.Span
}

// carriers lists the arguments of programs, and the other values that have embedded secrets.
func carriers(all []place) []carrier {
	var found []carrier
	for i, p := range all {
		if p.node.Kind != yaml.ScalarNode || p.is(config.SecretKind) || len(p.path) == 0 {
			continue
		}
		var spans []yamledit.Span
		switch key, value := p.path[len(p.path)-1], p.node.Value; {
		case p.path.inArguments():
			spans = spansInArgument(all[i-1].node.Value, value) // the first comes after its list, which has no value
		case isArguments(key) || key == "check":
			spans = spansOf(clues().inCommand, value)
		case p.is(config.JSONKind) && clues().name.MatchString(key):
			spans = []yamledit.Span{{End: len(value)}}
		case strings.Contains(value, "://"):
			spans = spansOf(clues().inAddress, value)
		}
		if len(spans) > 0 || p.path.inArguments() {
			found = append(found, carrier{p, merged(spans)})
		}
	}
	return found
}

// merged sorts spans, and joins those that overlap.
func merged(spans []yamledit.Span) []yamledit.Span {
	slices.SortFunc(spans, func(a, b yamledit.Span) int { return a.Start - b.Start })
	var joined []yamledit.Span
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start < joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// embeddedSpans notes the secrets that are embedded in a document's values, and says where its text has them.
func (m *mask) embeddedSpans(document *yamledit.Document, all []place, variables map[string]string) []yamledit.Span {
	var nodes []*yaml.Node
	var inValues []yamledit.Span
	for _, c := range carriers(all) {
		for _, name := range SavedVariables(c.node.Value) {
			m.addEmbedded(variables[name])
		}
		for _, span := range c.secrets {
			secret := c.node.Value[span.Start:span.End]
			for _, match := range patterns().reference.FindAllStringSubmatch(secret, -1) {
				m.addEmbedded(variables[match[1]])
				m.addEmbedded(strings.TrimPrefix(match[2], ":-"))
			}
			if !onlyRefers(secret) {
				m.addEmbedded(secret)
				m.placeholder(secret) // the text may have it only with escapes
				nodes = append(nodes, c.node)
				inValues = append(inValues, span)
			}
		}
	}
	return spansInText(document, nodes, inValues)
}

// spansInText says where a document's text has one part of each node's value.
func spansInText(document *yamledit.Document, nodes []*yaml.Node, inValues []yamledit.Span) []yamledit.Span {
	if len(nodes) == 0 {
		return nil
	}
	spans := document.Spans(nodes)
	for i, whole := range spans {
		// A value that is written with escapes, or over several lines, is hidden whole.
		if document.Text()[whole.Start:whole.End] == nodes[i].Value {
			spans[i] = yamledit.Span{Start: whole.Start + inValues[i].Start, End: whole.Start + inValues[i].End}
		}
	}
	return spans
}

// commentsIn finds what follows a # on each line. Lines that are only a comment join the one above.
func commentsIn(text string) []yamledit.Span {
	var comments []yamledit.Span
	start := 0
	for line := range strings.Lines(text) {
		before, _, found := strings.Cut(line, "#")
		last := len(comments) - 1
		if found && last >= 0 && comments[last].End == start && strings.TrimSpace(before) == "" {
			comments[last].End += len(line)
		} else if found {
			comments = append(comments, yamledit.Span{Start: start + len(before), End: start + len(line)})
		}
		start += len(line)
	}
	return comments
}

// commentSpans finds the secrets of commands and addresses that have been commented out.
func commentSpans(text string) []yamledit.Span {
	var spans []yamledit.Span
	for _, comment := range commentsIn(text) {
		for _, span := range spansOf(clues().inComment, text[comment.Start:comment.End]) {
			span = yamledit.Span{Start: comment.Start + span.Start, End: comment.Start + span.End}
			if !onlyRefers(text[span.Start:span.End]) {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

func (m *mask) addEmbedded(secret string) {
	if secret != "" {
		m.embedded = append(m.embedded, secret)
		m.addCredential(secret)
	}
}

// hasEmbedded reports a secret that is embedded in the file itself, and not by way of a variable.
func (m *mask) hasEmbedded(secret string) bool {
	return slices.Contains(m.embedded, secret) && slices.Contains(m.hidden, secret)
}

// hideEmbedded covers the file's embedded secrets where a text has them after their clue, however short they are.
func (m *mask) hideEmbedded(text string, coverOf func(secret string) string) string {
	if !slices.ContainsFunc(m.embedded, func(secret string) bool { return strings.Contains(text, secret) }) {
		return text
	}
	spans := merged(append(spansOf(clues().inCommand, text), spansInArgument("", text)...))
	var out strings.Builder
	done := 0
	for _, span := range spans {
		i := slices.IndexFunc(m.embedded, func(secret string) bool { return strings.HasPrefix(text[span.Start:], secret) })
		if i >= 0 && span.Start >= done {
			out.WriteString(text[done:span.Start] + coverOf(m.embedded[i]))
			done = span.Start + len(m.embedded[i])
		}
	}
	return out.String() + text[done:]
}

// hideUnder is hide for the value of a key. An argument may be a secret as a whole or from its colon on, and so may a field of a body.
func (m *mask) hideUnder(key, value string) string {
	for _, secret := range m.embedded {
		user, found := strings.CutSuffix(value, secret)
		if found && isArguments(key) && (user == "" || strings.HasSuffix(user, ":")) {
			return m.hide(user) + m.coverOf(secret)
		}
		if (value == secret || value == strconv.Quote(secret)) && clues().name.MatchString(key) {
			return m.coverOf(secret)
		}
	}
	return m.hide(value)
}
