package admin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/agents"
	"roost/agents/delegation"
	"roost/agents/teams"
	"roost/agents/tools/browser"
	"roost/agents/workspace"
	"roost/agents/workspace/homes"
	"roost/bot/access"
	"roost/bot/delivery"
	"roost/bot/housekeeping"
	"roost/bot/jobs"
	"roost/config"
	"roost/store"
)

// Eraser removes what is stored about one person.
type Eraser struct {
	Store   *store.Store
	Current *access.Current
	Runner  *agents.Runner
	Tasks   *delegation.Service
	Jobs    *jobs.Service
	// Teams stops a team inside a transaction, and TeamOperations then removes its files and records.
	Teams          *teams.Service
	TeamOperations *teams.Operations
	Browsers       *browser.Pool
}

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
	Shares  int `json:"shares"`
	// Replaced counts the earlier homes, which restores moved aside, from which the person was erased too.
	Replaced int `json:"replacedHomes"`
	// OldCopies counts the files, which moves of the store left, from which the person was erased too.
	OldCopies int `json:"oldCopies"`
	// Scrubbed reports that the store's file has been rewritten. PostgreSQL's files are not, and Remains says so.
	Scrubbed bool     `json:"scrubbed"`
	Remains  []string `json:"remains"`
}

// Erase stops the person's work, and then removes their teams, files and records.
func (e Eraser) Erase(ctx context.Context, request Erasure) (ErasureReport, error) {
	c := e.Current.Config()
	person, err := store.Read(e.Store, func(tx *store.Tx) (store.Person, error) { return identify(tx, c, request.Person) })
	if err != nil {
		return ErasureReport{}, err
	}
	report := ErasureReport{Person: person, Remains: remains(c, person)}
	if !request.Confirm {
		return report, nil
	}
	err = e.erase(context.WithoutCancel(ctx), c, &report) // half an erasure serves nobody
	return report, err
}

// erase fills in the report as it goes.
func (e Eraser) erase(ctx context.Context, c *config.Config, report *ErasureReport) error {
	person := report.Person
	var stopped []store.Item
	err := e.Store.Update(func(tx *store.Tx) error {
		var err error
		if stopped, err = e.stopWorkOf(tx, c, person); err != nil {
			return err
		}
		report.Jobs, err = e.Jobs.RemoveAllOf(tx, person)
		return err
	})
	if err != nil {
		return err
	}
	for _, item := range stopped {
		e.Runner.Await(item.Session, item.ID) // the turn may yet write a file, or book what it spent
	}
	if report.Teams, err = e.removeTeamsOf(ctx, person); err != nil {
		return err
	}
	if err := e.Browsers.CloseEverywhere(person); err != nil {
		return err
	}
	if report.Folders, err = removeFolders(c.Home, person); err != nil {
		return err
	}
	if report.Shares, err = removeShared(e.Store, c.Home, person); err != nil {
		return err
	}
	if report.Erased, err = e.Store.Erase(ctx, person); err != nil {
		return err
	}
	report.Pending += len(stopped)
	if len(report.Common) > 0 {
		report.Remains = append(report.Remains, fmt.Sprintf("the memories %v, which they saved for a group or for everyone: `roost memory delete` removes each", report.Common))
	}
	if err := removeOutgoingFiles(c.Home, report.Copies); err != nil {
		return err
	}
	if err := eraseCopies(ctx, c.Home, report); err != nil {
		return err
	}
	if e.Store.Shared() {
		report.Remains = append(report.Remains, remainsInPostgres()...)
		return nil
	}
	if err := e.Store.Scrub(); err != nil {
		return fmt.Errorf("the records are erased, but their bytes linger until the store's file can be rewritten: %w", err)
	}
	report.Scrubbed = true
	return nil
}

// stopWorkOf ends a person's work without telling the person, and returns its items.
func (e Eraser) stopWorkOf(tx *store.Tx, c *config.Config, p store.Person) ([]store.Item, error) {
	items, err := openItemsOf(tx, p)
	if err != nil {
		return nil, err
	}
	formed, err := teamsOf(tx, p)
	if err != nil {
		return nil, err
	}
	for _, team := range formed { // first, or stopping one member would wake another
		if err := e.Teams.Abort(tx, team.Name); err != nil {
			return nil, err
		}
	}
	for _, item := range items {
		if item.Spec == nil {
			continue
		}
		if _, err := e.Tasks.Abandon(tx, c, item.Spec.Parent, p.Owns); err != nil {
			return nil, err
		}
	}
	for _, item := range items {
		if err := e.stopTurnOf(tx, item.Session, p); err != nil {
			return nil, err
		}
	}
	// Stopping an item writes it into the history, so the items that still wait are only taken out.
	waiting, err := openItemsOf(tx, p)
	if err != nil {
		return nil, err
	}
	for _, item := range waiting {
		if err := tx.Retire(item.Session, item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// stopTurnOf stops a session's turn if it is for the person. Others whom it was answering too are asked to write again.
func (e Eraser) stopTurnOf(tx *store.Tx, session store.SessionKey, p store.Person) error {
	stopped, err := e.Runner.Discard(tx, session, func(item store.Item, begun bool) bool { return begun && p.Owns(item) })
	if err != nil {
		return err
	}
	for _, item := range stopped {
		if !p.Owns(item) {
			return tx.Post(store.ReplyTo(item, "I had to stop before answering; please ask again."))
		}
	}
	return nil
}

func openItemsOf(tx *store.Tx, p store.Person) ([]store.Item, error) {
	items, err := tx.OpenItems()
	return slices.DeleteFunc(items, func(item store.Item) bool { return !p.Owns(item) }), err
}

func teamsOf(tx *store.Tx, p store.Person) ([]store.Team, error) {
	all, err := tx.Teams()
	return slices.DeleteFunc(all, func(team store.Team) bool { return !p.Is(team.Request.From.Sender) }), err
}

func (e Eraser) removeTeamsOf(ctx context.Context, p store.Person) (int, error) {
	formed, err := store.Read(e.Store, func(tx *store.Tx) ([]store.Team, error) { return teamsOf(tx, p) })
	if err != nil {
		return 0, err
	}
	var errs []error
	for _, team := range formed {
		_, err := e.TeamOperations.CleanUpTeam(ctx, teams.Cleanup{TeamRef: teams.TeamRef{Team: team.Name}, Force: true})
		errs = append(errs, err)
	}
	return len(formed), errors.Join(errs...)
}

// removeFolders removes a person's browser profiles, and looks under every agent that has ever had a private folder.
func removeFolders(home config.Home, p store.Person) (int, error) {
	agentDirs, err := housekeeping.PathsIn(home.PrivateDir(""))
	if err != nil {
		return 0, err
	}
	removed, err := browser.Erase(home, p)
	errs := []error{err}
	for _, agentDir := range agentDirs {
		dirs, err := ownResultFolders(agentDir, p)
		errs = append(errs, err)
		for _, scope := range p.Scopes() {
			agent := config.AgentID(filepath.Base(agentDir))
			errs = append(errs, workspace.RemoveAll(homes.Of(home, agent, scope).Dir))
			dirs = append(dirs, workspace.PrivateDir(home, agent, scope))
		}
		for _, dir := range dirs {
			if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
				continue
			}
			removed++
			errs = append(errs, workspace.RemoveAll(dir))
		}
	}
	return removed, errors.Join(errs...)
}

// ownResultFolders lists, among an agent's private folders, those for what the person's logins brought into groups.
func ownResultFolders(agentDir string, p store.Person) ([]string, error) {
	dirs, err := housekeeping.PathsIn(agentDir)
	return slices.DeleteFunc(dirs, func(dir string) bool {
		return !slices.ContainsFunc(p.Holders(), func(h store.Holder) bool { return strings.HasSuffix(dir, workspace.OwnResultsSuffix(h)) })
	}), err
}

func removeOutgoingFiles(home config.Home, names []string) error {
	var errs []error
	for _, name := range names {
		errs = append(errs, os.RemoveAll(filepath.Join(delivery.Folder(home), name)))
	}
	return errors.Join(errs...)
}
