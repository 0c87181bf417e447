package access

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"time"

	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// Owners hears of changes to "people" that part someone from their data.
type Owners interface {
	// Warn is called inside the transaction that records the change.
	Warn(tx *store.Tx, text string) error
}

// Enrol finds out, by their platform ids, which stored person each key of "people" stands for,
// and sets the config's filings. Call it before a config is put in force.
// It writes only if "people" has changed, so of the nodes that take in one config, only the first does.
func Enrol(s *store.Store, c *config.Config, owners Owners) error {
	for {
		if err := s.CatchUp(); err != nil {
			return err
		}
		if err := enrol(s, c, owners); !errors.Is(err, errRosterChanged) {
			return err
		}
	}
}

var errRosterChanged = errors.New("another node has changed the roster")

// enrol looks at files between its read and its write, so the two cannot be one transaction.
func enrol(s *store.Store, c *config.Config, owners Owners) error {
	before, err := store.Read(s, (*store.Tx).Roster)
	if err != nil {
		return err
	}
	e := enrolment{store: s, config: c, roster: slices.Clone(before), holders: map[config.PersonID]config.PersonID{}}
	e.recognise()
	if err := e.addNewcomers(); err != nil {
		return err
	}
	e.updateProfiles(len(before))
	c.SetFilings(e.filings())
	if reflect.DeepEqual(e.roster, before) {
		return nil
	}
	return s.Update(func(tx *store.Tx) error {
		current, err := tx.Roster()
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(current, before) {
			return errRosterChanged
		}
		for _, profile := range e.roster {
			if err := tx.PutProfile(profile); err != nil {
				return err
			}
		}
		for _, warning := range e.warnings {
			if err := owners.Warn(tx, warning); err != nil {
				return err
			}
		}
		return nil
	})
}

// enrolment matches one config's people with the stored profiles.
type enrolment struct {
	store  *store.Store
	config *config.Config
	roster []store.Profile
	// holders has the key that holds each profile's name, and waiting the keys that hold none yet.
	holders  map[config.PersonID]config.PersonID
	waiting  []config.PersonID
	warnings []string
}

func (e *enrolment) give(profile store.Profile, key config.PersonID) {
	e.holders[profile.Name] = key
	e.waiting = slices.DeleteFunc(e.waiting, func(other config.PersonID) bool { return other == key })
}

// claimants lists the waiting keys that have one of a free profile's ids.
func (e *enrolment) claimants(profile store.Profile) []config.PersonID {
	if e.holders[profile.Name] != "" {
		return nil
	}
	var keys []config.PersonID
	for _, key := range e.waiting {
		if slices.ContainsFunc(e.config.People[key].IDs, func(id config.Identity) bool { return slices.Contains(profile.IDs, id) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// recognise gives each profile to the entry that has one of its ids. Where ids have been
// divided among entries the key decides, and if the key is gone too, nobody gets the profile.
func (e *enrolment) recognise() {
	e.waiting = slices.Sorted(maps.Keys(e.config.People))
	for _, profile := range e.roster {
		if slices.Contains(e.claimants(profile), profile.Key) {
			e.give(profile, profile.Key)
		}
	}
	for _, listed := range []bool{true, false} {
		for _, profile := range e.roster {
			if keys := e.claimants(profile); profile.Listed == listed && len(keys) == 1 {
				e.give(profile, keys[0])
			}
		}
	}
	for _, profile := range e.roster {
		if keys := e.claimants(profile); profile.Listed && len(keys) > 1 {
			e.warn("The ids of `people.%s` are now divided among %v, so none of them has its memories, files or jobs. "+
				"Give the key `%[1]s` back to the one who should.", profile.Key, keys)
		}
	}
}

// addNewcomers makes a profile for each entry that was not recognised.
func (e *enrolment) addNewcomers() error {
	for _, key := range slices.Clone(e.waiting) {
		i := slices.IndexFunc(e.roster, func(p store.Profile) bool { return p.Key == key && p.Listed && e.holders[p.Name] == "" })
		if i >= 0 {
			previous := e.roster[i]
			used, err := e.hasData(previous.Name)
			if err != nil {
				return err
			}
			if !used { // as when a mistyped id is corrected
				e.give(previous, key)
				continue
			}
			e.warn("`people.%s` has none of the ids that it had, so it counts as someone new, without the earlier memories, files or jobs. "+
				"If it is the same person, list the earlier id beside the new one; you can remove it again once that config is in force. "+
				"If not, `roost erase` with the earlier id removes that data. Earlier ids: %v.", key, previous.IDs)
		}
		profile := store.Profile{Name: e.freeName(key), Since: time.Now()}
		e.roster = append(e.roster, profile)
		e.give(profile, key)
	}
	return nil
}

func (e *enrolment) hasData(name config.PersonID) (bool, error) {
	agentDirs, err := os.ReadDir(e.config.Home.PrivateDir(""))
	if err != nil && !os.IsNotExist(err) {
		return false, err
	}
	for _, agentDir := range agentDirs {
		dir := workspace.PrivateDir(e.config.Home, config.AgentID(agentDir.Name()), store.PersonScope(name))
		if _, err := os.Lstat(dir); err == nil {
			return true, nil
		}
	}
	return store.Read(e.store, func(tx *store.Tx) (bool, error) { return tx.NameInUse(name), nil })
}

// freeName is the key, with a number after it if someone else's data is filed under the key.
func (e *enrolment) freeName(key config.PersonID) config.PersonID {
	name := key
	for n := 2; slices.ContainsFunc(e.roster, func(p store.Profile) bool { return p.Name == name }); n++ {
		name = config.PersonID(fmt.Sprintf("%s-%d", key, n))
	}
	return name
}

// updateProfiles copies the config's keys and ids into the roster, whose first profiles were known before.
func (e *enrolment) updateProfiles(known int) {
	for i := range e.roster {
		profile := &e.roster[i]
		key := e.holders[profile.Name]
		profile.Listed = key != ""
		if profile.Listed {
			profile.Key = key
			profile.IDs = append([]config.Identity{}, e.config.People[key].IDs...)
			continue
		}
		// A profile that was merged into another must not displace that one when its key is used again.
		heir := e.heir(*profile)
		if heir != "" && slices.ContainsFunc(e.roster[:known], func(p store.Profile) bool { return e.holders[p.Name] == heir }) {
			profile.Key = ""
		}
	}
}

// heir is the key that lists all of a profile's ids, or "".
func (e *enrolment) heir(profile store.Profile) config.PersonID {
	if len(profile.IDs) == 0 {
		return ""
	}
	key := e.config.PersonWith(profile.IDs[0])
	for _, id := range profile.IDs {
		if !slices.Contains(e.config.People[key].IDs, id) {
			return ""
		}
	}
	return key
}

func (e *enrolment) filings() map[config.PersonID]config.Filing {
	filings := map[config.PersonID]config.Filing{}
	for name, key := range e.holders {
		filings[key] = config.Filing{Name: name}
	}
	for _, profile := range e.roster {
		if profile.Listed {
			continue
		}
		if key := e.heir(profile); key != "" {
			filing := filings[key]
			filing.Former = append(filing.Former, profile.Name)
			filings[key] = filing
		}
	}
	return filings
}

func (e *enrolment) warn(format string, args ...any) {
	e.warnings = append(e.warnings, fmt.Sprintf(format, args...))
}
