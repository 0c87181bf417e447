package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"roost/agents/workspace"
	"roost/config"
	"roost/internal/invalid"
)

// maxEditSize keeps one edit from filling the gateway's memory.
const maxEditSize = 16 << 20

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Append  bool   `json:"append,omitempty" jsonschema:"keep what is there, and add lines at the end"`
	Shared  bool   `json:"shared,omitempty" jsonschema:"for all your users; only if asked to share"`
	// Formulas keeps text that someone else wrote from becoming a formula.
	Formulas string `json:"formulas,omitempty" jsonschema:"xlsx cells, as D2:D9"`
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"oldText"`
	New  string `json:"newText"`
}

// Writers returns write and edit. They take turns in each folder, on all nodes, so that two people adding to one list both succeed.
func Writers() []Tool {
	files := []config.ToolPattern{GroupFS}
	return []Tool{
		Define(Tool{Name: "write", Description: "Create, replace or add to a file. Markdown makes .docx or .xlsx.", Groups: files, Effect: External, Flow: FlowOf(writeFlow)}, write),
		Define(Tool{Name: "edit", Description: "Replace text that occurs once in a file.", Groups: files, Effect: External, Flow: FlowOf(editFlow)}, edit),
	}
}

func writeFlow(c *Caller, args writeArgs) Flow {
	file, err := destination(c, args)
	if err != nil {
		return Flow{}
	}
	flow := Flow{Writes: []string{file.Path()}}
	if isCommon(c, file.Folder) {
		flow.Target = Sharing()
	}
	return flow
}

func editFlow(c *Caller, args editArgs) Flow { return writeFlow(c, writeArgs{Path: args.Path}) }

func write(ctx context.Context, c *Caller, args writeArgs) (Result, error) {
	file, err := destination(c, args)
	if err != nil {
		return Result{}, err
	}
	made, err := fileOf(args)
	if err != nil {
		return Result{}, err
	}
	if args.Append {
		if string(made.Data) != args.Content {
			return Result{}, invalid.Errorf("append adds only to text files: read this one, and write it anew with all its content")
		}
		return changeFile(ctx, c, args.Path, file, keepsRest, func() (string, error) { return appended(file, args.Content) })
	}
	result, err := changeFile(ctx, c, args.Path, file, replacesAll, func() (string, error) { return string(made.Data), nil })
	if result.Text != "" && made.Note != "" {
		result.Text += " " + made.Note
	}
	return result, err
}

func destination(c *Caller, args writeArgs) (workspace.File, error) {
	if !args.Shared {
		return c.Folders.Locate(args.Path)
	}
	file, err := c.Folders.LocateFrom(c.Folders.Workspace, args.Path)
	if err == nil && file.Folder == c.Folders.Private {
		return workspace.File{}, invalid.Errorf("%s is in the private folder: to share a file, give it a relative path", args.Path)
	}
	return file, err
}

func edit(ctx context.Context, c *Caller, args editArgs) (Result, error) {
	located, err := c.Folders.Locate(args.Path)
	if err != nil {
		return Result{}, err
	}
	return changeFile(ctx, c, args.Path, located, keepsRest, func() (string, error) {
		text, err := textToChange(located, args.Old+args.New)
		if err != nil {
			return "", err
		}
		if strings.Contains(text, "\r\n") && !strings.Contains(text, args.Old) {
			// Models do not see carriage returns, and so do not write them.
			args.Old = strings.ReplaceAll(args.Old, "\n", "\r\n")
			args.New = strings.ReplaceAll(args.New, "\n", "\r\n")
		}
		if n := strings.Count(text, args.Old); n != 1 {
			return "", invalid.Errorf("oldText occurs %d times, not once: read the file, and quote enough of it exactly", n)
		}
		return strings.Replace(text, args.Old, args.New, 1), nil
	})
}

// appended is a file's text with more lines at its end. The file need not exist.
func appended(file workspace.File, lines string) (string, error) {
	text, err := textToChange(file, lines)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	lines = endLine(strings.ReplaceAll(lines, "\r\n", "\n"), "\n")
	if strings.Contains(text, "\r\n") {
		return endLine(text, "\r\n") + strings.ReplaceAll(lines, "\n", "\r\n"), nil
	}
	return endLine(text, "\n") + lines, nil
}

func endLine(text, ending string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + ending
}

// textToChange reads a file, unless a change that involves these words would damage it.
func textToChange(located workspace.File, words string) (string, error) {
	file, info, err := located.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info.Size() > maxEditSize {
		return "", invalid.Errorf("the file is larger than 16 MiB, the most that can be edited or added to")
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	text := string(data)
	if strings.HasPrefix(text, "PK\x03\x04") {
		return "", invalid.Errorf("edit changes only text files: read this one, and write a new .docx or .xlsx from Markdown")
	}
	isUTF16 := strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
	if isUTF16 || !utf8.ValidString(text) && !isASCII(words) {
		return "", invalid.Errorf("the file is not UTF-8, and this edit would mix two encodings: read it with its encoding, and write it anew")
	}
	return text, nil
}

// extent is how much of a file a change takes the place of.
type extent int

const (
	keepsRest extent = iota
	replacesAll
)

func changeFile(ctx context.Context, c *Caller, path string, file workspace.File, extent extent, content func() (string, error)) (Result, error) {
	switch {
	case file.Folder.Access == workspace.ReadOnly:
		return Result{}, invalid.Errorf("%s is read-only", file.Folder.Path)
	case file.Folder == c.Folders.Private && workspace.IsAttachment(file.Name):
		return Result{}, invalid.Errorf("%s is named as a file that someone sent, and those expire: save your version under another name", path)
	case file.Folder.Access == workspace.Guarded && !c.Approved:
		return Result{NeedsApproval: "it would change the agent's own prompt, skills or knowledge"}, nil
	}
	unlock, err := file.Folder.Lock(ctx, c.Config.Home)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	if err := takeLease(c, file.Path()); err != nil {
		return Result{}, err
	}
	unread, err := unreadContent(c, file)
	if err != nil {
		return Result{}, err
	}
	if unread != nil && extent == replacesAll {
		return refuseToReplace(c, path, file, unread)
	}
	text, err := content()
	if err != nil {
		return Result{}, err
	}
	if err := file.Write([]byte(text)); err != nil {
		return Result{}, err
	}
	if unread == nil {
		if err := noteWritten(c, file); err != nil {
			return Result{}, fmt.Errorf("%s was saved, but: %w", path, err)
		}
	}
	return Textf("Saved %s (%d bytes).%s", path, len(text), audienceNote(c, path, file)), nil
}

// audienceNote says who can read a file that was saved, where the path does not show it.
func audienceNote(c *Caller, path string, file workspace.File) string {
	if file.Folder != c.Folders.Workspace || file.Folder == c.Folders.Start() {
		return namesakeNote(c, path)
	}
	note := " It is in the workspace, which all your users share."
	if len(c.Folders.Matches(path)) > 1 {
		note += " Here that name still means the private file; the shared one is " + file.Path()
	}
	return note
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }
