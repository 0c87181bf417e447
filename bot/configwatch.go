package bot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"roost/config"
	"roost/store"
)

const (
	// debounce lets an editor finish saving before the file is read.
	debounce = 100 * time.Millisecond
	// settleTime is how long a change that may be a half-written file must last before it counts.
	settleTime = 1500 * time.Millisecond
	// pollEvery is how often a node reads the files, since a change that another machine makes to a volume brings no event.
	pollEvery = 2 * time.Second
)

// configText is the config file and .env, as they were at one moment.
type configText struct {
	file, env string
	// digest is how nodes tell that they have the same two.
	digest string
}

// readConfigText takes a file that cannot be read for an empty one. Loading it reports the cause.
func readConfigText(home config.Home) configText {
	file, _ := os.ReadFile(home.ConfigFile)
	env, _ := os.ReadFile(home.EnvFile())
	digest := sha256.Sum256(slices.Concat(file, []byte{0}, env))
	return configText{file: string(file), env: string(env), digest: hex.EncodeToString(digest[:])}
}

// onlyAddsTo reports that every line of the earlier text is still there, so that no part of it can be yet to come.
func (t configText) onlyAddsTo(earlier configText) bool {
	return hasLines(t.file, earlier.file) && hasLines(t.env, earlier.env)
}

// hasLines reports that text has all the lines of earlier, in order.
func hasLines(text, earlier string) bool {
	lines := strings.Split(text, "\n")
	for line := range strings.Lines(earlier) {
		i := slices.Index(lines, strings.TrimSuffix(line, "\n"))
		if i < 0 {
			return false
		}
		lines = lines[i+1:]
	}
	return true
}

// pendingChange is a text that has yet to last for settleTime, or to be recorded.
type pendingChange struct {
	text    configText
	settled time.Time
	// unrecorded reports that the text could not be put in force, because the node was out of touch with the database.
	unrecorded bool
}

// wait returns how much longer text must last. Saving the same text again does not start the wait over.
func (p *pendingChange) wait(text configText, now time.Time) time.Duration {
	if p.settled.IsZero() || text != p.text {
		*p = pendingChange{text: text, settled: now.Add(settleTime)}
	}
	return p.settled.Sub(now)
}

// reloadIfSettled puts the files in force, or else returns when to look at them again. A file that is cut short can be
// valid, and would turn people away and delete jobs. So only a valid change that takes nothing away counts at once.
func (g *Gateway) reloadIfSettled(pending *pendingChange) time.Duration {
	if pending.unrecorded && !g.Ready() {
		return pollEvery
	}
	g.reloading.Lock()
	defer g.reloading.Unlock()
	files := g.loadConfig()
	if files.changing {
		return debounce
	}
	if files.problem != nil || !files.text.onlyAddsTo(*g.textInForce.Load()) {
		if wait := pending.wait(files.text, time.Now()); wait > 0 {
			g.log.Info("waiting for the config to stay the same, in case it is half-written")
			return wait
		}
	}
	*pending = pendingChange{}
	if files.problem != nil {
		g.reject(files.problem)
		return 0
	}
	err := g.putInForce(files.config, files.text) // it reports its own failure
	if errors.Is(err, store.ErrAway) || errors.Is(err, store.ErrReplaced) {
		*pending = pendingChange{text: files.text, settled: time.Now(), unrecorded: true}
		return pollEvery
	}
	return 0
}

// watchConfig reloads whenever the config file or .env has changed, until ctx ends.
func (g *Gateway) watchConfig(ctx context.Context) {
	home := g.Config().Home
	files := []string{home.ConfigFile, home.EnvFile()}
	if target, err := filepath.EvalSymlinks(home.ConfigFile); err == nil {
		files = append(files, target)
	}
	watcher, err := watchFolders(files)
	if err != nil {
		g.log.Warn("cannot watch the config; send SIGHUP to reload it", "error", err)
		return
	}
	defer watcher.Close()
	var due <-chan time.Time
	var pending pendingChange
	var poll <-chan time.Time
	if g.node != nil {
		poll = time.Tick(pollEvery)
	}
	polled := *g.textInForce.Load()
	// An edit that was saved while the gateway started has brought no event.
	if text := readConfigText(home); text != polled && text.file != "" {
		due = time.After(debounce)
	}
	for {
		select {
		case <-poll:
			if text := readConfigText(home); text != polled && text.file != "" {
				polled = text
				if text != *g.textInForce.Load() {
					due = time.After(debounce)
				}
			}
		case event := <-watcher.Events:
			// A file that has gone is on its way back; it does not mean "no config".
			_, err := os.Stat(event.Name)
			if err == nil && event.Op != fsnotify.Chmod && slices.Contains(files, event.Name) {
				due = time.After(debounce)
			}
		case <-watcher.Errors: // events were lost
			due = time.After(debounce)
		case <-due:
			if wait := g.reloadIfSettled(&pending); wait > 0 {
				due = time.After(wait)
			}
		case <-ctx.Done():
			return
		}
	}
}

// watchFolders watches the files' folders rather than the files, because editors save by renaming.
func watchFolders(files []string) (*fsnotify.Watcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := watcher.Add(filepath.Dir(file)); err != nil {
			return nil, errors.Join(err, watcher.Close())
		}
	}
	return watcher, nil
}
