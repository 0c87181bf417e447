package config

import (
	"maps"
	"slices"
	"strings"

	"roost/channels"
	"roost/internal/invalid"
)

// PersonID is a key of "people".
type PersonID string

// UnmarshalText refuses names that would not do for a folder.
func (id *PersonID) UnmarshalText(text []byte) error { return setName(id, text) }

// Person is someone whom the operator knows by name.
type Person struct {
	Role     Role         `yaml:"role"`
	IDs      []Identity   `yaml:"ids"`
	Agents   []AgentID    `yaml:"agents"` // those that their direct messages reach; an owner's reach all
	Timezone Zone         `yaml:"timezone"`
	Budget   PersonBudget `yaml:"budget"`
	// Prompt is a standing note for the agents, which they get only in the person's direct chats.
	Prompt string     `yaml:"prompt"`
	Tools  RolePolicy `yaml:"tools"`
}

// Uses reports whether an agent is one of the person's own.
func (p Person) Uses(agent AgentID) bool { return p.Role == Owner || slices.Contains(p.Agents, agent) }

// AtPerson places a message at a person's entry.
func (c *Config) AtPerson(id PersonID, message string) Problem {
	return c.source.problem(child("people", id), message)
}

// Role is how far someone is trusted. A greater role may do all that a lesser one may.
type Role int

// The zero Role means "not stated".
const (
	Guest Role = iota + 1
	Member
	Owner
)

func (r Role) String() string { return [...]string{"", "guest", "member", "owner"}[r] }

// MarshalText writes the role's name.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a role's name.
func (r *Role) UnmarshalText(text []byte) error {
	for _, role := range []Role{Guest, Member, Owner} {
		if role.String() == string(text) {
			*r = role
			return nil
		}
	}
	return invalid.Errorf("%q is not a role: use owner, member or guest", text)
}

// Identity is a person's account on a platform, written "telegram:700000001".
type Identity struct {
	Platform channels.Platform
	User     channels.UserID
}

func (i Identity) String() string { return string(i.Platform) + ":" + string(i.User) }

// MarshalText writes PLATFORM:ID.
func (i Identity) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText reads PLATFORM:ID.
func (i *Identity) UnmarshalText(text []byte) error {
	platform, user, found := strings.Cut(string(text), ":")
	if !found {
		return invalid.Errorf("%q lacks its platform: write it like telegram:700000001, as /whoami shows it", text)
	}
	i.User = channels.UserID(user)
	if err := oneOf(&i.Platform, []byte(platform), Platforms()...); err != nil {
		return err
	}
	return checkID(i.Platform, user)
}

func (c *Config) resolvePeople() {
	owners := map[Identity]PersonID{}
	for _, id := range slices.Sorted(maps.Keys(c.People)) {
		person := c.People[id]
		at := child("people", id)
		for i, identity := range person.IDs {
			if other, taken := owners[identity]; taken && other != id {
				c.source.fault(child(at, "ids").index(i), "%s is already one of %s's ids", identity, other)
			}
			owners[identity] = id
		}
		for i, agent := range person.Agents {
			c.checkAgent(child(at, "agents").index(i), agent)
		}
		if person.Role == 0 {
			person.Role = Member
		}
		if person.Agents == nil && c.Agents.Default != "" {
			person.Agents = []AgentID{c.Agents.Default}
		}
		c.People[id] = person
	}
}

// ZoneOf is the zone in which a person reads times; "" stands for anyone unlisted.
func (c *Config) ZoneOf(id PersonID) Zone { return c.People[id].Timezone.Or(c.Gateway.Timezone) }

// PersonWith finds the listed person who has an identity, or returns "".
func (c *Config) PersonWith(identity Identity) PersonID {
	for id, person := range c.People {
		if slices.Contains(person.IDs, identity) {
			return id
		}
	}
	return ""
}
