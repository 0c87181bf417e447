package commands

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"roost/bot/admin/memories"
	"roost/bot/intake"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

const maxMemoriesListed = 50

// memory is /memory.
func memory(a *intake.Arrival, argument string) (string, error) {
	if verb, number := splitVerb(argument); verb == "forget" || verb == "delete" {
		return forget(a, number)
	}
	if argument == "list" {
		argument = ""
	}
	found, err := memories.Find(a.Tx, a.Item.Agent, a.Item.From.Readable(a.Policy.Config, a.Item.Agent), argument, maxMemoriesListed)
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "I found no memories here.", nil
	}
	var text strings.Builder
	for _, m := range found {
		fmt.Fprintf(&text, "- `%d` %s", m.ID, m.Line())
		if m.Scope == store.Shared {
			text.WriteString(" (shared)")
		}
		if m.Exposed {
			text.WriteString(" (saved after I had read outside content)")
		}
		text.WriteByte('\n')
	}
	if len(found) == maxMemoriesListed {
		fmt.Fprintf(&text, "\nAt most %d are listed, so there may be more.\n", maxMemoriesListed)
	}
	return text.String() + "\nSearch with `/memory WORDS`; delete with `/memory forget ID`.", nil
}

func forget(a *intake.Arrival, number string) (string, error) {
	id, err := strconv.ParseUint(number, 10, 64)
	if err != nil {
		return "", invalid.Errorf("give the memory's number, as in `/memory forget 12`")
	}
	from := a.Item.From
	_, err = memories.Forget(a.Tx, store.Seq(id), func(m store.Memory) bool {
		visible := m.Agent == a.Item.Agent && slices.Contains(from.Readable(a.Policy.Config, a.Item.Agent), m.Scope)
		own := a.Item.ReplyTo.Direct() && m.Scope != store.Shared
		return visible && (own || from.Role >= config.Member)
	})
	return "Forgotten.", err
}
