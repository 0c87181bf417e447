package config

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"roost/config/yamledit"
)

// maxFileSize is ten times what 10,000 bindings need.
const maxFileSize = 16 << 20

// path is the way to a value, such as bindings[2].match.channel.
type path string

func (p path) index(i int) path { return p + path("["+strconv.Itoa(i)+"]") }

func child[S ~string](p path, key S) path {
	if p == "" {
		return path(key)
	}
	return p + "." + path(key)
}

// source remembers where each value stood in a file, and what was found wrong there.
type source struct {
	file  string
	lines map[path]int
	// expanded has, for each value that came from a variable, the reference as it was written.
	expanded map[string]string

	files       Files
	filesDigest string

	faults   Problems // stop the file from loading
	missing  Problems // let it load, but stop a gateway from starting: see Config.Ready
	warnings Problems
}

func (s *source) fault(at path, format string, args ...any) {
	s.faults = append(s.faults, s.problem(at, fmt.Sprintf(format, args...)))
}

func (s *source) lacks(at path, format string, args ...any) {
	s.missing = append(s.missing, s.problem(at, fmt.Sprintf(format, args...)))
}

func (s *source) warn(at path, format string, args ...any) {
	s.warnings = append(s.warnings, s.problem(at, fmt.Sprintf(format, args...)))
}

func (s *source) has(at path) bool { return s.lines[at] > 0 }

// problem places a message at a value, or at the nearest section around it that the file has.
func (s *source) problem(at path, message string) Problem {
	message = s.conceal(message)
	if len(s.lines) == 0 {
		return Problem{Message: message}
	}
	near := at
	for near != "" && !s.has(near) {
		near = near[:max(0, strings.LastIndexAny(string(near), ".["))]
	}
	return Problem{File: s.file, Line: s.lines[near], Key: s.conceal(string(at)), Message: message}
}

// Format prints a config as its file's name: fmt would show the secrets in unexported fields.
func (c *Config) Format(out fmt.State, _ rune) { fmt.Fprint(out, c.Home.ConfigFile) }

// conceal keeps a secret that was put in the wrong place out of the message that says so.
func (s *source) conceal(message string) string {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" \"'[]", r) })
	for _, word := range words {
		if reference, ok := s.expanded[word]; ok && len(word) >= shortestSecret {
			message = strings.ReplaceAll(message, word, reference)
		} else if LooksRandom(word) {
			message = strings.ReplaceAll(message, word, redacted)
		}
	}
	return message
}

const shortestSecret = 8

// LooksRandom reports a long unbroken run of letters and digits, which tokens have and names do not.
func LooksRandom(word string) bool {
	runs := strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(runs, func(run string) bool {
		return len(run) >= 2*shortestSecret && strings.ContainsFunc(run, unicode.IsLetter) && strings.ContainsFunc(run, unicode.IsDigit)
	})
}

// parse returns the file's one document, or nil if it is empty.
func (s *source) parse(data []byte) (*yaml.Node, error) {
	if len(data) > maxFileSize {
		return nil, Problems{{File: s.file, Message: "the file is larger than 16 MiB"}}
	}
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	documents := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, Problems{s.syntaxProblem(text, err)}
		}
		if yamledit.IsNull(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, Problems{{File: s.file, Line: document.Line, Message: `a second document starts here: remove the "---"`}}
		}
		root = document.Content[0]
	}
}

// syntaxProblem finds the line at fault. The parser names the line where the enclosing
// section began, so this looks for the shortest start of the file that fails the same way.
func (s *source) syntaxProblem(text string, err error) Problem {
	lines := strings.SplitAfter(text, "\n")
	low, high := 1, len(lines)
	for low < high {
		middle := (low + high) / 2
		partial := yaml.Unmarshal([]byte(strings.Join(lines[:middle], "")), new(yaml.Node))
		if partial != nil && partial.Error() == err.Error() {
			high = middle
		} else {
			low = middle + 1
		}
	}
	cause := err.Error()[strings.LastIndex(err.Error(), ": ")+2:]
	message := "not valid YAML: " + cause
	line := lines[low-1]
	switch {
	case strings.Contains(line, "\t"):
		message += "; indent with spaces, not tabs"
	case strings.Contains(line, " ${") || strings.Contains(line, "[${"):
		message += `; put quotes around "${VARIABLES}"`
	case strings.ContainsAny(line, oddSpaces):
		message += "; " + oddSpace
	case low > 1 && strings.ContainsAny(lines[low-2], oddSpaces): // the parser joined the line above to this one
		message += "; " + oddSpace
		low--
	case strings.HasPrefix(line, "```"):
		message += "; remove the lines with ```"
	case strings.Contains(line, "*") && strings.Contains(message, "alphabetic"):
		message += `; put quotes around "*"`
	case strings.Contains(line, `\`) && (strings.Contains(message, "escape") || strings.Contains(message, "hexdecimal")):
		message += "; put text with backslashes in 'single quotes'"
	case strings.Contains(message, "UTF-8") || strings.Contains(line, "\x00"):
		message += "; save the file as UTF-8"
	}
	return Problem{File: s.file, Line: low, Message: s.conceal(message)}
}

// What word processors and web pages put into text. YAML takes both for part of a value.
const (
	oddSpaces   = "\u00a0\u2007\u202f\u200b\u3000"
	oddSpace    = "the line has a non-breaking or invisible space: type its spaces again"
	curlyQuotes = `the quotes are curly ones: use straight ones (")`
)

// checkTyping reports whether the tree is free of odd spaces and curly quotes that were meant as syntax.
func (s *source) checkTyping(n *yaml.Node) bool {
	if n.Kind == yaml.ScalarNode && n.Style == 0 {
		cause := ""
		word, _, _ := strings.Cut(n.Value, " ")
		i := strings.IndexAny(word, oddSpaces)
		switch {
		case i > 0 && strings.ContainsAny(word[i-1:i], ":-,"), strings.Trim(n.Value, oddSpaces) != n.Value:
			cause = oddSpace
		case inCurlyQuotes(n.Value):
			cause = curlyQuotes
		}
		if cause != "" {
			s.faults = append(s.faults, Problem{File: s.file, Line: n.Line, Message: cause})
		}
	}
	for _, inner := range n.Content {
		s.checkTyping(inner)
	}
	return len(s.faults) == 0
}

func inCurlyQuotes(text string) bool {
	const quotes = "“”„‘’"
	return strings.TrimLeft(text, quotes) != text && strings.TrimRight(text, quotes) != text
}
