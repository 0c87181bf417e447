package openclaw

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

// noteNames are the private files beside the folder "memory", the most important last.
func noteNames() []string { return []string{"DREAMS.md", "MEMORY.md", "USER.md"} }

// isNote also knows a note's copies, such as MEMORY.md.bak.
func isNote(base string) bool {
	return slices.ContainsFunc(noteNames(), func(note string) bool { return strings.HasPrefix(strings.ToLower(base), strings.ToLower(note)) })
}

// planNotes moves a workspace's notes to the owner's private folder, makes memories of
// them, and lists what it took. The newest memories are in the prompt, so the daily logs go first.
func (c *converter) planNotes(a *agent, dir, private string) ([]string, error) {
	var taken, names []string
	if logs := filepath.Join(dir, "memory"); exists(logs) {
		taken = append(taken, logs)
		err := fs.WalkDir(os.DirFS(logs), ".", func(name string, _ fs.DirEntry, err error) error {
			names = append(names, filepath.Join("memory", name))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	entries, _ := os.ReadDir(dir) // if it cannot be read, copying the workspace says so
	for _, note := range noteNames() {
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), note) {
				names = append(names, entry.Name())
			}
		}
	}
	for _, name := range names {
		file := filepath.Join(dir, name)
		taken = append(taken, file)
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		c.plan(fileCopy{to: filepath.Join(private, name), from: []string{file}})
		if !strings.EqualFold(filepath.Ext(name), ".md") {
			continue
		}
		text, err := config.ReadText(file)
		if err != nil {
			return nil, err
		}
		c.remember(a, name, text, info.ModTime())
	}
	return taken, nil
}

func (c *converter) remember(a *agent, name, text string, written time.Time) {
	day := "" // a daily log says "today", so its facts need their date
	if filepath.Dir(name) != "." {
		day = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	}
	for _, fact := range slices.Backward(facts(day, text)) { // so that a file's top is its newest
		c.memories = append(c.memories, store.Memory{Agent: a.id, Scope: c.NotesScope, Text: fact, Saved: written})
	}
}

// facts cuts Markdown into paragraphs and list items, each under its file's label and its heading.
func facts(label, text string) (all []string) {
	const longestHeading, longestFact = 120, 1500
	heading := ""
	block := ""
	fenced := false
	flush := func() {
		context := strings.Join(slices.Compact(slices.DeleteFunc([]string{label, heading}, func(s string) bool { return s == "" })), ", ")
		if context != "" {
			context = excerpt.Clip(context, longestHeading) + ": "
		}
		for block = strings.TrimSpace(block); strings.Trim(block, "-*_ ") != ""; {
			part := excerpt.Clip(block, longestFact)
			if space := strings.LastIndexAny(part, " \n"); len(part) < len(block) && space > 0 {
				part = part[:space]
			}
			all = append(all, context+part)
			block = strings.TrimSpace(block[len(part):])
		}
		block = ""
	}
	for line := range strings.Lines(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD")) {
		marker, rest, _ := strings.Cut(line, " ")
		switch {
		case strings.HasPrefix(line, "```"):
			block += line
			fenced = !fenced
		case fenced:
			block += line
		case marker != "" && strings.Trim(marker, "#") == "":
			flush()
			heading = strings.TrimSpace(rest)
		case marker == "-" || marker == "*" || strings.TrimSpace(line) == "":
			flush()
			block = rest
		default:
			block += line
		}
	}
	flush()
	return all
}
