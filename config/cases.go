package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/internal/invalid"
)

// maxCaseBytes keeps a case's files within one request to the API.
const maxCaseBytes = 2 << 20

// Cases is a checked file for `roost compare`.
type Cases struct {
	// Agent is the default agent if empty.
	Agent AgentID `yaml:"agent"`
	Cases []Case  `yaml:"cases"`
}

// Case is a task whose right answer is known.
type Case struct {
	Name string `yaml:"name" json:"name"`
	Task string `yaml:"task" json:"task"`
	// Expect has, for each field of the answer, the values that count as right.
	Expect map[string][]string `yaml:"expect" json:"expect"`
	// Paths start at the folder of the cases file. Files has their contents, by base name.
	Paths []string          `yaml:"files" json:"-"`
	Files map[string][]byte `yaml:"-" json:"files,omitempty"`
}

// LoadCases reads a cases file and the files that it names. Variables are those of the home.
func LoadCases(home Home, file string) (Cases, error) {
	var cases Cases
	env, err := loadEnvironment(home)
	if err != nil {
		return cases, err
	}
	text, err := readAtMost(file, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return cases, invalid.Wrap(err)
	}
	if err != nil {
		return cases, err
	}
	s, err := decodeFile(file, text, env, &cases)
	if err != nil {
		return cases, err
	}
	if len(cases.Cases) == 0 {
		return cases, Problems{{File: file, Message: `there are no cases: list them under "cases", each with "task" and "expect"`}}
	}
	for i := range cases.Cases {
		c := &cases.Cases[i]
		at := path("cases").index(i)
		if c.Name == "" {
			c.Name = fmt.Sprint("case ", i+1)
		}
		if slices.ContainsFunc(cases.Cases[:i], func(other Case) bool { return other.Name == c.Name }) {
			s.fault(child(at, "name"), "an earlier case is named %q too", c.Name)
		}
		c.check(s, at)
		c.readFiles(s, child(at, "files"))
	}
	return cases, s.faults.err()
}

func (c *Case) check(s *source, at path) {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	if blank(c.Task) {
		s.fault(child(at, "task"), "say what the agent is to do")
	}
	if len(c.Expect) == 0 {
		s.fault(child(at, "expect"), `list the fields of a right answer, like "city: Porto"`)
	}
	for field, values := range c.Expect {
		if len(values) == 0 || slices.ContainsFunc(values, blank) {
			s.fault(child(child(at, "expect"), field), "give the right value; put quotes around one that starts with # or is the word null")
		}
	}
}

func (c *Case) readFiles(s *source, at path) {
	c.Files = map[string][]byte{}
	room := maxCaseBytes
	for i, file := range c.Paths {
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(s.file), file)
		}
		name := filepath.Base(file)
		data, err := readAtMost(file, room)
		_, twice := c.Files[name]
		switch {
		case err != nil:
			s.fault(at.index(i), "%v", err)
		case len(data) > room:
			s.fault(at.index(i), "a case's files may come to 2 MiB, and this one takes them past that")
		case twice:
			s.fault(at.index(i), "the files go into one folder, so two cannot be named %s", name)
		default:
			c.Files[name] = data
			room -= len(data)
		}
	}
}

// readAtMost reads up to one byte past a limit, which is enough to tell that a file is over it.
func readAtMost(name string, limit int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)+1))
}
