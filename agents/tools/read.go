package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"roost/agents/workspace"
	"roost/agents/workspace/pdf"
	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
)

const readName config.ToolName = "read"

type readArgs struct {
	Path   string `json:"path"`
	Offset uint   `json:"offset,omitempty" jsonschema:"byte to start at"`
}

// Read reads a page of a file, or lists a folder.
func Read() Tool {
	return Define(Tool{
		Name: readName, Description: "Read a text file or PDF, or list a folder.",
		Groups: []config.ToolPattern{GroupFS}, Guide: func(c *Caller) (string, error) { return foldersGuide(c), nil },
		Flow: FlowOf(func(c *Caller, args readArgs) Flow { return readFlow(c, args.Path) }),
	}, read)
}

func read(ctx context.Context, c *Caller, args readArgs) (Result, error) {
	located, err := c.Folders.Locate(args.Path)
	if err != nil {
		return Result{}, err
	}
	file, info, err := located.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, missingFile(c, args.Path)
	}
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	if info.IsDir() {
		return listFolder(c, args.Path, located)
	}
	content := io.NewSectionReader(file, 0, info.Size())
	start := make([]byte, 8)
	_, _ = content.ReadAt(start, 0) // a short file is no PDF, and the next read reports any other failure
	if pdf.Is(start) {
		text, err := pdf.Text(ctx, file)
		if err != nil {
			return Result{}, err
		}
		content = io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	}
	const roomForNote = 100
	namesake := namesakeNote(c, args.Path)
	page := make([]byte, max(c.PageSize-len(namesake), c.PageSize/2)-roomForNote+1)
	n, err := content.ReadAt(page, int64(args.Offset))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return Result{}, err
	case bytes.IndexByte(page[:n], 0) >= 0:
		return Result{}, invalid.Errorf("%s is not UTF-8 text", args.Path)
	case n == 0:
		return Textf("(nothing here: the file has %d bytes)%s", content.Size(), namesake), nil
	case n < len(page):
		return Result{Text: string(page[:n]) + namesake}, nil
	}
	text := excerpt.Clip(string(page), n-1)
	return Textf("%s\n[%d bytes in all; read on with offset %d]%s", text, content.Size(), args.Offset+uint(len(text)), namesake), nil
}

// listFolder lists the folder at a path. Under a plain name, the workspace's folder of that name follows the private one.
func listFolder(c *Caller, path string, dir workspace.File) (Result, error) {
	dirs := []workspace.File{dir}
	if found := c.Folders.Matches(path); len(found) > 1 && !found[1].IsRegular() {
		dirs = found
	}
	var out strings.Builder
	for _, dir := range dirs {
		entries, err := entriesOf(dir)
		if err != nil {
			return Result{}, err
		}
		if len(entries) > 0 && dir.Folder == c.Folders.Workspace && dir.Folder != c.Folders.Start() {
			out.WriteString("[In the shared workspace:]\n")
		}
		for _, entry := range entries {
			out.WriteString(entry.Name())
			if entry.IsDir() {
				out.WriteByte('/')
			}
			out.WriteByte('\n')
		}
	}
	return Result{Text: cmp.Or(out.String(), "(an empty folder)")}, nil
}

func entriesOf(dir workspace.File) ([]fs.DirEntry, error) {
	root, err := dir.Folder.Open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return fs.ReadDir(root.FS(), dir.Name)
}
