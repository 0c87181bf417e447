package agents

import (
	"context"
	"slices"

	"roost/agents/exposure"
	"roost/agents/tools"
	"roost/store"
)

// This file is how a turn keeps track of the outside text in its model's sight. Package exposure has the rules.

// absorb notes that the model is about to read a text. That is stored with the next step.
func (j *journal) absorb(text store.Provenance) {
	text.Exposed = text.Exposed && !j.session.Exposed
	j.unsaved.provenance = j.unsaved.provenance.With(text)
}

func (j *journal) absorbItems(items []store.Item) {
	for i := range items {
		j.absorb(exposure.OfItem(items[i]))
	}
}

// leftoverProvenance covers the items and results that reach the history only because the turn ends.
func leftoverProvenance(turn *store.Turn) store.Provenance {
	inResult := slices.ContainsFunc(turn.Calls, func(call store.Call) bool { return call.Provenance.Exposed })
	return store.Provenance{Exposed: inResult || slices.ContainsFunc(turn.Items, exposure.Exposes)}
}

// shareExposure tells the caller whether the turn is exposed. Exposure passes both ways between a turn and its team.
func (e *equipment) shareExposure() error {
	team := e.caller.Team
	if team != nil {
		e.absorb(store.Provenance{Exposed: exposure.OfTeam(team)})
	}
	e.caller.Exposed = e.session.Exposed || e.unsaved.provenance.Exposed
	if team == nil || team.Exposed || !e.caller.Exposed {
		return nil
	}
	return e.runner.store.Update(func(tx *store.Tx) error { return tx.ExposeTeam(team.Name) })
}

// screen finds each call's flow, and whether it must be confirmed. An owner who approved a call has seen it already.
func (e *executor) screen(ctx context.Context, wave []attempt) error {
	for i := range wave {
		a := &wave[i]
		if !a.mayRun() || a.tool.Flow == nil {
			continue
		}
		a.flow = a.tool.Flow(e.caller, a.call.Arguments)
		if a.call.Confirmed || a.call.Approved {
			continue
		}
		ruling, err := exposure.Rule(ctx, e.caller, a.tool, a.flow, e.unsavedLinks)
		if err != nil {
			return err
		}
		a.ruling = ruling
	}
	return nil
}

// markWrites marks the files that a call may put outside text in. It runs before the call, so that no crash leaves them unmarked.
func (e *executor) markWrites(tx *store.Tx, wave []attempt) error {
	first := wave[0] // a call with side effects runs alone
	if !first.mayRun() || len(first.flow.Writes) == 0 {
		return nil
	}
	return exposure.MarkWrites(tx, e.caller.Config.Home, e.caller.Exposed, first.flow)
}

// brought is exposure.Brought for a call that has run.
func (e *executor) brought(flow tools.Flow) (bool, error) {
	if len(flow.Reads) > 0 { // another node may have marked and written a file while the call ran
		if err := e.caller.Store.CatchUp(); err != nil {
			return false, err
		}
	}
	return store.Read(e.caller.Store, func(tx *store.Tx) (bool, error) { return exposure.Brought(tx, e.caller.Config.Home, flow) })
}

// provenanceOf judges what a call returned. The text of an error is not passed in,
// because an error may echo an address that the model made up.
func (e *executor) provenanceOf(a *attempt, text string) store.Provenance {
	if a.tool.Flow == nil {
		return store.Provenance{}
	}
	brought, err := e.brought(a.flow)
	provenance := store.Provenance{Exposed: brought || err != nil}
	if a.flow.Brings == tools.Service {
		provenance.Links = exposure.ResultLinks(a.flow, a.call.Arguments, e.storedWords(), text)
	}
	if !e.caller.Exposed { // nothing steered the model to these addresses, so asking for them again tells nobody anything
		provenance.Links = append(provenance.Links, exposure.ExactLinks(a.flow.Addresses)...)
	}
	return provenance
}

// storedWords lists the arguments of the calls with side effects in the history, which a later call might read back.
func (e *executor) storedWords() []string {
	var arguments []string
	for _, message := range e.history {
		for _, call := range message.Calls {
			if tool, err := e.tools.Find(call.Name); err == nil && tool.Effect != tools.None {
				accepted, _ := tool.Accept(call.Arguments) // the history has them as the model wrote them
				arguments = append(arguments, accepted)
			}
		}
	}
	return arguments
}
