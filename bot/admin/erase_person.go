package admin

import (
	"maps"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// identify finds all of a person's names and ids, present and past.
func identify(tx *store.Tx, c *config.Config, name string) (store.Person, error) {
	aliases, err := tx.Aliases()
	if err != nil {
		return store.Person{}, err
	}
	person, err := personNamed(c, aliases, name)
	if err != nil {
		return store.Person{}, err
	}
	for range aliases { // an alias that is added may lead to another
		for _, alias := range aliases {
			addAlias(&person, alias, c)
		}
	}
	return person, nil
}

// personNamed takes PLATFORM:ID, or a present or past key of "people".
func personNamed(c *config.Config, aliases []store.Alias, name string) (store.Person, error) {
	key := config.PersonID(name)
	if strings.Contains(name, ":") {
		var id config.Identity
		if err := id.UnmarshalText([]byte(name)); err != nil {
			return store.Person{}, invalid.Wrap(err)
		}
		key = c.PersonWith(id)
		if key == "" {
			return store.Person{Listed: []config.PersonID{}, IDs: []config.Identity{id}}, nil
		}
	}
	entry, isListed := c.People[key]
	wasListed := slices.ContainsFunc(aliases, func(alias store.Alias) bool { return alias.Person == key })
	if !isListed && !wasListed {
		suggestion := config.Suggest(key, slices.Collect(maps.Keys(c.People)))
		return store.Person{}, invalid.Errorf("nobody was ever listed as %q; give PLATFORM:ID, or for a key of people, %s", name, suggestion)
	}
	return store.Person{Listed: []config.PersonID{key}, IDs: append([]config.Identity{}, entry.IDs...)}, nil
}

// addAlias adds a past name or id of the person, unless the config now gives it to someone else.
func addAlias(p *store.Person, alias store.Alias, c *config.Config) {
	hasName := slices.Contains(p.Listed, alias.Person)
	hasID := slices.Contains(p.IDs, alias.ID)
	_, nameIsTaken := c.People[alias.Person]
	idIsTaken := c.PersonWith(alias.ID) != ""
	if hasName && !hasID && !idIsTaken {
		p.IDs = append(p.IDs, alias.ID)
	}
	if hasID && !hasName && !nameIsTaken {
		p.Listed = append(p.Listed, alias.Person)
	}
}

// remains lists what an erasure cannot remove.
func remains(c *config.Config, p store.Person) []string {
	list := []string{
		"what they said and sent in groups, in those groups' histories, memories and folders",
		"files that agents wrote for them in workspaces, shared folders and repositories",
		"backups, logs, and the copies that the chat platform and the model's provider hold",
	}
	if inConfig(c, p) {
		list = append(list, "their entry in "+c.Home.ConfigFile+", which still admits them")
	}
	return list
}

func inConfig(c *config.Config, p store.Person) bool {
	for _, key := range p.Listed {
		if _, listed := c.People[key]; listed {
			return true
		}
	}
	for _, account := range c.Accounts() {
		for _, user := range account.AllowFrom {
			if slices.Contains(p.IDs, config.Identity{Platform: account.Platform, User: user}) {
				return true
			}
		}
	}
	return false
}
