package config

import (
	"slices"

	"roost/channels"
	"roost/internal/invalid"
)

// Guide is how to make a bot on one platform. The console and `roost init` both show it.
type Guide struct {
	Platform channels.Platform `json:"channel"`
	Title    string            `json:"title"`
	Steps    []Instruction     `json:"steps"`
	Fields   []BotField        `json:"fields"`
}

// Instruction is one thing to do at the platform.
type Instruction struct {
	Text string `json:"text"`
	Link *Link  `json:"link,omitempty"`
}

// Link is a page of the platform.
type Link struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

// BotField is something that a bot signs in with.
type BotField struct {
	// Key is its key in the file, and Variable stands in for it where the default account lacks that key.
	Key      string `json:"key"`
	Variable string `json:"variable"`
	Label    string `json:"label"`
	// Example shows a value's shape.
	Example string `json:"example,omitempty"`
	// Public is set for what is no secret.
	Public   bool `json:"public,omitempty"`
	Optional bool `json:"optional,omitempty"`

	slot func(*Connection) *string
}

// In returns the part of a connection that holds the field.
func (f BotField) In(c *Connection) *string { return f.slot(c) }

func tokenSlot(c *Connection) *string    { return (*string)(&c.Token) }
func appTokenSlot(c *Connection) *string { return (*string)(&c.AppToken) }
func passwordSlot(c *Connection) *string { return (*string)(&c.Password) }
func serverSlot(c *Connection) *string   { return &c.APIRoot }

// BotFields lists what a platform's bots sign in with.
func BotFields(platform channels.Platform) []BotField { return slices.Clone(specOf(platform).fields) }

// Tokens lists the secrets among a platform's BotFields that every bot needs.
func Tokens(platform channels.Platform) []BotField {
	return slices.DeleteFunc(BotFields(platform), func(f BotField) bool { return f.Public || f.Optional })
}

// serverKey is the key that says where a platform's bots connect.
func serverKey(platform channels.Platform) string {
	var c Connection
	for _, field := range BotFields(platform) {
		if field.In(&c) == &c.APIRoot {
			return field.Key
		}
	}
	return "apiRoot"
}

// Guides lists the guides of all platforms.
func Guides() []Guide {
	var guides []Guide
	for _, spec := range platformSpecs() {
		guides = append(guides, spec.guide())
	}
	return guides
}

// GuideTo returns one platform's guide.
func GuideTo(platform channels.Platform) (Guide, error) {
	if !slices.Contains(Platforms(), platform) {
		return Guide{}, invalid.Errorf("there is no platform %q: use %s", platform, PlatformChoices())
	}
	return specOf(platform).guide(), nil
}

func (s platformSpec) guide() Guide {
	return Guide{Platform: s.platform, Title: s.title, Steps: s.steps(), Fields: s.fields}
}

// WayTo says how a person gets to a direct chat with a bot. The platform must be one of Platforms.
func WayTo(platform channels.Platform, bot channels.Identity) Instruction {
	return specOf(platform).wayTo(bot)
}
