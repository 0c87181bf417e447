package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"roost/config"
	"roost/store"
)

// TraceQuery selects one message or run by ID, or else the latest messages.
type TraceQuery struct {
	ID store.Seq `json:"id,omitempty"`
	// Match keeps the messages whose sender, chat, platform id or agent holds this text.
	Match string `json:"match,omitempty"`
	Limit int    `json:"limit,omitempty"`
}

// Trace is what became of a message: received, admitted, routed, answered, delivered.
type Trace struct {
	Receipt *store.Receipt `json:"receipt,omitempty"`
	Run     *store.Run     `json:"run,omitempty"`
	// Tree holds the runs that stem from Run. Only a trace asked for by ID has it.
	Tree []store.Run `json:"tree,omitempty"`
}

// Traces says why messages were ignored, where they went and what they cost, newest first.
func (g *Service) Traces(_ context.Context, q TraceQuery) ([]Trace, error) {
	filter := store.ReceiptFilter{Text: q.Match}
	for name, person := range g.Current.Config().People {
		matches := func(id config.Identity) bool {
			return strings.Contains(strings.ToLower(id.String()), strings.ToLower(q.Match))
		}
		if slices.ContainsFunc(person.IDs, matches) {
			filter.Senders = append(filter.Senders, store.Sender(name))
		}
	}
	return store.Read(g.Store, func(tx *store.Tx) ([]Trace, error) {
		if q.ID != 0 {
			trace, err := traceOf(tx, q.ID)
			if trace.Receipt == nil && trace.Run == nil && err == nil {
				err = fmt.Errorf("there is no message or run %d; `roost trace` lists the latest", q.ID)
			}
			if trace.Run != nil && err == nil {
				trace.Tree, err = tx.Tree(trace.Run.ID)
			}
			return []Trace{trace}, err
		}
		receipts, err := tx.Receipts(filter, cmp.Or(q.Limit, 20))
		traces := make([]Trace, len(receipts))
		for i := 0; i < len(receipts) && err == nil; i++ {
			traces[i], err = traceOf(tx, receipts[i].ID)
		}
		return traces, err
	})
}

func traceOf(tx *store.Tx, id store.Seq) (trace Trace, err error) {
	receipt, found, err := tx.Receipt(id)
	if err != nil {
		return trace, err
	}
	if found {
		trace.Receipt, id = &receipt, receipt.Run
	}
	run, found, err := tx.Run(id)
	if found {
		trace.Run = &run
	}
	return trace, err
}
