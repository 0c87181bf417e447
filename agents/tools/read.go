package tools

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"roost/agents/workspace"
	"roost/config"
)

const readName config.ToolName = "read"

type readArgs struct {
	Path   string `json:"path"`
	Offset uint   `json:"offset,omitempty" jsonschema:"byte to start at"`
	// Encoding and Raw have no description: a result says when to use them.
	Encoding string `json:"encoding,omitempty"`
	Raw      bool   `json:"raw,omitempty"`
}

// Read reads a page of a file, or lists a folder.
func Read() Tool {
	return Define(Tool{
		Name: readName, Description: "Read a text, PDF, Office, image or audio file, or list a folder.",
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
	result, err := showFile(ctx, c, args, located, io.NewSectionReader(file, 0, info.Size()))
	// Also after an error, or a file that cannot be read could never be replaced.
	result.Provenance = result.Provenance.With(sightOf(c, located, info))
	return result, err
}

func showFile(ctx context.Context, c *Caller, args readArgs, located workspace.File, content *io.SectionReader) (Result, error) {
	if isMedia(content) {
		return readMedia(ctx, c, args.Path, located, content)
	}
	return showDocument(ctx, c, args, located, content)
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
