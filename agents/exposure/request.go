package exposure

import (
	"roost/agents/tools"
	"roost/channels"
	"roost/store"
)

// Request is what an outward call needs, and whom to ask for it.
type Request struct {
	Permit store.Permit
	// Chat is where to ask. If it is zero, the owners are asked, each in private.
	Chat channels.Address
	// Nobody reports work for a program, which cannot be asked and leaves nothing to resume.
	Nobody bool
}

// requestOf finds who answers for a caller's outward calls. A person is asked in the chat that the work is for, since
// the call can hold only what that chat may know. What they grant serves only their own requests there.
func requestOf(tx *store.Tx, c *tools.Caller) (Request, error) {
	item := c.Item
	request := Request{
		Permit: store.Permit{Agent: item.Agent, Scope: item.From.Scopes[0], For: item.From.Sender},
		Chat:   item.ReplyTo,
		Nobody: item.From.Stateless() || item.From.OnTrial(),
	}
	if item.Origin.Job == "" {
		return request, nil
	}
	job, err := tx.Job(item.Origin.Job)
	if err != nil {
		return Request{}, err
	}
	if job != nil && job.Source == store.FromChat && job.Creator.In.Platform != "" && store.ChatOf(job.Creator.In) == store.ChatOf(job.To) {
		request.Permit.For = job.Creator.Sender
		return request, nil
	}
	return Request{Permit: store.Permit{Agent: item.Agent, Scope: store.Scope("job:" + item.Origin.Job)}}, nil
}
