package openai

import (
	"crypto/rand"
	"log/slog"
	"time"

	"roost/bot/stash"
)

const (
	maxKeptBytes = 16 << 20
	keptFor      = 30 * 24 * time.Hour
)

// itemID names an answer. All programs share one token, so only an id that cannot be guessed keeps their answers apart.
type itemID string

func newItemID() itemID { return itemID("msg_" + rand.Text()) }

// keptAnswers holds recent answers. By default the AI SDK sends an earlier answer back as its id alone.
type keptAnswers struct {
	stash stash.Stash
	log   *slog.Logger
}

// keep only logs a failure, since the answer is worth more than the means to refer to it.
func (k keptAnswers) keep(id itemID, text string) {
	if _, err := k.stash.Put(id.stashName(), text, keptFor); err != nil {
		k.log.Error("could not keep an answer of /v1/responses, so it cannot be referred to", "error", err)
	}
}

func (k keptAnswers) find(id itemID) (text string, found bool) {
	text, found, err := k.stash.Get(id.stashName())
	if err != nil {
		k.log.Error("could not read a kept answer of /v1/responses", "error", err)
	}
	return text, found
}

func (id itemID) stashName() string { return "answer\x00" + string(id) }
