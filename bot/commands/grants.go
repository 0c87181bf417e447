package commands

import (
	"fmt"
	"slices"
	"strings"

	"roost/bot/intake"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// grants is /grants.
func grants(a *intake.Arrival, argument string) (string, error) {
	visible, err := grantsHere(a)
	if err != nil {
		return "", err
	}
	if verb, id := splitVerb(argument); verb != "" && verb != "list" {
		i := slices.IndexFunc(visible, func(g store.Grant) bool { return fmt.Sprint(g.ID) == id })
		if verb != "revoke" || i < 0 {
			return "", invalid.Errorf("give the number of a grant that /grants lists here, as in `/grants revoke 12`")
		}
		return fmt.Sprintf("Revoked: I will ask again about `%s`.", visible[i].Target), a.Tx.RevokeGrant(visible[i])
	}
	if len(visible) == 0 {
		return "You have granted nothing here.", nil
	}
	var text strings.Builder
	for _, g := range visible {
		fmt.Fprintf(&text, "- `%d` `%s`", g.ID, g.Target)
		if g.For == "" {
			fmt.Fprintf(&text, ", for `%s`", g.Scope)
		} else if g.For != a.Item.From.Sender {
			fmt.Fprintf(&text, ", for `%s`", g.For.Label(a.Policy.Config))
		}
		text.WriteByte('\n')
	}
	return "I no longer ask about:\n" + text.String() + "\nTake one back with `/grants revoke ID`.", nil
}

// grantsHere lists the sender's own grants in this place. An owner also gets everyone else's
// here, and in private those of the jobs and webhooks that the owners answer for.
func grantsHere(a *intake.Arrival) ([]store.Grant, error) {
	all, err := a.Tx.Grants(a.Item.Agent)
	from := a.Item.From
	isOwner := from.Role == config.Owner
	return slices.DeleteFunc(all, func(g store.Grant) bool {
		if g.For == "" {
			return !isOwner || !a.Item.ReplyTo.Direct()
		}
		return !slices.Contains(from.Scopes, g.Scope) || g.For != from.Sender && !isOwner
	}), err
}
