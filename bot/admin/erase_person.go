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
	roster, err := tx.Roster()
	if err != nil {
		return store.Person{}, err
	}
	aliases, err := tx.Aliases()
	if err != nil {
		return store.Person{}, err
	}
	person, err := personNamed(c, roster, name)
	if err != nil {
		return store.Person{}, err
	}
	for _, profile := range roster {
		for _, id := range profile.IDs {
			aliases = append(aliases, store.Alias{Person: profile.Name, ID: id})
		}
	}
	for known := 0; known < len(person.Listed)+len(person.IDs); { // an alias that is added may lead to another
		known = len(person.Listed) + len(person.IDs)
		for _, alias := range aliases {
			addAlias(&person, alias, c, roster)
		}
	}
	return person, nil
}

// personNamed takes PLATFORM:ID, or a present or past key of "people". A present key means its present holder.
func personNamed(c *config.Config, roster []store.Profile, name string) (store.Person, error) {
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
	if _, listed := c.People[key]; !listed {
		past := slices.DeleteFunc(slices.Clone(roster), func(p store.Profile) bool { return p.Key != key && p.Name != key })
		switch {
		case len(past) == 0:
			suggestion := config.Suggest(key, slices.Collect(maps.Keys(c.People)))
			return store.Person{}, invalid.Errorf("nobody was ever listed as %q; give PLATFORM:ID, or for a key of people, %s", name, suggestion)
		case len(past) > 1:
			return store.Person{}, invalid.Errorf("several people were listed as %q, among them %v and %v; give PLATFORM:ID", name, past[0].IDs, past[1].IDs)
		}
		key = c.PersonFiledAs(past[0].Name)
		if key == "" {
			return store.Person{Listed: []config.PersonID{past[0].Name}, IDs: []config.Identity{}}, nil
		}
	}
	filing := c.FilingOf(key)
	return store.Person{Listed: append([]config.PersonID{filing.Name}, filing.Former...), IDs: append([]config.Identity{}, c.People[key].IDs...)}, nil
}

func hasAnyID(p store.Person, profile store.Profile) bool {
	return slices.ContainsFunc(profile.IDs, func(id config.Identity) bool { return slices.Contains(p.IDs, id) })
}

// addAlias adds a past name or id of the person, unless that has gone to someone else.
func addAlias(p *store.Person, alias store.Alias, c *config.Config, roster []store.Profile) {
	hasName := slices.Contains(p.Listed, alias.Person)
	hasID := slices.Contains(p.IDs, alias.ID)
	nameIsTaken := c.PersonFiledAs(alias.Person) != "" || slices.ContainsFunc(roster, func(other store.Profile) bool {
		return other.Name == alias.Person && !hasAnyID(*p, other)
	})
	idIsTaken := c.PersonWith(alias.ID) != "" || hasMoved(alias, roster)
	if hasName && !hasID && !idIsTaken {
		p.IDs = append(p.IDs, alias.ID)
	}
	if hasID && !hasName && !nameIsTaken {
		p.Listed = append(p.Listed, alias.Person)
	}
}

// hasMoved reports that an alias's id is now in other profiles only.
func hasMoved(alias store.Alias, roster []store.Profile) bool {
	moved := false
	for _, profile := range roster {
		if !slices.Contains(profile.IDs, alias.ID) {
			continue
		}
		if profile.Name == alias.Person {
			return false
		}
		moved = true
	}
	return moved
}

// remains lists what an erasure cannot remove.
func remains(c *config.Config, p store.Person) []string {
	list := []string{
		"what they said and sent in groups, in those groups' histories, memories and folders",
		"what they had passed on to others; searches leave it out, with all that the agent wrote while it saw their words, so send /new in those chats and groups",
		"files that agents wrote for them in workspaces, repositories, and shared folders that others use too",
		"backups, logs, and the copies that the chat platform and the model's provider hold",
	}
	if inConfig(c, p) {
		list = append(list, "their entry in "+c.Home.ConfigFile+", which still admits them")
	}
	return list
}

func inConfig(c *config.Config, p store.Person) bool {
	for _, name := range p.Listed {
		if c.PersonFiledAs(name) != "" {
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
