package tools

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"roost/agents/workspace"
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
		Flow:   FlowOf(func(c *Caller, args searchArgs) Flow { return readFlow(c, args.Path) }),
	}, search)
}

func search(ctx context.Context, c *Caller, args searchArgs) (Result, error) {
	starts := c.Folders.Matches(args.Path)
	if len(starts) == 0 {
		start, err := c.Folders.Locate(args.Path)
		if err != nil {
			return Result{}, err
		}
		starts = []workspace.File{start}
	}
	var matches []string
	for _, start := range starts {
		found, err := searchUnder(ctx, c, start, strings.ToLower(args.Query))
		if err != nil {
			return Result{}, err
		}
		matches = append(matches, found...)
	}
	switch {
	case len(matches) == 0:
		matches = []string{"No matches."}
	case len(matches) > maxMatches:
		matches = append(matches[:maxMatches], "[there are more: narrow the query or the path]")
	}
	return Result{Text: strings.Join(matches, "\n")}, nil
}

func searchUnder(ctx context.Context, c *Caller, start workspace.File, query string) ([]string, error) {
	root, err := start.Folder.Open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var matches []string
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
		shown := shortestPath(c, workspace.File{Folder: start.Folder, Name: name})
		if strings.Contains(strings.ToLower(name), query) {
			matches = append(matches, shown)
		}
		if query != "" {
			matches = append(matches, matchingLines(root.FS(), name, shown, []byte(query))...)
		}
		return ctx.Err()
	})
	return matches, err
}

// shortestPath is a file's plain name if that leads to the file, and otherwise its full path.
func shortestPath(c *Caller, file workspace.File) string {
	if file.Folder == c.Folders.Start() {
		return file.Name
	}
	if found := c.Folders.Matches(file.Name); len(found) > 0 && found[0] == file {
		return file.Name
	}
	return file.Path()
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
			excerpt := strings.ToValidUTF8(excerpt.Marked(string(line[from:]), maxMatchBytes), "")
			if from > 0 {
				excerpt = "…" + excerpt
			}
			matches = append(matches, fmt.Sprintf("%s:%d: %s", shown, number, excerpt))
		}
	}
	if err := lines.Err(); err != nil {
		matches = append(matches, fmt.Sprintf("[%s was not searched to its end: %v]", shown, err))
	}
	return matches
}
