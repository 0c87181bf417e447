package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"roost/agents/workspace"
	"roost/agents/workspace/pdf"
	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
)

type readArgs struct {
	Path   string `json:"path"`
	Offset uint   `json:"offset,omitempty" jsonschema:"byte to start at"`
}

// Read reads a page of a file, or lists a folder.
func Read() Tool {
	skills := new(workspace.SkillCache)
	return Define(Tool{
		Name: "read", Description: "Read a text file or PDF, or list a folder.",
		Groups: []config.ToolPattern{GroupFS}, Guide: func(c *Caller) (string, error) { return foldersGuide(c, skills), nil },
	}, read)
}

func read(ctx context.Context, c *Caller, args readArgs) (Result, error) {
	located, err := c.Folders.Locate(args.Path)
	if err != nil {
		return Result{}, err
	}
	file, info, err := located.Open()
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	if info.IsDir() {
		return listFolder(file)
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
	page := make([]byte, c.PageSize-roomForNote+1)
	n, err := content.ReadAt(page, int64(args.Offset))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return Result{}, err
	case bytes.IndexByte(page[:n], 0) >= 0:
		return Result{}, invalid.Errorf("%s is not UTF-8 text", args.Path)
	case n == 0:
		return Textf("(nothing here: the file has %d bytes)", content.Size()), nil
	case n < len(page):
		return Result{Text: string(page[:n])}, nil
	}
	text := excerpt.Clip(string(page), n-1)
	return Textf("%s\n[%d bytes in all; read on with offset %d]", text, content.Size(), args.Offset+uint(len(text))), nil
}

func listFolder(dir *os.File) (Result, error) {
	entries, err := dir.ReadDir(-1)
	if len(entries) == 0 {
		return Result{Text: "(an empty folder)"}, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	var out strings.Builder
	for _, entry := range entries {
		out.WriteString(entry.Name())
		if entry.IsDir() {
			out.WriteByte('/')
		}
		out.WriteByte('\n')
	}
	return Result{Text: out.String()}, err
}

func foldersGuide(c *Caller, cache *workspace.SkillCache) string {
	var guide strings.Builder
	fmt.Fprintf(&guide, "Relative paths are in your workspace, which is shared: everyone who talks to you can read it. "+
		"Put anything personal in this conversation's private folder, %s. Your prompts, skills and knowledge are in %s.",
		c.Folders.Private.Path, c.Folders.Definition.Path)
	for _, folder := range c.Folders.Shared {
		fmt.Fprintf(&guide, " You share %s with other agents.", folder.Path)
	}
	// A broken skill must not silence the agent; `roost check` reports it.
	skills, _ := cache.Skills(c.Config.Home, c.Item.Agent)
	if len(skills) > 0 {
		guide.WriteString("\n\nSkills. When one fits the task, read its file first and follow it:")
	}
	for _, skill := range skills {
		fmt.Fprintf(&guide, "\n- %s: %s (%s)", skill.Name, skill.Description, skill.File)
	}
	return guide.String()
}
