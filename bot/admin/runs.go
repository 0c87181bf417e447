package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"roost/agents"
	"roost/channels/markdown"
	"roost/internal/excerpt"
	"roost/store"
)

// RunQuery asks for a page of requests.
type RunQuery struct {
	store.RequestFilter
	Limit int `json:"limit,omitempty"`
}

// Request is a run that stems from no other, in brief.
type Request struct {
	store.Run
	Headline string `json:"headline"`
	// Branches counts the runs that stem from it, and Total is what it used together with them.
	Branches int         `json:"branches"`
	Total    store.Usage `json:"total"`
}

// RunPage is some requests, newest first.
type RunPage struct {
	Requests []Request `json:"requests"`
	// Next, if set, is the Before of the following page.
	Next store.Seq `json:"next,omitempty"`
}

func (g *Service) Runs(_ context.Context, q RunQuery) (RunPage, error) {
	return store.Read(g.Store, func(tx *store.Tx) (page RunPage, err error) {
		page.Requests, page.Next, err = listRequests(tx, q.RequestFilter, cmp.Or(q.Limit, defaultLimit))
		return page, err
	})
}

func listRequests(tx *store.Tx, filter store.RequestFilter, limit int) ([]Request, store.Seq, error) {
	runs, next, err := tx.Requests(filter, limit)
	requests := make([]Request, len(runs))
	for i, run := range runs {
		tree, unlisted := tx.Tree(run.ID)
		opening, unread := tx.MessagesOf(run, 1)
		if err = errors.Join(err, unlisted, unread); len(opening) > 0 {
			run.Input = cmp.Or(run.Input, agents.Spoken(opening[0].Text))
		}
		request := Request{Run: run, Headline: excerpt.Headline(run.Input), Branches: len(tree), Total: run.Usage}
		request.Input, request.Output, request.Steps = "", "", nil
		for _, branch := range tree {
			request.Total.Add(branch.Usage)
		}
		requests[i] = request
	}
	return requests, next, err
}

// Timeline is one run with its messages, among all the runs of its request.
type Timeline struct {
	Run      store.Run       `json:"run"`
	Messages []store.Message `json:"messages"`
	// Tree starts with the request. Its runs have only headlines for Input, and no Output.
	Tree []store.Run `json:"tree"`
}

func (g *Service) Timeline(_ context.Context, ref Ref) (Timeline, error) {
	const most = 200
	return store.Read(g.Store, func(tx *store.Tx) (t Timeline, err error) {
		trace, err := traceOf(tx, ref.ID)
		if trace.Run == nil {
			return t, cmp.Or(err, fmt.Errorf("there is no record of run %d: it has yet to finish its first step, or is too old", ref.ID))
		}
		t.Run = *trace.Run
		messages, unread := tx.MessagesOf(t.Run, most)
		t.Messages = forReading(messages)
		t.Tree, err = treeOutline(tx, t.Run.Request())
		return t, errors.Join(err, unread)
	})
}

// treeOutline is a request and all that stems from it, without their long texts.
func treeOutline(tx *store.Tx, request store.Seq) ([]store.Run, error) {
	root, found, err := tx.Run(request)
	runs, unlisted := tx.Tree(request)
	if found {
		runs = append([]store.Run{root}, runs...)
	}
	for i := range runs {
		runs[i].Input, runs[i].Output = excerpt.Headline(runs[i].Input), ""
	}
	return runs, errors.Join(err, unlisted)
}

// runtimeSpeaker marks what the model is told midway through a turn, such as a team's news, which no person wrote.
const runtimeSpeaker store.Speaker = "runtime"

// forReading strips messages of what is only for a model, and cuts long tool results short.
func forReading(messages []store.Message) []store.Message {
	const longestResult = 8 << 10
	for i := range messages {
		m := &messages[i]
		switch m.Replay = (store.Replay{}); {
		case m.Speaker == store.User && agents.Spoken(m.Text) == m.Text:
			m.Speaker = runtimeSpeaker
		case m.Speaker == store.User:
			m.Text = agents.Spoken(m.Text)
		case m.Speaker == store.Tool && len(m.Text) > longestResult:
			m.Text = excerpt.Clip(m.Text, longestResult) + "…"
		}
	}
	return messages
}

// Texts are in Markdown.
type Texts struct {
	Texts []string `json:"texts"`
}

// Format parses Markdown as the chats' is parsed, so that a page shows the same and needs no parser.
func (g *Service) Format(ctx context.Context, in Texts) ([][]markdown.Node, error) {
	trees := make([][]markdown.Node, len(in.Texts))
	for i := 0; i < len(trees) && ctx.Err() == nil; i++ {
		trees[i] = markdown.Tree(in.Texts[i])
	}
	return trees, ctx.Err()
}
