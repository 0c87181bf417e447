package config

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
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

	faults   Problems
	missing  Problems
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
	if len(s.lines) == 0 {
		return Problem{Message: message}
	}
	near := at
	for near != "" && !s.has(near) {
		near = near[:max(0, strings.LastIndexAny(string(near), ".["))]
	}
	return Problem{File: s.file, Line: s.lines[near], Key: string(at), Message: message}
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
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, Problems{s.syntaxProblem(text, err)}
		case isNull(document.Content[0]):
		case root != nil:
			return nil, Problems{{File: s.file, Line: document.Line, Message: `a second document starts here: remove the "---"`}}
		default:
			root = document.Content[0]
		}
	}
}

// syntaxProblem finds the line at fault. The parser names the line where the enclosing
// section began, so this looks for the shortest start of the file that fails the same way.
func (s *source) syntaxProblem(text string, err error) Problem {
	cause := func(err error) string { return err.Error()[strings.LastIndex(err.Error(), ": ")+2:] }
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
	message, line := "not valid YAML: "+cause(err), lines[low-1]
	switch {
	case strings.Contains(line, "\t"):
		message += "; indent with spaces, not tabs"
	case strings.Contains(line, " ${") || strings.Contains(line, "[${"):
		message += `; put quotes around "${VARIABLES}"`
	case strings.Contains(message, "UTF-8"):
		message += "; save the file as UTF-8"
	}
	return Problem{File: s.file, Line: low, Message: message}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }
