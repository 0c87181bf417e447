package agents

import (
	"cmp"
	"context"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// equipment is what a turn works with at its present step: the config and models in force, its caller, and its tools.
type equipment struct {
	journal
	*setup
	runner *Runner

	fitted window // the window for which the prompt and the tools were chosen
	system string // the system prompt, or empty until it is needed
	caller *tools.Caller
	tools  tools.Set
	// preparer is the caller that prepared a lone message and changed nothing, until the first step takes it.
	preparer *tools.Caller
}

// equip gives the turn its config, caller and tools for the next step, so that a tool taken away by a reload is gone at once.
func (e *equipment) equip(ctx context.Context) error {
	latest := e.runner.setup.Load()
	if _, agentRemains := latest.config.Agents.Entries[e.Run.Agent]; agentRemains {
		e.setup = latest
	}
	if current := e.primary().window(); current != e.fitted {
		e.fitted = current
		e.system = ""
	}
	caller, err := e.stepCaller()
	if err != nil {
		return err
	}
	e.caller = caller
	e.tools = e.runner.parts.Tools.For(ctx, caller)
	return e.shareExposure()
}

// stepCaller is the caller for the next step. The one that has just prepared the turn will do, if nothing has changed since.
func (e *equipment) stepCaller() (*tools.Caller, error) {
	preparer := e.preparer
	e.preparer = nil
	if preparer != nil && preparer.Config == e.config && preparer.PageSize == e.fitted.pageSize() {
		return preparer, nil
	}
	principal := *e.Principal()
	principal.From = e.Requester()
	return e.callerFor(&principal)
}

func (e *equipment) callerFor(item *store.Item) (*tools.Caller, error) {
	caller := tools.NewCaller(e.config, e.runner.store, *item)
	caller.Documents = &e.runner.documents
	caller.Pictures = e.runner.pictures
	caller.Media = &mediaMeter{turn: e, caller: caller}
	caller.Run = e.Run.ID
	caller.SeveralSenders = e.SoleSender() == ""
	caller.PageSize = e.primary().window().pageSize()
	caller.Session = e.session
	caller.Session.Epoch = cmp.Or(e.session.Epoch, e.Run.ID)
	if err := caller.Load(); err != nil {
		return nil, err
	}
	e.PrivateTo = cmp.Or(caller.PrivateTo, e.PrivateTo)
	if caller.Team != nil {
		e.Run.Member = caller.Member.Name
		e.runner.parts.Teams.AddFolders(caller)
	}
	return caller, nil
}

// modelChoice is the item's model, or what /model chose while the config still allows it, or the agent's own.
func (e *equipment) modelChoice() config.ModelChoice {
	if own := e.Items[0].Model; own != "" && own != e.config.Agents.Entries[e.Run.Agent].Model.Primary {
		return config.ModelChoice{Primary: own}
	}
	return e.session.ModelChoice(e.config, e.Run.Agent)
}

func (e *equipment) limits() limits {
	return limits{config: e.config, turn: e.Turn, unsaved: e.unsaved.spending}
}
