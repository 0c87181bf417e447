package memory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/store"
)

const (
	maxFileBytes = 4 << 20
	// batchBytes lets small files share a commit, and keeps each commit short.
	batchBytes = 128 << 10
)

// refresh is one pass over a knowledge folder.
type refresh struct {
	*tools.Caller
	// unseen are the indexed documents that the pass has not come across.
	unseen  map[string]store.Document
	skipped []string

	pending      []func(*store.Tx) error
	pendingBytes int
}

// refreshKnowledge brings the index in line with the folder, and lists what it cannot
// cover. Doing so at each search needs no watcher, and reads only the files that changed.
func refreshKnowledge(ctx context.Context, c *tools.Caller) ([]string, error) {
	indexed, err := store.Read(c.Store, func(tx *store.Tx) (map[string]store.Document, error) {
		return tx.Documents(c.Item.Agent)
	})
	if err != nil {
		return nil, err
	}
	r := refresh{Caller: c, unseen: indexed}
	if err := r.walk(ctx); err != nil {
		return nil, err
	}
	for name := range r.unseen {
		r.pending = append(r.pending, func(tx *store.Tx) error { return tx.DropDocument(c.Item.Agent, name) })
	}
	if err := r.flush(); err != nil {
		return nil, err
	}
	return r.skipped, nil
}

func (r *refresh) walk(ctx context.Context) error {
	// Starting one level up keeps the folder itself from being a link that leads away.
	definition, err := os.OpenRoot(r.Config.Home.AgentDir(r.Item.Agent))
	if err != nil {
		r.skip(".", err)
		return nil
	}
	defer definition.Close()
	root, err := definition.OpenRoot(workspace.KnowledgeDir)
	if err != nil {
		r.skip(".", err)
		return nil
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			r.skip(name, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case !entry.Type().IsRegular():
			r.skip(name, errors.New("a link or special file"))
		default:
			r.visit(root, name, entry)
		}
		if r.pendingBytes >= batchBytes {
			if err := r.flush(); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

func (r *refresh) visit(root *os.Root, name string, entry fs.DirEntry) {
	info, err := entry.Info()
	if err != nil {
		r.skip(name, err)
		return
	}
	document := r.unseen[name]
	version := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	if document.Version != version {
		var text []byte
		if info.Size() <= maxFileBytes {
			text, err = root.ReadFile(name)
			if err != nil {
				r.skip(name, err)
				return
			}
		}
		document = store.Document{Name: name, Version: version}
		var passages []store.Passage
		switch {
		case info.Size() > maxFileBytes:
			document.Skipped = fmt.Sprintf("larger than %d MiB", maxFileBytes>>20)
		case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
			document.Skipped = "not UTF-8 text"
		default:
			passages = split(name, string(text))
		}
		r.pendingBytes += len(text)
		r.pending = append(r.pending, func(tx *store.Tx) error { return tx.PutDocument(r.Item.Agent, document, passages) })
	}
	delete(r.unseen, name)
	if document.Skipped != "" {
		r.skip(name, errors.New(document.Skipped))
	}
}

func (r *refresh) skip(name string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	r.skipped = append(r.skipped, fmt.Sprintf("%s (%v)", path.Join(workspace.KnowledgeDir, name), err))
}

func (r *refresh) flush() error {
	changes := r.pending
	r.pending = nil
	r.pendingBytes = 0
	if len(changes) == 0 {
		return nil
	}
	return r.Store.Update(func(tx *store.Tx) error {
		for _, change := range changes {
			if err := change(tx); err != nil {
				return err
			}
		}
		return nil
	})
}
