package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"roost/config"
	"roost/config/yamledit"
	"roost/internal/invalid"
)

// storedSecret stands for a secret that the file states. As a secret's new value, it means "leave it as it is".
const storedSecret = "[secret]"

// Version names one text of the file.
type Version string

// VersionOf does not count a final line break, which an edit may add or drop.
func VersionOf(text string) Version {
	sum := sha256.Sum256([]byte(strings.TrimRight(text, "\r\n")))
	return Version(hex.EncodeToString(sum[:8]))
}

// File is the config file as it was at one moment, valid or not.
type File struct {
	home config.Home
	text string
	// document is nil if the text is not YAML.
	document *yamledit.Document
	// variables are those of .env, and those of the process that the text names.
	variables map[string]string
	mask      *mask
	load      func() (*config.Config, error)
}

// ReadText reads a home's config file, secrets and all. One that is absent is empty.
func ReadText(home config.Home) (string, error) {
	text, err := config.ReadText(home.ConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

// Open takes a text as a home's config file.
func Open(home config.Home, text string) (*File, error) {
	saved, err := config.Variables(home)
	if err != nil {
		return nil, err
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += yamledit.Newline(text)
	}
	f := &File{home: home, text: text, variables: map[string]string{}}
	maps.Copy(f.variables, saved)
	for _, name := range variablesIn(text) {
		if value := os.Getenv(name); value != "" {
			f.variables[name] = value
		}
	}
	f.document, _ = yamledit.Open(text) // Load says what is wrong with it
	f.mask = newMask(text, f.document, f.variables)
	f.load = sync.OnceValues(func() (*config.Config, error) { return config.Parse(home, []byte(f.text)) })
	return f, nil
}

// Version changes whenever the text does.
func (f *File) Version() Version { return VersionOf(f.text) }

// Text is the file's text, with a numbered placeholder for each secret.
func (f *File) Text() string { return strings.ReplaceAll(f.mask.text, "\r\n", "\n") }

// States reports whether the file has a path.
func (f *File) States(at Path) bool { return f.document != nil && f.document.Has(at...) }

// Load is the config that the file gives. Every call returns the same one.
func (f *File) Load() (*config.Config, error) {
	c, err := f.load()
	return c, f.Conceal(err)
}

// Conceal takes the file's secrets out of an error that is the caller's fault. Nil stays nil.
func (f *File) Conceal(err error) error {
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return f.ConcealProblems(problems)
	}
	if invalid.Is(err) {
		return invalid.Errorf("%s", f.mask.hide(err.Error()))
	}
	return err
}

// ConcealProblems is Conceal for a list.
func (f *File) ConcealProblems(problems config.Problems) config.Problems {
	concealed := config.Problems{}
	for _, problem := range problems {
		problem.Key = f.mask.hide(problem.Key)
		problem.Message = f.mask.hide(problem.Message)
		concealed = append(concealed, problem)
	}
	return concealed
}

// Values is what a file that loads states, as maps, slices and strings. Every short form is written out.
func (f *File) Values() any { return f.ConcealValues(valuesOf(f.document.Get(), config.FileShape())) }

// ConcealValues takes the file's secrets out of a tree such as config.Config.Values gives.
func (f *File) ConcealValues(tree any) any { return f.concealUnder("", tree) }

// Redact takes the file's secrets out of a text that may quote it, such as an error of a program that it names.
func (f *File) Redact(text string) string { return f.mask.redact(text) }

func (f *File) concealUnder(parent string, tree any) any {
	switch tree := tree.(type) {
	case string:
		return f.mask.hideUnder(parent, tree)
	case []any:
		for i, item := range tree {
			tree[i] = f.concealUnder(parent, item)
		}
	case map[string]any:
		program, _ := tree["command"].(string)
		for key, value := range tree {
			if list, isList := value.([]any); isList && isArguments(key) && !slices.ContainsFunc(list, isNoText) {
				f.mask.hideArguments(key, program, list)
			} else {
				tree[key] = f.concealUnder(key, value)
			}
		}
		for _, secret := range f.mask.credentials {
			if value, isKey := tree[secret]; isKey && !strings.Contains(f.text, secret) { // it came from a variable
				delete(tree, secret)
				tree[storedSecret] = value
			}
		}
	}
	return tree
}

func isNoText(value any) bool {
	_, isText := value.(string)
	return !isText
}

// valuesOf must be given a tree that has loaded, since the loader refuses the aliases that would make it endless.
func valuesOf(n *yaml.Node, shape *config.Shape) any {
	switch {
	case shape == nil || yamledit.IsNull(n):
		return nil
	case shape.Kind == config.ListKind && n.Kind != yaml.SequenceNode:
		return []any{valuesOf(n, shape.Items)}
	case n.Kind == yaml.SequenceNode:
		items := []any{}
		for index, item := range yamledit.Entries(n) {
			items = append(items, valuesOf(item, shape.Below(index)))
		}
		return items
	case n.Kind == yaml.MappingNode:
		entries := map[string]any{}
		for key, value := range yamledit.Entries(n) {
			entries[key] = valuesOf(value, shape.Below(key))
		}
		return entries
	case shape.Short != "":
		return map[string]any{shape.Short: valuesOf(n, shape.Below(shape.Short))}
	case shape.Kind == config.SecretKind && !onlyRefers(n.Value):
		return storedSecret
	default:
		return unescape(n.Value)
	}
}

func unescape(written string) string { return strings.ReplaceAll(written, "$${", "${") }

// Differences names the places in which two texts differ, down to an entry's own keys.
// It names no key that is unknown or looks like more than a name, since a slip may have put a secret there.
func Differences(before, after string) []string {
	var trees [2]any
	for i, text := range []string{before, after} {
		document, err := yamledit.Open(text)
		if err != nil || document.Get().Decode(&trees[i]) != nil {
			return nil
		}
	}
	var names []string
	for _, path := range differences(nil, config.FileShape(), trees[0], trees[1]) {
		names = append(names, path.String())
	}
	return names
}

func differences(at Path, shape *config.Shape, before, after any) []Path {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, wasSection := before.(map[string]any)
	now, isSection := after.(map[string]any)
	// A new section with one key is only the way to that key.
	const entryDepth = 4
	descend := wasSection && isSection || (before == nil || after == nil) && len(old)+len(now) == 1
	if len(at) == entryDepth || !descend && len(at) > 0 {
		return []Path{at}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(keys)
	var paths []Path
	for _, key := range slices.Compact(keys) {
		if inner := shape.Below(key); inner != nil && !config.LooksRandom(key) && (inner.Kind != config.SecretKind || !strings.ContainsAny(key, ":=")) {
			paths = append(paths, differences(at.with(key), inner, old[key], now[key])...)
		}
	}
	return paths
}
