package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/agents/teams"
	"roost/agents/workspace"
	"roost/bot/delivery"
	"roost/bot/housekeeping"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Erasure asks for a person's data to be erased.
type Erasure struct {
	// Person is a key of "people", present or past, or PLATFORM:ID.
	Person string `json:"person"`
	// Confirm must be set for anything to be erased. Without it the report only says who is meant.
	Confirm bool `json:"confirm,omitempty"`
}

// ErasureReport says what was removed, and what could not be.
type ErasureReport struct {
	store.Person
	store.Erased
	Jobs    int `json:"jobs"`
	Teams   int `json:"teams"`
	Folders int `json:"folders"`
	// Scrubbed reports that the store's file has been rewritten. Otherwise that happens at the next start.
	Scrubbed bool     `json:"scrubbed"`
	Remains  []string `json:"remains"`
}

// Erase removes what is stored about one person.
func (g *Service) Erase(ctx context.Context, e Erasure) (report ErasureReport, err error) {
	c := g.Current.Config()
	report.Person, err = store.Read(g.Store, func(tx *store.Tx) (store.Person, error) { return identify(tx, c, e.Person) })
	if report.Remains = remains(c, report.Person); !e.Confirm || err != nil {
		return report, err
	}
	ctx, person := context.WithoutCancel(ctx), report.Person // half an erasure serves nobody

	var stopped []store.Item
	err = g.Store.Update(func(tx *store.Tx) (err error) {
		if stopped, err = g.stopWorkOf(tx, person); err == nil {
			report.Jobs, err = g.Jobs.RemoveAllOf(tx, person)
		}
		return err
	})
	if err != nil {
		return report, err
	}
	for _, item := range stopped {
		g.Runner.Await(item.Session, item.ID) // it may yet write a file, or book what it spent
	}
	if report.Teams, err = g.removeTeamsOf(ctx, person); err != nil {
		return report, err
	}
	if report.Folders, err = removeFolders(c.Home, person); err != nil {
		return report, err
	}
	if report.Erased, err = g.Store.Erase(ctx, person); err != nil {
		return report, err
	}
	report.Pending += len(stopped)
	if len(report.Common) > 0 {
		report.Remains = append(report.Remains, fmt.Sprintf("the memories %v, which they saved for a group or for everyone: `roost memory delete` removes each", report.Common))
	}
	for _, name := range report.Copies {
		err = errors.Join(err, os.RemoveAll(filepath.Join(delivery.Folder(c.Home), name)))
	}
	if err == nil && g.Activity.Idle() {
		err = g.Store.Scrub()
		report.Scrubbed = err == nil
	}
	return report, err
}

// identify finds a person's other names: in the config, and among those that they have had. The config has the last word.
func identify(tx *store.Tx, c *config.Config, name string) (p store.Person, err error) {
	known, err := tx.Aliases()
	if err != nil {
		return p, err
	}
	var id config.Identity
	listed := config.PersonID(name)
	if strings.Contains(name, ":") {
		if err := id.UnmarshalText([]byte(name)); err != nil {
			return p, err
		}
		listed = c.PersonWith(id)
	} else if _, present := c.People[listed]; !present && !slices.ContainsFunc(known, func(a store.Alias) bool { return a.Person == listed }) {
		return p, invalid.Errorf("nobody was ever listed as %q; give PLATFORM:ID, or for a key of people, %s", name, config.Suggest(listed, slices.Collect(maps.Keys(c.People))))
	}
	p = store.Person{Listed: []config.PersonID{}, IDs: append([]config.Identity{}, c.People[listed].IDs...)}
	if listed == "" {
		p.IDs = append(p.IDs, id)
	} else {
		p.Listed = append(p.Listed, listed)
	}
	for range known { // an alias that is taken on may lead to another
		for _, alias := range known {
			_, present := c.People[alias.Person]
			switch hasName, hasID := slices.Contains(p.Listed, alias.Person), slices.Contains(p.IDs, alias.ID); {
			case hasName && !hasID && c.PersonWith(alias.ID) == "":
				p.IDs = append(p.IDs, alias.ID)
			case hasID && !hasName && !present:
				p.Listed = append(p.Listed, alias.Person)
			}
		}
	}
	return p, nil
}

// stopWorkOf ends a person's work with no word to them, and returns its items.
func (g *Service) stopWorkOf(tx *store.Tx, p store.Person) ([]store.Item, error) {
	open := func() ([]store.Item, error) {
		items, err := tx.OpenItems()
		return slices.DeleteFunc(items, func(item store.Item) bool { return !p.Owns(item) }), err
	}
	items, err := open()
	formed, unread := teamsOf(tx, p)
	for _, team := range formed { // first, or stopping one member would wake another
		err = errors.Join(err, g.TeamService.Abort(tx, team.Name))
	}
	for _, item := range items {
		if item.Brief != nil {
			_, failed := g.Tasks.Abandon(tx, g.Current.Config(), item.Brief.Parent, p.Owns)
			err = errors.Join(err, failed)
		}
	}
	// Stopping an item writes it into the history, so those that still wait are only taken out.
	for _, item := range items {
		stopped, failed := g.Runner.Stop(tx, item.Session, func(item store.Item, begun bool) bool { return begun && p.Owns(item) })
		if i := slices.IndexFunc(stopped, func(item store.Item) bool { return !p.Owns(item) }); i >= 0 { // the turn was for others too
			failed = errors.Join(failed, tx.Post(store.ReplyTo(stopped[i], "I had to stop before answering; please ask again.")))
		}
		err = errors.Join(err, failed)
	}
	left, unlisted := open()
	for _, item := range left {
		err = errors.Join(err, tx.Retire(item.Session, item))
	}
	return items, errors.Join(err, unread, unlisted)
}

func teamsOf(tx *store.Tx, p store.Person) ([]store.Team, error) {
	all, err := tx.Teams()
	return slices.DeleteFunc(all, func(team store.Team) bool { return !p.Is(team.Request.From.Sender) }), err
}

func (g *Service) removeTeamsOf(ctx context.Context, p store.Person) (int, error) {
	formed, err := store.Read(g.Store, func(tx *store.Tx) ([]store.Team, error) { return teamsOf(tx, p) })
	for _, team := range formed {
		_, failed := g.Teams.CleanUpTeam(ctx, teams.Cleanup{TeamRef: teams.TeamRef{Team: team.Name}, Force: true})
		err = errors.Join(err, failed)
	}
	return len(formed), err
}

// removeFolders looks under every agent that has ever had a private folder.
func removeFolders(home config.Home, p store.Person) (removed int, err error) {
	agents, err := housekeeping.PathsIn(home.PrivateDir(""))
	for _, agent := range agents {
		for _, scope := range p.Scopes() {
			dir := workspace.PrivateDir(home, config.AgentID(filepath.Base(agent)), scope)
			if _, missing := os.Lstat(dir); missing == nil {
				removed, err = removed+1, errors.Join(err, os.RemoveAll(dir))
			}
		}
	}
	return removed, err
}

func remains(c *config.Config, p store.Person) []string {
	list := []string{
		"what they said and sent in groups, in those groups' histories, memories and folders",
		"files that agents wrote for them in workspaces, shared folders and repositories",
		"backups, logs, and the copies that the chat platform and the model's provider hold",
	}
	inConfig := slices.ContainsFunc(p.Listed, func(id config.PersonID) bool { _, present := c.People[id]; return present })
	for _, account := range c.Accounts() {
		for _, user := range account.AllowFrom {
			inConfig = inConfig || slices.Contains(p.IDs, config.Identity{Platform: account.Platform, User: user})
		}
	}
	if inConfig {
		list = append(list, "their entry in "+c.Home.ConfigFile+", which still admits them")
	}
	return list
}
