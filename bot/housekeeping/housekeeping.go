// Package housekeeping deletes the records and files that have outlived their retention, and indexes conversations and receipts.
package housekeeping

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"roost/agents/teams"
	"roost/agents/tools"
	"roost/agents/tools/browser"
	"roost/agents/workspace"
	"roost/agents/workspace/homes"
	"roost/bot/access"
	"roost/bot/attachments"
	"roost/bot/delivery"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// outgoingFileLife is far longer than the copy of a file waits for its reply to be queued.
const outgoingFileLife = 24 * time.Hour

// Service applies the retention of the config in force.
type Service struct {
	Store   *store.Store
	Current *access.Current
	Teams   *teams.Operations
	Log     *slog.Logger
}

// Run prunes and indexes every hour, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.index(ctx, time.Unix(0, 0)) // only the histories that an upgrade or a salvage has left count as that old
	for wait := time.Minute; channels.Pause(ctx, wait); wait = time.Hour {
		if err := s.Prune(ctx, time.Now()); err != nil && ctx.Err() == nil {
			s.Log.Error("could not prune the store", "error", err)
		}
		if err := s.Store.IndexReceipts(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("could not index the receipts", "error", err)
		}
		// Turns are left to gather for a while, since many cost little more to index than one.
		s.index(ctx, time.Now().Add(-time.Hour))
	}
}

// index indexes the conversations that have waited since before a time, which spares a search that work.
func (s *Service) index(ctx context.Context, before time.Time) {
	if err := s.Store.IndexHistories(ctx, before); err != nil && ctx.Err() == nil {
		s.Log.Error("could not index past conversations", "error", err)
	}
}

// Prune applies the retention. A step that fails does not keep the others from running.
// Files come last, since a file stays for as long as a record refers to it.
func (s *Service) Prune(ctx context.Context, now time.Time) error {
	c := s.Current.Config()
	return errors.Join(
		s.pruneTeams(ctx, now.Add(-c.Retention.Runs.Std())), s.Store.Prune(ctx, c.Retention, now),
		s.prunePrivate(ctx, c, now), homes.Prune(c.Home, now), s.pruneOutgoingFiles(now.Add(-outgoingFileLife)),
		browser.Prune(c.Home, now.Add(-c.Retention.Browser.Std())),
	)
}

// pruneTeams cleans up the teams that ended long ago. A team with unmerged code refuses, and stays.
func (s *Service) pruneTeams(ctx context.Context, before time.Time) error {
	all, err := store.Read(s.Store, (*store.Tx).Teams)
	if err != nil {
		return err
	}
	var errs []error
	for _, team := range all {
		if team.State != store.Ended || !team.Ended.Before(before) || ctx.Err() != nil {
			continue
		}
		_, err := s.Teams.CleanUpTeam(ctx, teams.Cleanup{TeamRef: teams.TeamRef{Team: team.Name}})
		if !invalid.Is(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// prunePrivate deletes the old attachments and stored results that nothing live refers to.
func (s *Service) prunePrivate(ctx context.Context, c *config.Config, now time.Time) error {
	old, err := oldPrivateFiles(c, now)
	if len(old) == 0 {
		return err
	}
	errs := []error{err} // a folder that cannot be read does not keep the others from being pruned
	// These are the characters of the names that Roost gives. A last dot may be a sentence's.
	mentioned, err := s.Store.Mentions(ctx, regexp.MustCompile(`/(`+attachments.Dir+`|`+tools.ResultsDir+`)/[\pL\pN._-]*[\pL\pN_-]`))
	if err != nil {
		return errors.Join(append(errs, err)...)
	}
	for _, file := range old {
		folder := filepath.Dir(filepath.Dir(file))
		name := strings.TrimPrefix(file, folder)
		if !mentioned[strings.TrimRight(name, ".")] && storedByRoost(folder, name[1:]) {
			errs = append(errs, removeWithin(folder, "."+name))
		}
	}
	return errors.Join(errs...)
}

// storedByRoost tells an attachment or a stored result from a file that an agent has put beside it.
func storedByRoost(folder, name string) bool {
	if filepath.Dir(name) != tools.ResultsDir {
		return workspace.IsAttachment(name)
	}
	file, _, err := workspace.File{Folder: workspace.Folder{Path: folder}, Name: name}.Open()
	if err != nil {
		return false
	}
	defer file.Close()
	digest, err := tools.ResultDigest(file)
	return err == nil && strings.HasPrefix(filepath.Base(name), digest)
}

// oldPrivateFiles lists the attachments and results that are past their retention, in every folder that it can read.
func oldPrivateFiles(c *config.Config, now time.Time) ([]string, error) {
	agentDirs, err := PathsIn(c.Home.PrivateDir(""))
	if err != nil {
		return nil, err
	}
	retention := map[string]config.Duration{attachments.Dir: c.Retention.Attachments, tools.ResultsDir: c.Retention.Results}
	var old []string
	var errs []error
	for _, agentDir := range agentDirs {
		folders, err := PathsIn(agentDir)
		errs = append(errs, err)
		for _, folder := range folders {
			for dir, life := range retention {
				files, err := olderThan(filepath.Join(folder, dir), now.Add(-life.Std()))
				errs = append(errs, err)
				old = append(old, files...)
			}
		}
	}
	return old, errors.Join(errs...)
}

// pruneOutgoingFiles deletes the copies in state/outbox that no reply has.
func (s *Service) pruneOutgoingFiles(before time.Time) error {
	old, err := olderThan(delivery.Folder(s.Current.Config().Home), before)
	if err != nil || len(old) == 0 {
		return err
	}
	needed, err := store.Read(s.Store, (*store.Tx).OutgoingFiles)
	if err != nil {
		return err
	}
	var errs []error
	for _, file := range old {
		if !needed[filepath.Base(file)] {
			errs = append(errs, removeWithin(filepath.Split(file)))
		}
	}
	return errors.Join(errs...)
}

// PathsIn lists the paths in a folder. It does not follow a link in the folder's place, which a command may have put there.
func PathsIn(dir string) ([]string, error) {
	info, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil || !info.IsDir() {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths, nil
}

func olderThan(dir string, before time.Time) ([]string, error) {
	paths, err := PathsIn(dir)
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Lstat(path)
		return err != nil || !info.Mode().IsRegular() || !info.ModTime().Before(before)
	}), err
}

// removeWithin follows no link out of the folder.
func removeWithin(folder, name string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(name)
}
