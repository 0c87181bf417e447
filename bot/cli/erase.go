package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/store"
)

func (a *app) eraseCommand() *cobra.Command {
	var erasure admin.Erasure
	cmd := command("erase PERSON", "Erase what is stored about a person: a key of people, or PLATFORM:ID", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		erasure.Person = args[0]
		if !erasure.Confirm {
			meant, err := ask(ctx, a, admin.Eraser.Erase, erasure)
			if err != nil {
				return err
			}
			question := fmt.Sprintf("Erase the conversations, memories, files, jobs and teams of %s for good? Type yes", names(meant.Person))
			erasure.Confirm = newInterview(a).ask(ctx, question, "") == "yes"
			if !erasure.Confirm {
				return errors.New("nothing was erased; answer yes, or pass --yes")
			}
		}
		return perform(ctx, a, admin.Eraser.Erase, erasure, renderErasure)
	})
	cmd.Flags().BoolVarP(&erasure.Confirm, "yes", "y", false, "do not ask")
	return cmd
}

func names(p store.Person) string {
	var all []string
	for _, id := range p.Listed {
		all = append(all, string(id))
	}
	for _, id := range p.IDs {
		all = append(all, id.String())
	}
	return strings.Join(all, ", ")
}

func renderErasure(p *page, r admin.ErasureReport) {
	counts := []struct {
		what  string
		count int
	}{
		{"sessions", r.Sessions}, {"memories", r.Memories}, {"private folders", r.Folders}, {"jobs", r.Jobs}, {"teams", r.Teams},
		{"shares", r.Shares}, {"pairings", r.Pairings}, {"contacts", r.Contacts}, {"receipts", r.Receipts}, {"runs", r.Runs},
		{"overheard remarks", r.Remarks}, {"pending items and replies", r.Pending}, {"ledger lines, now anonymous", r.Ledger},
	}
	var removed []string
	for _, c := range counts {
		if c.count > 0 {
			removed = append(removed, fmt.Sprintf("  %s: %d", c.what, c.count))
		}
	}
	if len(removed) == 0 {
		p.line("Nothing was stored about %s. Check the id with `roost trace` or `roost pair list`.", names(r.Person))
	} else {
		p.line("Erased of %s:\n%s", names(r.Person), strings.Join(removed, "\n"))
	}
	p.line("\nNot erased:\n  - %s\n", strings.Join(r.Remains, "\n  - "))
	if r.Replaced > 0 {
		p.line("They were also erased from the replaced-* folders that restores left (%d).", r.Replaced)
	}
	if r.OldCopies > 0 {
		p.line("They were also erased from the old files that `roost store move` left (%d).", r.OldCopies)
	}
	if r.Scrubbed {
		p.line("The store's file has been rewritten, so none of it lingers there.")
	}
}
