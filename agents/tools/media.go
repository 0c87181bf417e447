package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"roost/agents/model"
	"roost/agents/picture"
	"roost/agents/workspace"
	"roost/internal/audio"
	"roost/internal/invalid"
	"roost/store"
)

// maxRecording is the largest file that is transcribed, which is also OpenAI's limit.
const maxRecording = 25 << 20

// maxResultsMB is the size of a chat's stored results at which tools add no more files to them.
const maxResultsMB = 1024

// MediaModels are the agent's models of speech and images. Each call is checked
// against the turn's budgets and charged to them. They are safe for concurrent use.
type MediaModels interface {
	Transcribe(ctx context.Context, recording model.Upload) (string, error)
	Speak(ctx context.Context, text string) ([]byte, error)
	Draw(ctx context.Context, drawing model.Drawing) ([]byte, error)
}

// Show readies a picture for Result.Images: upright, scaled, and copied to where it stays as the model saw it.
// outside says whether it is outside content. The note gives its size, and is for the result's text.
func (c *Caller) Show(ctx context.Context, content *io.SectionReader, outside bool) (image store.Image, note string, err error) {
	fitted, err := c.Pictures.Fit(ctx, content, picture.ForViewing())
	if err != nil {
		return store.Image{}, "", err
	}
	file, err := c.SaveResult(fitted.Content, fitted.Format.Extension(), outside)
	if err != nil {
		return store.Image{}, "", err
	}
	note = fmt.Sprintf("%d×%d pixels", fitted.Original.X, fitted.Original.Y)
	if fitted.Size != fitted.Original {
		note += fmt.Sprintf(", shown at %d×%d", fitted.Size.X, fitted.Size.Y)
	}
	if picture.FormatOf(content) == picture.GIF {
		note += ", first frame only"
	}
	return store.Image{Path: file.Path(), MIME: string(fitted.Format)}, note, nil
}

// SaveResult keeps a file that a tool brought among the stored results, which expire.
// Its name is a digest of its content and then the suffix. outside says whether it is outside content.
func (c *Caller) SaveResult(content *io.SectionReader, suffix string, outside bool) (workspace.File, error) {
	used, err := workspace.File{Folder: c.Folders.Results, Name: ResultsDir}.Size()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return workspace.File{}, err
	}
	if used+content.Size() > maxResultsMB<<20 {
		return workspace.File{}, invalid.Errorf("this chat's %d MiB for results are full, until old ones expire or are deleted", maxResultsMB)
	}
	digest, err := ResultDigest(io.NewSectionReader(content, 0, content.Size()))
	if err != nil {
		return workspace.File{}, err
	}
	file := workspace.File{Folder: c.Folders.Results, Name: filepath.Join(ResultsDir, digest+suffix)}
	return file, c.Save(file, content, outside)
}

// Save writes a file that a tool made or brought. It is marked if it is outside content, or if the caller is exposed.
func (c *Caller) Save(file workspace.File, content *io.SectionReader, outside bool) error {
	if outside || c.Exposed {
		if err := c.markOutside(file); err != nil {
			return err
		}
	}
	return file.Fill(func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(content, 0, content.Size()))
		return err
	})
}

// IsOutside reports whether a file may hold outside content.
func (c *Caller) IsOutside(file workspace.File) (bool, error) {
	if workspace.IsAttachment(file.Name) { // one from store format 1 has no mark
		return true, nil
	}
	if err := c.Store.CatchUp(); err != nil { // another node may have marked and written it a moment ago
		return false, err
	}
	return store.Read(c.Store, func(tx *store.Tx) (bool, error) { return tx.HoldsOutside(c.Config.Home, file.Path()) })
}

// Transcribe turns a recording into text. Its name matters only if its first bytes do not tell its format.
func (c *Caller) Transcribe(ctx context.Context, name string, content *io.SectionReader) (string, error) {
	if content.Size() > maxRecording {
		return "", invalid.Errorf("a recording of over %d MiB cannot be transcribed", maxRecording>>20)
	}
	extension := strings.ToLower(filepath.Ext(name))
	if format := audio.FormatOf(content); format != "" {
		extension = format.Extension()
	}
	return c.Media.Transcribe(ctx, model.Upload{Name: "recording" + cmp.Or(extension, ".ogg"), Content: content})
}

// isMedia reports a picture or a recording.
func isMedia(content *io.SectionReader) bool {
	return picture.FormatOf(content) != "" || audio.FormatOf(content) != ""
}

// readMedia shows a picture, or the words of a recording.
func readMedia(ctx context.Context, c *Caller, path string, file workspace.File, content *io.SectionReader) (Result, error) {
	if picture.FormatOf(content) == "" {
		text, err := c.Transcribe(ctx, file.Name, content)
		if err != nil {
			return Result{}, fmt.Errorf("%s cannot be transcribed: %w", path, err)
		}
		return Textf("[A transcript of the recording]\n%s%s", cmp.Or(text, "(no words)"), namesakeNote(c, path)), nil
	}
	outside, err := c.IsOutside(file)
	if err != nil {
		return Result{}, err
	}
	image, note, err := c.Show(ctx, content, outside)
	if err != nil {
		return Result{}, fmt.Errorf("%s cannot be shown: %w", path, err)
	}
	return Result{Text: "[A picture of " + note + "]" + namesakeNote(c, path), Images: []store.Image{image}}, nil
}
