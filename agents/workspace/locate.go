package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"roost/internal/invalid"
)

// Start is the folder where commands start, and where a new file with a plain name goes.
func (f Folders) Start() Folder {
	if f.InWorkspace && f.Workspace.Access == Writable {
		return f.Workspace
	}
	return f.Private
}

// Plain lists the folders in which a plain name is looked up, in order.
func (f Folders) Plain() []Folder {
	if f.Start() == f.Workspace || f.Workspace.Path == "" {
		return []Folder{f.Start()}
	}
	return []Folder{f.Private, f.Workspace}
}

// Locate finds the folder that holds a path, and the path's name within it.
// A plain name stands for the first file of that name in Plain, or else for a new one in Start.
func (f Folders) Locate(path string) (File, error) {
	if found := f.Matches(path); len(found) > 0 {
		return found[0], nil
	}
	return f.LocateFrom(f.Start(), path)
}

// Matches lists the existing files that have a plain name.
func (f Folders) Matches(name string) []File {
	name = filepath.Clean(name)
	if !filepath.IsLocal(name) {
		return nil
	}
	var found []File
	for _, folder := range f.Plain() {
		file := File{folder, name}
		if _, err := file.Stat(); err == nil {
			found = append(found, file)
		}
	}
	return found
}

// LocateFrom is Locate for a path that, if it is relative, starts in one given folder.
func (f Folders) LocateFrom(start Folder, path string) (File, error) {
	absolute := path
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(start.Path, path)
	}
	for _, folder := range f.All() {
		if name, err := filepath.Rel(folder.Path, absolute); err == nil && filepath.IsLocal(name) {
			return File{folder, name}, nil
		}
	}
	return File{}, invalid.Errorf("%s is outside your folders", path)
}

// NamesIn lists what may be a file's name in a command or a message: each word, and each stretch between quotes.
func NamesIn(text string) []string {
	const quotes, punctuation = "\"'`", "<>|&;()[]=,:*"
	names := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || strings.ContainsRune(quotes, r) })
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(quotes+punctuation, r) })
	for _, word := range words {
		names = append(names, strings.TrimRight(word, ".!?")) // the end of a sentence
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
