package admin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/invalid"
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
func (r Runs) Traces(_ context.Context, q TraceQuery) ([]Trace, error) {
	if q.ID != 0 {
		trace, err := store.Read(r.Store, func(tx *store.Tx) (Trace, error) { return traceWithTree(tx, q.ID) })
		if err != nil {
			return nil, err
		}
		return []Trace{trace}, nil
	}
	c := r.Current.Config()
	filter := store.ReceiptFilter{Text: q.Match, Senders: peopleMatching(c, q.Match)}
	return store.Read(r.Store, func(tx *store.Tx) ([]Trace, error) {
		receipts, err := tx.Receipts(filter, cmp.Or(q.Limit, 20))
		if err != nil {
			return nil, err
		}
		traces := make([]Trace, len(receipts))
		for i, receipt := range receipts {
			if traces[i], err = traceOf(tx, receipt.ID); err != nil {
				return nil, err
			}
			traces[i].Receipt.Sender = receipt.Sender.Label(c)
		}
		return traces, nil
	})
}

// peopleMatching finds the listed people whose key or id holds a text. Receipts have only the name that a person is filed under.
func peopleMatching(c *config.Config, text string) []store.Sender {
	matches := func(id config.Identity) bool {
		return strings.Contains(strings.ToLower(id.String()), strings.ToLower(text))
	}
	var senders []store.Sender
	for name, person := range c.People {
		if slices.ContainsFunc(person.IDs, matches) || strings.Contains(string(name), strings.ToLower(text)) {
			senders = append(senders, store.SenderOf(c, name))
		}
	}
	return senders
}

func traceWithTree(tx *store.Tx, id store.Seq) (Trace, error) {
	trace, err := traceOf(tx, id)
	if err != nil {
		return Trace{}, err
	}
	if trace.Receipt == nil && trace.Run == nil {
		return Trace{}, invalid.Errorf("there is no message or run %d; `roost trace` lists the latest", id)
	}
	if trace.Run != nil {
		trace.Tree, err = tx.Tree(trace.Run.ID)
	}
	return trace, err
}

func traceOf(tx *store.Tx, id store.Seq) (Trace, error) {
	var trace Trace
	receipt, found, err := tx.Receipt(id)
	if err != nil {
		return trace, err
	}
	if found {
		trace.Receipt = &receipt
		id = receipt.Run
	}
	run, found, err := tx.Run(id)
	if found {
		trace.Run = &run
	}
	return trace, err
}
