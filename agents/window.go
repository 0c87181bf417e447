package agents

import (
	"context"

	"roost/agents/model"
	"roost/config"
)

// window is the size of a model's context, in tokens.
type window int

// room is how many tokens a request may have, with the rest of the window left for the answer.
func (w window) room() int { return int(w - min(w/4, 8192)) }

// limit is how many tokens a request may have if the only other way is to trim it. It leaves room for a short answer.
func (w window) limit() int { return int(w - min(w/8, 2048)) }

// pageSize is about a fifth of the window, in bytes.
func (w window) pageSize() int { return int(min(max(w*3/5, 1<<10), 24<<10)) }

// batchRoom is how many tokens the messages that one turn answers together may have.
func (w window) batchRoom() int { return w.room() * 2 / 3 }

// shareOfFiles is how many bytes of each of so many files a message shows. Figures take up to a token a byte.
func (w window) shareOfFiles(files int) int {
	const pointerTokens = 120 // a file's name, and the way to the rest of it
	return min(max(w.room()/2/files-pointerTokens, 0), w.pageSize())
}

// primaryModel is the model for which a turn's requests are sized.
type primaryModel struct {
	models *model.Pool
	ref    config.ModelRef
}

func (e *equipment) primary() primaryModel {
	return primaryModel{models: e.models, ref: e.modelChoice().Primary}
}

func (p primaryModel) window() window { return window(p.models.Window(p.ref)) }

// surplus is by how many tokens the provider's counts show a request's estimate to be too high.
func (p primaryModel) surplus(next *request) int { return p.models.Surplus(p.ref, &next.Request) }

// learnWindow asks a local server for the model's window, unless that is known.
func (p primaryModel) learnWindow(ctx context.Context) { p.models.LearnWindow(ctx, p.ref) }

// fittedRequest is the next model call, with a prompt and tools that suit the window that the server really gives.
func (a *asker) fittedRequest(ctx context.Context) (*request, error) {
	next, err := a.nextRequest()
	if err != nil {
		return nil, err
	}
	primary := a.primary()
	a.models.LearnWindowFor(ctx, primary.ref, &next.Request)
	if primary.window() == a.fitted {
		return next, nil
	}
	if err := a.equip(ctx); err != nil {
		return nil, err
	}
	return a.nextRequest()
}
