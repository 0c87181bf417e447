package slacktest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"roost/channels"
	"roost/channels/channeltest"
)

// Press implements channeltest.Service.
func (s *Server) Press(by channels.UserID, on channeltest.Post, label string) {
	s.tb.Helper()
	value := on.Button(s.tb, label).Data
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offerOnce("interactive", object{
		"type": "block_actions", "user": object{"id": s.user(by).ID}, "channel": object{"id": on.Chat},
		"message": cmp.Or(s.find(on.Chat, on.ID), &message{TS: on.ID, Thread: channels.MessageID(on.Thread)}),
		"actions": []object{{"type": "button", "value": value}},
	})
}

// Invoke implements channeltest.Service: "/new now" is typed as "/roost new now".
func (s *Server) Invoke(u channeltest.Utterance) channels.Address {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.arrive(u)
	if s.chats[at.Chat] == nil {
		s.chats[at.Chat] = []*message{} // the bot is in it, though nothing has been said there
	}
	s.offerOnce("slash_commands", object{
		"command": "/roost", "text": escape(strings.TrimPrefix(u.Text, "/")), "user_id": u.From, "channel_id": at.Chat,
	})
	return at
}

// offerOnce sends an envelope that Slack never retries.
func (s *Server) offerOnce(kind string, payload object) {
	if len(s.links) == 0 {
		s.tb.Errorf("slacktest: the bot is not connected, so this is lost: %v", payload)
		return
	}
	payload["trigger_id"] = "1.2." + rand.Text()
	s.offer(object{"type": kind, "payload": payload}, 0)
}

// readBlocks checks a list of blocks, which may be absent, and finds its buttons.
func readBlocks(raw json.RawMessage) (buttons []channeltest.Button, valid bool) {
	type text struct{ Type, Text string }
	fits := func(t text, limit int) bool {
		return t.Type == "plain_text" && t.Text != "" && utf8.RuneCountInString(t.Text) <= limit
	}
	var blocks []struct {
		Type     string
		Text     text
		Elements []struct {
			Type, Value string
			Text        text
			Action      string `json:"action_id"`
		}
	}
	if len(raw) > 0 && json.Unmarshal(raw, &blocks) != nil {
		return nil, false
	}
	for _, block := range blocks {
		section := block.Type == "section" && fits(block.Text, 3000)
		actions := block.Type == "actions" && len(block.Elements) > 0 && len(block.Elements) <= 25
		if !section && !actions {
			return nil, false
		}
		taken := map[string]bool{}
		for _, e := range block.Elements {
			if e.Type != "button" || !fits(e.Text, 75) || len(e.Value) > 2000 || taken[e.Action] {
				return nil, false
			}
			taken[e.Action] = true
			buttons = append(buttons, channeltest.Button{Label: e.Text.Text, Data: e.Value})
		}
	}
	return buttons, true
}

func readAttachments(raw json.RawMessage) (buttons []channeltest.Button, valid bool) {
	var attachments []struct{ Blocks json.RawMessage }
	valid = len(raw) == 0 || json.Unmarshal(raw, &attachments) == nil
	for _, a := range attachments {
		more, ok := readBlocks(a.Blocks)
		buttons, valid = append(buttons, more...), valid && ok
	}
	return buttons, valid
}
