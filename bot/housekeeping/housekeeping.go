// Package housekeeping deletes the records and files that have outlived their retention.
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
	"roost/bot/access"
	"roost/bot/attachments"
	"roost/bot/delivery"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// copyTime is far longer than the copy of a file waits for its reply to be queued.
const copyTime = 24 * time.Hour

// Service applies the retention of the config in force.
type Service struct {
	Store   *store.Store
	Current *access.Current
	Teams   *teams.Operations
	Log     *slog.Logger
}

// Run prunes every hour, until ctx ends.
func (g *Service) Run(ctx context.Context) {
	for wait := time.Minute; channels.Pause(ctx, wait); wait = time.Hour {
		if err := g.Prune(ctx, time.Now()); err != nil && ctx.Err() == nil {
			g.Log.Error("could not prune the store", "error", err)
		}
	}
}

// Prune applies the retention. Files come last, since records keep them.
func (g *Service) Prune(ctx context.Context, now time.Time) error {
	c := g.Current.Config()
	return errors.Join(
		g.pruneTeams(ctx, now.Add(-c.Retention.Runs.Std())), g.Store.Prune(ctx, c.Retention, now),
		g.prunePrivate(ctx, c, now), g.pruneEnclosures(now.Add(-copyTime)),
	)
}

// pruneTeams cleans up the teams that ended long ago. One with code that was never merged refuses, and stays.
func (g *Service) pruneTeams(ctx context.Context, before time.Time) error {
	all, err := store.Read(g.Store, (*store.Tx).Teams)
	for _, team := range all {
		if team.State == store.Ended && team.Ended.Before(before) && ctx.Err() == nil {
			if _, failed := g.Teams.CleanUpTeam(ctx, teams.Cleanup{TeamRef: teams.TeamRef{Team: team.Name}}); !invalid.Is(failed) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}

// prunePrivate deletes the old attachments and stored results that nothing live refers to.
func (g *Service) prunePrivate(ctx context.Context, c *config.Config, now time.Time) error {
	var (
		folders, old []string
		agents, err  = PathsIn(c.Home.PrivateDir(""))
	)
	for _, agent := range agents {
		found, unread := PathsIn(agent)
		folders, err = append(folders, found...), errors.Join(err, unread)
	}
	for _, folder := range folders {
		for dir, life := range map[string]config.Duration{attachments.Dir: c.Retention.Attachments, tools.ResultsDir: c.Retention.Results} {
			found, unread := olderThan(filepath.Join(folder, dir), now.Add(-life.Std()))
			old, err = append(old, found...), errors.Join(err, unread)
		}
	}
	if len(old) == 0 {
		return err
	}
	// These are the characters of the names that Roost gives. A last dot may be a sentence's.
	mentioned, unread := g.Store.Mentions(ctx, regexp.MustCompile(`/(`+attachments.Dir+`|`+tools.ResultsDir+`)/[\pL\pN._-]*[\pL\pN_-]`))
	if unread != nil {
		return errors.Join(err, unread)
	}
	for _, file := range old {
		folder := filepath.Dir(filepath.Dir(file))
		if name := strings.TrimPrefix(file, folder); !mentioned[strings.TrimRight(name, ".")] {
			err = errors.Join(err, removeWithin(folder, "."+name))
		}
	}
	return err
}

// pruneEnclosures deletes the copies in state/outbox that no reply has.
func (g *Service) pruneEnclosures(before time.Time) error {
	old, err := olderThan(delivery.Folder(g.Current.Config().Home), before)
	if len(old) == 0 {
		return err
	}
	needed, unread := store.Read(g.Store, (*store.Tx).Enclosures)
	for _, file := range old {
		if unread == nil && !needed[filepath.Base(file)] {
			err = errors.Join(err, removeWithin(filepath.Split(file)))
		}
	}
	return errors.Join(err, unread)
}

// PathsIn lists the paths in a folder. A link in the folder's place, which a command may have put there, has none.
func PathsIn(dir string) (paths []string, err error) {
	if info, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	found, err := os.ReadDir(dir)
	for _, entry := range found {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths, err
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
