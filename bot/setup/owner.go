package setup

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"roost/bot/admin"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Claim is a person's proof that an account on a platform is theirs.
type Claim struct {
	// Code is the pairing code that the bot gave them.
	Code string `json:"code"`
	Name string `json:"name"`
	// Timezone, if set, becomes the gateway's, unless the config states one.
	Timezone string `json:"timezone,omitempty"`
}

// BecomeOwner lists the holder of a code as an owner. An owner who gives their name again gains the account on another platform.
func (s *Service) BecomeOwner(ctx context.Context, claim Claim) (store.Pairing, error) {
	if err := CheckName(claim.Name); err != nil {
		return store.Pairing{}, invalid.InField("name", err)
	}
	c := s.Current.Config()
	id, note := entryFor(c, claim.Name)
	if person, listed := c.People[id]; listed && person.Role != config.Owner {
		return store.Pairing{}, invalid.InField("name", invalid.Errorf("the name %s belongs to someone who is not an owner: choose another", id))
	}
	var zone config.Zone
	if claim.Timezone != "" {
		found, err := config.FindZone(claim.Timezone)
		if err != nil {
			return store.Pairing{}, invalid.InField("timezone", err)
		}
		zone = found
	}
	// All goes into the edit that lists the owner, so that it is saved, and undone, as one.
	pairings := s.Pairings
	pairings.EditConfig = func(list func(*config.Document, *config.Config) error) error {
		return s.Editing.EditDocument(func(d *config.Document, file *config.Config) error {
			if err := list(d, file); err != nil {
				return err
			}
			if note != "" {
				if err := d.Set(note, "people", string(id), "prompt"); err != nil {
					return err
				}
			}
			if claim.Timezone == "" || d.Has("gateway", "timezone") {
				return nil
			}
			return d.Set(zone.String(), "gateway", "timezone")
		})
	}
	return pairings.Approve(ctx, admin.PairingApproval{Code: codeIn(claim.Code), Owner: id})
}

// codeIn also takes the bot's whole message, which ends in the code. A phone cannot always copy less.
func codeIn(pasted string) string {
	words := strings.FieldsFunc(pasted, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// CheckName refuses what is no name in any script.
func CheckName(name string) error {
	const longest = 64
	isWord := strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if !isWord || utf8.RuneCountInString(name) > longest {
		return invalid.Errorf("write your name in up to %d letters, like Ana", longest)
	}
	return nil
}

// entryFor gives the key of "people" for a name. A key also names folders, so it cannot spell
// every name: such a person is listed as "owner", with a note that tells the agents their name.
func entryFor(c *config.Config, name string) (id config.PersonID, note string) {
	if spelt := idOf(name); config.CheckName(spelt) == nil {
		return config.PersonID(spelt), ""
	}
	note = "Their name is " + strings.Join(strings.Fields(norm.NFC.String(name)), " ") + "."
	id = "owner"
	for n := 2; ; n++ {
		person, listed := c.People[id]
		if !listed || person.Role == config.Owner && person.Prompt == note {
			return id, note
		}
		id = config.PersonID(fmt.Sprintf("owner-%d", n))
	}
}

// idOf spells a name as ids are: "Ana María" is ana-maria.
func idOf(name string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
	// These Latin letters are not a plain letter with a mark.
	plain = strings.NewReplacer("æ", "ae", "ð", "d", "đ", "d", "ı", "i", "ł", "l", "ø", "o", "œ", "oe", "ß", "ss", "þ", "th").Replace(plain)
	return strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }), "-")
}

// owners are in order of their names.
func owners(c *config.Config) []config.PersonID {
	ids := slices.Sorted(maps.Keys(c.People))
	return slices.DeleteFunc(ids, func(id config.PersonID) bool { return c.People[id].Role != config.Owner })
}

func firstOwner(c *config.Config) config.PersonID {
	if all := owners(c); len(all) > 0 {
		return all[0]
	}
	return ""
}

func hasOwnerOn(c *config.Config, platform channels.Platform) bool {
	isThere := func(id config.Identity) bool { return id.Platform == platform }
	return slices.ContainsFunc(owners(c), func(id config.PersonID) bool { return slices.ContainsFunc(c.People[id].IDs, isThere) })
}
