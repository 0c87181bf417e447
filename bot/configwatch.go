package bot

import (
	"context"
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

// onlyAdds reports that every line of the earlier files is still there, so that no part of them can be yet to come.
func onlyAdds(files, earlier config.Files) bool {
	return hasLines(files.Config, earlier.Config) && hasLines(files.Env, earlier.Env)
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
	text    config.Files
	settled time.Time
	// unrecorded reports that the text could not be put in force, because the node was out of touch with the database.
	unrecorded bool
}

// wait returns how much longer text must last. Saving the same text again does not start the wait over.
func (p *pendingChange) wait(text config.Files, now time.Time) time.Duration {
	if p.settled.IsZero() || text != p.text {
		*p = pendingChange{text: text, settled: now.Add(settleTime)}
	}
	return p.settled.Sub(now)
}

// lastPoll is what the files held when they were last polled, and what was then in force.
type lastPoll struct{ text, inForce config.Files }

// findsEdit reports once that the files differ from those in force. The same text is news again
// if another has been put in force meanwhile, as when an edit is undone between two polls.
func (p *lastPoll) findsEdit(text, inForce config.Files) bool {
	last := *p
	*p = lastPoll{text: text, inForce: inForce}
	return text != inForce && *p != last
}

// reloadIfSettled puts the files in force, or else returns when to look at them again. A file that is cut short can be
// valid, and would turn people away and delete jobs. So only a valid change that takes nothing away counts at once.
func (g *Gateway) reloadIfSettled(pending *pendingChange) time.Duration {
	if pending.unrecorded && !g.Ready() {
		return pollEvery
	}
	g.reloading.Lock()
	defer g.reloading.Unlock()
	loaded := g.loadConfig()
	if loaded.changing {
		return debounce
	}
	if loaded.problem != nil || !onlyAdds(loaded.files, g.Config().Files()) {
		if wait := pending.wait(loaded.files, time.Now()); wait > 0 {
			g.log.Info("waiting for the config to stay the same, in case it is half-written")
			return wait
		}
	}
	*pending = pendingChange{}
	if loaded.problem != nil {
		g.reject(loaded.problem)
		return 0
	}
	err := g.putInForce(loaded.config) // it reports its own failure
	if errors.Is(err, store.ErrAway) || errors.Is(err, store.ErrReplaced) {
		*pending = pendingChange{text: loaded.files, settled: time.Now(), unrecorded: true}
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
	var polled lastPoll
	lookForEdit := func() {
		text, err := config.ReadFiles(home)
		if err == nil && text.Config != "" && polled.findsEdit(text, g.Config().Files()) {
			due = time.After(debounce)
		}
	}
	lookForEdit() // one that was saved while the gateway started has brought no event
	for {
		select {
		case <-poll:
			lookForEdit()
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
