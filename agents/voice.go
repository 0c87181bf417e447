package agents

import (
	"context"
	"errors"
	"slices"
	"time"

	"roost/agents/tools"
	"roost/agents/tools/media"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// This file is the voice note that follows a written answer. The answer is sent first, and the turn stays
// in the store until the note is made, so that /stop ends the recording and a restart takes it up again.

// speechGrace is how long after an answer its recording may keep the next message waiting.
const speechGrace = 10 * time.Second

var errNextMessageWaits = errors.New("the next message has waited long enough")

// wantsVoice reports whether a turn's answer is to be sent as a voice note too.
func wantsVoice(turn *store.Turn, c *tools.Caller, answer string) bool {
	mode := c.Agent().Speech.Mode(c.Session.Voice)
	if mode == config.VoiceNever || !turn.Run.InChat() || !media.CanHear(c.Item.ReplyTo) {
		return false
	}
	if slices.ContainsFunc(turn.Run.Steps, func(step store.Step) bool { return step.Tool == media.SpeechTool && !step.Failed }) {
		return false // the model has spoken already
	}
	asked := mode == config.VoiceAlways || slices.ContainsFunc(turn.Items, func(item store.Item) bool { return item.Spoken })
	return asked && media.ScriptOf(answer).Words != ""
}

// speak ends a turn with its voice note, and with a sentence if that is short or missing.
func (t *turn) speak(ctx context.Context) error {
	script := media.ScriptOf(t.Unspoken)
	note, err := t.recordVoice(ctx, script.Words)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := t.bookLostCallAgain(); err != nil {
		return err
	}
	var remark string
	switch {
	case invalid.Is(err):
		remark = "I could not say that aloud: " + err.Error() + "."
	case err != nil:
		t.runner.log.Warn("could not speak an answer; tts.model names the model for that", "run", t.Run.ID, "error", err)
		remark = "I could not say that aloud this time."
	case script.Cut:
		remark = "The voice note has only the first part of that answer."
	}
	to := t.Items[len(t.Items)-1].ReplyTo
	var replies []store.Reply
	if note != nil {
		replies = append(replies, store.Reply{To: to, File: note, For: t.SoleSender()})
	}
	if remark != "" {
		replies = append(replies, store.Reply{To: to, Markdown: remark, For: t.SoleSender()})
	}
	t.Run.Ended = time.Now()
	return t.commit(func(tx *store.Tx) error {
		if err := t.unsaved.writeSpending(tx); err != nil {
			return err
		}
		for _, reply := range replies {
			if err := tx.Post(reply); err != nil {
				return err
			}
		}
		return t.closer().retire(tx)
	})
}

// recordVoice gives up once speechGrace has passed and other work waits for the session.
func (t *turn) recordVoice(ctx context.Context, words string) (*store.OutgoingFile, error) {
	if t.Items[0].Failures >= maxFailures {
		return nil, errors.New("it failed five times")
	}
	if t.config.Agents.Entries[t.Run.Agent].Speech.Model == "" {
		return nil, errors.New("the model has been taken out of the config")
	}
	caller, err := t.callerFor(t.Principal())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	session, own, graceEnds := t.Run.Session, t.ItemIDs, t.Run.Ended.Add(speechGrace)
	giveWay := func() {
		if !time.Now().Before(graceEnds) && hasOtherWork(t.runner.store, session, own) {
			cancel(errNextMessageWaits)
		}
	}
	timer := time.AfterFunc(time.Until(graceEnds), giveWay)
	defer timer.Stop()
	stopWatching := t.runner.inFlight.watch(session, giveWay)
	defer stopWatching()

	note, err := media.Record(ctx, caller, words)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return note, err
}

// hasOtherWork reports that someone waits for an item behind a turn's own. If the store cannot be read, they wait on.
func hasOtherWork(s *store.Store, session store.SessionKey, own []store.Seq) bool {
	inbox, _ := store.Read(s, func(tx *store.Tx) ([]store.Item, error) { return tx.Inbox(session) })
	return slices.ContainsFunc(queueOf(inbox), func(item store.Item) bool { return item.Kind != store.Note && !slices.Contains(own, item.ID) })
}
