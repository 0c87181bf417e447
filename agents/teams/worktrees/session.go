package worktrees

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"roost/agents/workspace"
	"roost/internal/filelock"
)

// session is the team's repository while one method holds its lock.
type session struct {
	Repo
	user, store git
}

// session, without the lock, may only read the repositories.
func (r Repo) session(ctx context.Context, lock *os.File) session {
	return session{
		Repo:  r,
		user:  git{ctx: ctx, dir: r.Path, lock: lock},
		store: git{ctx: ctx, dir: r.Dir, lock: lock}.with("GIT_DIR=" + r.storeDir()),
	}
}

// locked does some work for the named members, with the team's lock held.
func locked[T any](ctx context.Context, r Repo, members []string, work func(session) (T, error)) (result T, err error) {
	if err := checkNames(append([]string{r.Team}, members...)...); err != nil {
		return result, err
	}
	lock, err := filelock.WaitForFile(ctx, filepath.Join(r.Dir, "lock"))
	if err != nil {
		return result, err
	}
	defer lock.Close()
	s := r.session(ctx, lock)
	// Every session removes its scratch folder, so one that is there was left by a killed process.
	if exists(s.scratchDir()) {
		// The scratch folder goes whatever becomes of the locks, or a repository that is gone would fail every session.
		if err := errors.Join(s.removeStaleLocks(), workspace.RemoveAll(s.scratchDir())); err != nil {
			return result, err
		}
	}
	if err := os.Mkdir(s.scratchDir(), 0o700); err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, workspace.RemoveAll(s.scratchDir())) }()
	for _, member := range s.members() {
		if err := s.finishBringing(member); err != nil {
			return result, err
		}
	}
	return work(s)
}

// change is locked for work that has no result.
func (r Repo) change(ctx context.Context, members []string, work func(session) error) error {
	_, err := locked(ctx, r, members, func(s session) (struct{}, error) { return struct{}{}, work(s) })
	return err
}

// removeStaleLocks clears git's lock files from the store and from the team's branches.
func (s session) removeStaleLocks() error {
	common, err := s.commonDir()
	if err != nil {
		return err
	}
	remove := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".lock") {
			return unlessMissing(err)
		}
		return unlessMissing(os.Remove(path))
	}
	return errors.Join(filepath.WalkDir(s.storeDir(), remove), filepath.WalkDir(filepath.Join(common, s.refs()), remove))
}

// in runs git in a member's folder, without trusting the .git there.
func (s session) in(member string) git {
	g := s.of(member).with("GIT_WORK_TREE=" + s.Tree(member))
	g.dir = s.Tree(member)
	return g
}

// of runs git on a member's HEAD, away from its folder.
func (s session) of(member string) git { return s.store.with("GIT_DIR=" + s.gitDir(member)) }

// discard removes a folder at one stroke, by leaving it to go with the scratch folder.
func (s session) discard(path string) error {
	bin, err := os.MkdirTemp(s.scratchDir(), "")
	if err != nil {
		return err
	}
	_ = os.Chmod(path, 0o700) // moving a folder writes to it; the move reports what matters
	return unlessMissing(os.Rename(path, filepath.Join(bin, "discarded")))
}

func fileIn(dir, name string) workspace.File {
	return workspace.File{Folder: workspace.Folder{Path: dir}, Name: name}
}

// write replaces a file whole.
func write(dir, name, content string) error {
	return fileIn(dir, name).Write([]byte(content))
}

// words reads a list of commits. A missing file is an empty list.
func words(dir, name string) ([]string, error) {
	content, err := os.ReadFile(filepath.Join(dir, name))
	return strings.Fields(string(content)), unlessMissing(err)
}

// readRecord reads a file of Roost's own. A missing file is the zero record.
func readRecord[T any](dir, name string) (record T, err error) {
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return record, unlessMissing(err)
	}
	err = json.Unmarshal(content, &record)
	return record, err
}

func writeRecord[T any](dir, name string, record T) error {
	content, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return fileIn(dir, name).Write(content)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
