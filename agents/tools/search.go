package tools

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"roost/config"
	"roost/internal/excerpt"
)

const (
	maxMatches    = 200
	maxMatchBytes = 240
	maxLineBytes  = 4 << 20
)

type searchArgs struct {
	Query string `json:"query"`
	Path  string `json:"path,omitempty"`
}

// Search finds text in the names and lines of files.
func Search() Tool {
	return Define(Tool{
		Name: "search", Description: "Find text in file names and contents under a folder, ignoring case.",
		Groups: []config.ToolPattern{GroupFS},
	}, search)
}

func search(ctx context.Context, c *Caller, args searchArgs) (Result, error) {
	start, err := c.Folders.Locate(args.Path)
	if err != nil {
		return Result{}, err
	}
	root, err := start.Folder.Open()
	if err != nil {
		return Result{}, err
	}
	defer root.Close()
	var matches []string
	query := strings.ToLower(args.Query)
	err = fs.WalkDir(root.FS(), start.Name, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == start.Name:
			return err
		case len(matches) > maxMatches:
			return fs.SkipAll
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return ctx.Err()
		}
		shown := name
		if start.Folder != c.Folders.Workspace {
			shown = filepath.Join(start.Folder.Path, name)
		}
		if strings.Contains(strings.ToLower(name), query) {
			matches = append(matches, shown)
		}
		if query != "" {
			matches = append(matches, matchingLines(root.FS(), name, shown, []byte(query))...)
		}
		return ctx.Err()
	})
	switch {
	case len(matches) == 0:
		matches = []string{"No matches."}
	case len(matches) > maxMatches:
		matches = append(matches[:maxMatches], "[there are more: narrow the query or the path]")
	}
	return Result{Text: strings.Join(matches, "\n")}, err
}

func matchingLines(files fs.FS, name, shown string, query []byte) (matches []string) {
	file, err := files.Open(name)
	if err != nil {
		return []string{fmt.Sprintf("[%s was not searched: %v]", shown, err)}
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLineBytes)
	for number := 1; lines.Scan() && len(matches) <= maxMatches; number++ {
		line := lines.Bytes()
		if bytes.IndexByte(line, 0) >= 0 {
			return nil
		}
		if at := bytes.Index(bytes.ToLower(line), query); at >= 0 {
			from := min(max(0, at-maxMatchBytes/2), len(line))
			excerpt := strings.ToValidUTF8(excerpt.Clip(string(line[from:]), maxMatchBytes), "")
			matches = append(matches, fmt.Sprintf("%s:%d: %s", shown, number, excerpt))
		}
	}
	if err := lines.Err(); err != nil {
		matches = append(matches, fmt.Sprintf("[%s was not searched to its end: %v]", shown, err))
	}
	return matches
}
