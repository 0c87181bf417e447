package model

import (
	"cmp"
	"time"

	"roost/config"
	"roost/config/catalogue"
	"roost/internal/audio"
	"roost/store"
)

// This file is what a call probably cost whose answer was lost with its process. For a model that
// the config no longer has, that is nothing.

const (
	// lostOutput is the tokens of an ordinary answer, with some reasoning.
	lostOutput = 500
	// lostSound stands in for the length of a recording whose format does not tell it.
	lostSound = time.Minute
	// transcriptTokensPerMinute is about what brisk speech comes to.
	transcriptTokensPerMinute = 250
)

// asLost marks all of a call's usage as an estimate.
func asLost(usage store.Usage) store.Usage {
	usage.Estimated = true
	usage.LostCalls = usage.Calls
	usage.EstimatedCalls = usage.PricedCalls
	return usage
}

// LostCompletion estimates a call of Complete.
func (p *Pool) LostCompletion(ref config.ModelRef, req *Request) store.Usage {
	id, _ := ref.Split()
	provider, known := p.providers[id]
	if !known {
		return store.Usage{}
	}
	c := provider.call(p.describe(ref), req)
	// A longer request would have been summarised first.
	input := min(req.EstimateTokens(), c.model.ContextWindow)
	return asLost(c.priced(store.Usage{Input: input, Output: lostOutput}))
}

// LostTranscription estimates a call of Transcribe.
func (p *Pool) LostTranscription(ref config.ModelRef, recording Upload) store.Usage {
	return p.lostMedia(ref, func(c mediaCall) store.Usage {
		sound := cmp.Or(audio.Inspect(recording.Content).Duration, lostSound)
		return c.price(mediaUsage{}, catalogue.Tokens{Output: int(sound.Minutes() * transcriptTokensPerMinute)}, catalogue.Media{Sound: sound})
	})
}

// LostSpeech estimates a call of Speak.
func (p *Pool) LostSpeech(ref config.ModelRef, text string) store.Usage {
	return p.lostMedia(ref, func(c mediaCall) store.Usage { return c.priceSpeech(text, timeToSay(text)) })
}

// LostDrawing estimates a call of Draw.
func (p *Pool) LostDrawing(ref config.ModelRef, drawing Drawing) store.Usage {
	return p.lostMedia(ref, func(c mediaCall) store.Usage { return c.priceDrawing(mediaUsage{}, drawing) })
}

func (p *Pool) lostMedia(ref config.ModelRef, price func(mediaCall) store.Usage) store.Usage {
	call, err := p.mediaCall(ref, 0)
	if err != nil {
		return store.Usage{}
	}
	return asLost(price(call))
}
