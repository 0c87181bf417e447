package openclaw

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/titanous/json5"

	"roost/config"
	"roost/internal/invalid"
)

const (
	includeKey      = "$include"
	maxIncludeDepth = 10
	maxFileBytes    = 16 << 20
)

// findConfig takes a config file, or the folder that holds it under its present name or an earlier one.
func findConfig(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path, err
	}
	for _, name := range []string{"openclaw.json", "openclaw.json5", "clawdbot.json", "moltbot.json"} {
		if file := filepath.Join(path, name); exists(file) {
			return file, nil
		}
	}
	return "", invalid.Errorf("%s has no openclaw.json: name OpenClaw's folder, usually ~/.openclaw, or its config file", path)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

func readJSON5(file string) (any, error) {
	if info, err := os.Stat(file); err == nil && (info.Size() > maxFileBytes || !info.Mode().IsRegular()) {
		return nil, invalid.Errorf("%s is not a file of up to 16 MiB", file)
	}
	text, err := config.ReadText(file)
	if err != nil {
		return nil, err
	}
	return parseJSON5(file, text)
}

func parseJSON5(file, text string) (any, error) {
	// Only Unmarshal sees what follows the value, and only a Decoder keeps a long id's digits.
	text += "\n" // which ends a comment on the last line
	err := json5.Unmarshal([]byte(text), new(json5.RawMessage))
	if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:min(max(int(syntax.Offset), 1), len(text))-1], "\n")
		return nil, invalid.Errorf("%s:%d: not valid JSON5: %w", file, line, err)
	}
	decoder := json5.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, invalid.Errorf("%s: not valid JSON5: %w", file, err)
	}
	return value, nil
}

// readConfig reads the last of a chain of files, each included by the one before.
func readConfig(chain ...string) (any, error) {
	value, err := readJSON5(chain[len(chain)-1])
	if err != nil {
		return nil, err
	}
	return resolveIncludes(value, chain)
}

func resolveIncludes(value any, chain []string) (any, error) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			resolved, err := resolveIncludes(item, chain)
			if err != nil {
				return nil, err
			}
			value[i] = resolved
		}
	case map[string]any:
		names, includes := value[includeKey]
		delete(value, includeKey)
		for key, field := range value {
			resolved, err := resolveIncludes(field, chain)
			if err != nil {
				return nil, err
			}
			value[key] = resolved
		}
		if !includes {
			break
		}
		included, err := include(names, chain)
		if err != nil || len(value) == 0 {
			return included, err
		}
		if _, isObject := included.(map[string]any); !isObject {
			return nil, invalid.Errorf("%s: %s has keys beside it, so what it names must be an object", chain[len(chain)-1], includeKey)
		}
		return merge(included, value), nil
	}
	return value, nil
}

func include(names any, chain []string) (any, error) {
	from := chain[len(chain)-1]
	switch names := names.(type) {
	case []any:
		var merged any
		for _, name := range names {
			next, err := include(name, chain)
			if err != nil {
				return nil, err
			}
			merged = merge(merged, next)
		}
		return merged, nil
	case string:
		file := filepath.Clean(names)
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(from), file)
		}
		roots := append(filepath.SplitList(os.Getenv("OPENCLAW_INCLUDE_ROOTS")), filepath.Dir(chain[0]))
		switch {
		case slices.Contains(chain, file):
			return nil, invalid.Errorf("%s: including %s goes round in a circle", from, names)
		case len(chain) > maxIncludeDepth:
			return nil, invalid.Errorf("%s: includes go more than %d deep", from, maxIncludeDepth)
		case !slices.ContainsFunc(roots, func(root string) bool { return config.Holds(root, file) }):
			return nil, invalid.Errorf("%s: %s is outside the config's folder and OPENCLAW_INCLUDE_ROOTS", from, names)
		}
		return readConfig(append(slices.Clip(chain), file)...)
	}
	return nil, invalid.Errorf("%s: %s takes a file's name, or a list of them", from, includeKey)
}

// merge joins arrays end to end and objects key by key. Otherwise the later value wins.
func merge(earlier, later any) any {
	switch later := later.(type) {
	case []any:
		if earlier, ok := earlier.([]any); ok {
			return append(earlier, later...)
		}
	case map[string]any:
		if earlier, ok := earlier.(map[string]any); ok {
			for key, value := range later {
				earlier[key] = merge(earlier[key], value)
			}
			return earlier
		}
	}
	return later
}

// locate finds a path that the config names. One in OpenClaw's own folder is first looked
// for in the folder being imported, which may be a copy from another machine.
func (c *converter) locate(path string) string {
	if _, inside, found := strings.Cut(path, "/.openclaw/"); found && exists(filepath.Join(c.dir, inside)) {
		return filepath.Join(c.dir, inside)
	}
	if rest, found := strings.CutPrefix(path+"/", "~/"); found {
		home, _ := os.UserHomeDir() // without one the path is not found, which is reported
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.dir, path)
}
