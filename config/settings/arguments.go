package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"roost/config/yamledit"
	"roost/internal/cmdline"
)

// Any word among a program's arguments may be a password, so all that package cmdline calls private is hidden.
// Most such words are no secret, so unlike a credential, each is hidden only where it stands.

// splitCommandLine cuts the list under a key. A command's list starts with its program, while args have that beside them.
func splitCommandLine(key, program string, list []string) []cmdline.Argument {
	if key == "command" && len(list) > 0 {
		return append([]cmdline.Argument{{Public: list[0]}}, cmdline.Split(list[0], list[1:])...)
	}
	return cmdline.Split(program, list)
}

// privateArguments finds the private part of each argument that has one.
func privateArguments(all []place) map[*yaml.Node]string {
	private := map[*yaml.Node]string{}
	for _, p := range all {
		if p.node.Kind != yaml.MappingNode {
			continue
		}
		entries := maps.Collect(yamledit.Entries(p.node))
		var program string
		if command := entries["command"]; command != nil {
			program = command.Value
		}
		for key, list := range entries {
			misspelt := p.shape.Below(key) == nil && strings.HasPrefix(strings.ToLower(key), "arg")
			if !isArguments(key) && !misspelt {
				continue
			}
			nodes := itemsOf(list)
			var values []string
			for _, n := range nodes {
				values = append(values, n.Value)
			}
			for i, argument := range splitCommandLine(key, program, values) {
				if !onlyRefers(argument.Private) {
					private[nodes[i]] = argument.Private
				}
			}
		}
	}
	return private
}

// itemsOf lists a list's items, of which a single one needs no brackets.
func itemsOf(list *yaml.Node) []*yaml.Node {
	if list.Kind != yaml.SequenceNode {
		return []*yaml.Node{list}
	}
	var items []*yaml.Node
	for _, item := range yamledit.Entries(list) {
		items = append(items, item)
	}
	return items
}

// argumentSpans notes the private parts of a document's arguments, and says where its text has them.
// An argument in which a clue has shown the secret keeps the rest in sight, unless it is a command line itself.
func (m *mask) argumentSpans(document *yamledit.Document, all []place, variables map[string]string) []yamledit.Span {
	private := privateArguments(all)
	m.references = map[string]string{}
	for _, c := range carriers(all) {
		isScript := strings.ContainsFunc(c.node.Value, unicode.IsSpace) && !clues().assignment.MatchString(c.node.Value)
		if len(c.secrets) > 0 && !isScript {
			delete(private, c.node)
			m.explained = append(m.explained, unescape(c.node.Value))
		}
		if names := variablesIn(c.node.Value); len(names) == 1 && c.path.inArguments() && onlyRefers(c.node.Value) {
			m.references[variables[names[0]]] = c.node.Value
		}
	}
	var nodes []*yaml.Node
	var inValues []yamledit.Span
	for _, p := range all { // in the file's order, on which the placeholders' numbers depend
		if part, found := private[p.node]; found {
			m.private = append(m.private, part)
			m.placeholder(unescape(part)) // as a form has it
			nodes = append(nodes, p.node)
			inValues = append(inValues, yamledit.Span{Start: len(p.node.Value) - len(part), End: len(p.node.Value)})
		}
	}
	return spansInText(document, nodes, inValues)
}

// hideArguments covers the secrets and the private parts in a list of values.
func (m *mask) hideArguments(key, program string, list []any) {
	values := make([]string, len(list))
	for i, item := range list {
		values[i], _ = item.(string)
	}
	for i, argument := range splitCommandLine(key, program, values) {
		list[i] = m.hideArgument(argument)
	}
}

func (m *mask) hideArgument(argument cmdline.Argument) string {
	value := argument.Public + argument.Private
	hidden := m.hideUnder("args", value)
	if reference, found := m.references[value]; found && value != "" && (hidden != value || argument.Private != "") {
		return reference // which a form can save as it is
	}
	if onlyRefers(argument.Private) || slices.Contains(m.explained, value) {
		return hidden
	}
	return m.hide(argument.Public) + m.coverOf(argument.Private)
}

// commented are the patterns for a server that has been commented out. They are compiled on first use.
var commented = sync.OnceValue(func() (c struct{ program, list, item *regexp.Regexp }) {
	c.program = regexp.MustCompile(`\bcommand:[ \t]*["']?([^\s"',\[]+)`)
	c.list = regexp.MustCompile(`\b(args|command):[ \t]*(\[[^\]]*\]|(?:\r?\n[ \t]*#[ \t]*- .*)+)`)
	c.item = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'|[^\s,\[\]#]+`)
	return c
})

// commentedArgumentSpans finds the private parts of the arguments in comments.
func commentedArgumentSpans(text string) []yamledit.Span {
	var spans []yamledit.Span
	for _, comment := range commentsIn(text) {
		for _, list := range commented().list.FindAllStringSubmatchIndex(text[comment.Start:comment.End], -1) {
			var program string
			if above := commented().program.FindAllStringSubmatch(text[:comment.Start+list[0]], -1); above != nil {
				program = above[len(above)-1][1]
			}
			start := comment.Start + list[4]
			var values []string
			var ends []int
			for _, item := range commented().item.FindAllStringIndex(text[start:comment.Start+list[5]], -1) {
				word := strings.TrimRight(text[start+item[0]:start+item[1]], `"'`)
				values = append(values, strings.TrimLeft(word, `"'`))
				ends = append(ends, start+item[0]+len(word))
			}
			for i, argument := range splitCommandLine(text[comment.Start+list[2]:comment.Start+list[3]], program, values) {
				if !onlyRefers(argument.Private) {
					spans = append(spans, yamledit.Span{Start: ends[i] - len(argument.Private), End: ends[i]})
				}
			}
		}
	}
	return spans
}
