package config

import (
	"errors"
	"io/fs"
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
	text, err := ReadText(home.EnvFile())
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			return environment{}, nil
		}
		return nil, err
	}
	env, err := godotenv.Unmarshal(text)
	if _, nameless := env[""]; err == nil && !nameless {
		return env, nil
	}
	// The library's error quotes the text, which is likely a secret.
	problem := Problem{File: home.EnvFile(), Message: "expected NAME=value, with any quotes closed"}
	for line := range strings.Lines(text) {
		problem.Line++
		one, err := godotenv.Unmarshal(line)
		if _, nameless := one[""]; err != nil || nameless {
			break
		}
	}
	return nil, Problems{problem}
}

// expand replaces ${NAME} and ${NAME:-fallback}, and lists the names that have no value.
// $${NAME} stands for itself.
func (e environment) expand(text string) (expanded string, unset []string) {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		reference, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text, unset
		}
		name, fallback, optional := strings.Cut(reference, ":-")
		value := e.get(name)
		switch {
		case strings.HasSuffix(before, "$"):
			value = "{" + reference + "}"
		case value == "" && optional:
			value = fallback
		case value == "":
			unset = append(unset, name)
		}
		out.WriteString(before + value)
		text = after
	}
}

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
