// Package exposure limits what a model can do once text from outside may be steering it.
//
// A conversation is exposed while such text is in its model's sight. A call that could then carry
// data out, or act with a sign-in, waits for its requester, unless it goes to an address that no model made up,
// or to a target that has been granted. Nothing here judges what a text says: only where it came from.
package exposure

import (
	"slices"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// Exposes reports that an item holds outside text, which includes whatever a guest writes.
func Exposes(item store.Item) bool {
	untrusted := func(remark store.Remark) bool { return !remark.Trusted }
	fromGuest := item.Kind.Traits().FromPerson && item.From.Role < config.Member
	return item.Provenance.Exposed || fromGuest || slices.ContainsFunc(item.Context, untrusted) || slices.ContainsFunc(item.Events, untrusted)
}

// OfItem is what reading an item does to its session.
func OfItem(item store.Item) store.Provenance {
	links := slices.Concat(item.Provenance.Links, wordLinks(item))
	sources := slices.Clone(item.Provenance.Sources)
	for _, remark := range item.Context {
		links = append(links, remark.Links...)
		if remark.For != "" {
			sources = append(sources, store.Source{Sender: remark.For})
		}
	}
	return store.Provenance{Exposed: Exposes(item), Links: links, Sources: sources}
}

// wordLinks are the addresses in a person's own words.
func wordLinks(item store.Item) []store.Link {
	if !item.Kind.Traits().FromPerson {
		return nil
	}
	return TypedLinks(item.Text[len(item.Text)-item.WordBytes:])
}

// OfOutsideText is the provenance of text that no model and no member wrote.
func OfOutsideText(text string) store.Provenance {
	return store.Provenance{Exposed: true, Links: Links(text)}
}

// OfModelText is the provenance of what a model writes, while it works on an item, for another conversation.
// Such text vouches for nothing by itself, but passes on the addresses in it that were vouched for already.
func OfModelText(tx *store.Tx, by store.Item, text string) (store.Provenance, error) {
	session, err := tx.Session(by.Session)
	if err != nil {
		return store.Provenance{}, err
	}
	sources, err := tx.SourcesOf(by)
	if err != nil {
		return store.Provenance{}, err
	}
	links, err := tx.Vouched(by, Links(text))
	return store.Provenance{Exposed: session.Exposed, Links: links, Sources: sources}, err
}

// OfTeam reports that a team's mail, board or files may hold outside text. An outside command's words always do.
func OfTeam(team *store.Team) bool {
	return team.Exposed || slices.ContainsFunc(team.Members, func(m store.Member) bool { return m.Profile != "" })
}

// Brought reports that a call's result holds outside text, by its source or through the files that the call reads.
func Brought(tx *store.Tx, home config.Home, flow tools.Flow) (bool, error) {
	if flow.Brings != tools.Inside {
		return true, nil
	}
	for _, path := range flow.Reads {
		if outside, err := tx.HoldsOutside(home, path); outside || err != nil {
			return outside, err
		}
	}
	return false, nil
}

// MarkWrites marks the files that a call is about to write, if its caller is exposed or the call itself meets outside text.
func MarkWrites(tx *store.Tx, home config.Home, exposed bool, flow tools.Flow) error {
	brought, err := Brought(tx, home, flow)
	if err != nil || !exposed && !brought {
		return err
	}
	for _, path := range flow.Writes {
		if err := tx.MarkOutside(home, path); err != nil {
			return err
		}
	}
	return nil
}
