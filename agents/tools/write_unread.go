package tools

import (
	"fmt"
	"io/fs"

	"roost/agents/workspace"
	"roost/internal/invalid"
	"roost/store"
)

// This file keeps write from replacing text that the model has not seen, such as other people's entries in a list.

func versionOf(file workspace.File, info fs.FileInfo) store.FileVersion {
	return store.FileVersion{Path: file.Path(), Stamp: fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())}
}

// isProtected reports a file that can be replaced only once it has been read. An owner approves each change
// to the agent's own folder, and a worktree has one writer.
func isProtected(c *Caller, file workspace.File) bool {
	return file.Folder.Access == workspace.Writable && (!c.inWorktree() || file.Folder != c.Folders.Workspace)
}

// sightOf is the provenance of a result that shows a file. It takes effect when the model reads the result.
func sightOf(c *Caller, file workspace.File, info fs.FileInfo) store.Provenance {
	if !isProtected(c, file) {
		return store.Provenance{}
	}
	return store.Provenance{Files: []store.FileVersion{versionOf(file, info)}}
}

// unreadContent describes the file if it holds something that the caller's conversation has neither read nor written, and is nil otherwise.
func unreadContent(c *Caller, file workspace.File) (fs.FileInfo, error) {
	if !isProtected(c, file) || !file.IsRegular() {
		return nil, nil
	}
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return nil, err
	}
	seen, err := store.Read(c.Store, func(tx *store.Tx) (bool, error) { return versionOf(file, info).SeenBy(tx, c.Item) })
	if seen || err != nil {
		return nil, err
	}
	return info, nil
}

// refuseToReplace says how to go on. A caller who may not read gets only this one warning.
func refuseToReplace(c *Caller, path string, file workspace.File, info fs.FileInfo) (Result, error) {
	refusal := fmt.Sprintf("nothing was saved: %s holds %d bytes that you have not read as they are now, and they would be lost. "+
		"To add to it, call write again with append: true and only the new lines.", path, info.Size())
	if Denial(c, Read()) != "" {
		return Result{Provenance: sightOf(c, file, info)}, invalid.Errorf("%s If the person wants it replaced, repeat this call", refusal)
	}
	return Result{}, invalid.Errorf("%s To change or replace it, read it first", refusal)
}

// noteWritten records that the caller knows all that a file now holds. It does so at once, for the other calls of the same step.
func noteWritten(c *Caller, file workspace.File) error {
	if !isProtected(c, file) {
		return nil
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return c.Store.Update(func(tx *store.Tx) error { return tx.Absorb(c.Item, sightOf(c, file, info)) })
}
