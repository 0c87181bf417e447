package config

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// environment is the home's .env file under the process's own variables.
// The file's values never enter the process, so no child can inherit them.
type environment map[string]string

func (e environment) get(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return e[name]
}

func loadEnvironment(home Home) (environment, error) {
	data, err := readEnvFile(home)
	if err != nil {
		return nil, err
	}
	return decodeEnvironment(home, data)
}

func readEnvFile(home Home) (string, error) {
	data, err := os.ReadFile(home.EnvFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}

func decodeEnvironment(home Home, data string) (environment, error) {
	text, err := decodeText([]byte(data))
	if err != nil {
		return nil, err
	}
	return parseEnvironment(home.EnvFile(), text)
}

// parseEnvironment words its own errors: the library's quote the text, which is likely a secret.
func parseEnvironment(file, text string) (environment, error) {
	env, _ := godotenv.Unmarshal(text) // what is wrong with it is found below
	line := 1
	for statement, variables := range statements(text) {
		problem := ""
		if variables == nil {
			problem = "expected NAME=value, with any quotes closed"
		}
		for name, value := range variables {
			if !isVariableName(name) {
				problem = "expected NAME=value, with only letters, digits and underscores in the name"
			} else if inCurlyQuotes(value) {
				problem = curlyQuotes
			}
			if strings.HasPrefix(value, "#") && strings.Contains(statement, " "+value) {
				delete(env, name) // the library takes the comment after an empty value for the value
			}
		}
		if problem != "" {
			return nil, Problems{{File: file, Line: line, Message: problem}}
		}
		line += strings.Count(statement, "\n")
	}
	return env, nil
}

// statements yields each line of a .env file with what it sets, or with nil if it is
// not valid. The lines of a quoted value come as one.
func statements(text string) iter.Seq2[string, map[string]string] {
	return func(yield func(string, map[string]string) bool) {
		statement := ""
		for line := range strings.Lines(text) {
			statement += line
			if variables, err := godotenv.Unmarshal(statement); err == nil {
				if !yield(statement, variables) {
					return
				}
				statement = ""
			}
		}
		if statement != "" {
			yield(statement, nil)
		}
	}
}

const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

func isVariableName(name string) bool {
	return name != "" && strings.Trim(name, nameCharacters+".") == ""
}

// expand replaces ${NAME} and ${NAME:-fallback}, and lists the names that have no value.
// $${ stands for ${.
func (e environment) expand(text string) (expanded string, unset []string) {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		if opened && strings.HasSuffix(before, "$") {
			out.WriteString(before + "{")
			text = rest
			continue
		}
		reference, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text, unset
		}
		name, fallback, optional := strings.Cut(reference, ":-")
		value := e.get(name)
		switch {
		case value == "" && optional:
			value = fallback
		case value == "":
			unset = append(unset, name)
		}
		out.WriteString(before + value)
		text = after
	}
}

// escape is the text that expands to the given one.
func escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// ReadText reads a file that a person wrote, whichever way their editor saved it.
func ReadText(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	return decodeText(data)
}

func decodeText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text), err
}
