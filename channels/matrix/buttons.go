package matrix

import (
	"context"
	"html"
	"slices"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/internal/excerpt"
)

// Matrix has no buttons. A post ends with a legend that gives each choice an emoji, and a reaction
// with one is a press. Reactions are not encrypted, so they are numbers, which tell the homeserver nothing.

const (
	legendStart  = "React to choose: "
	longestLabel = 80
	// stopKey is no number, so a late press on a preview cannot choose from the answer that replaces it.
	stopKey = "🛑"
)

func numberKeys() []string {
	return []string{"1️⃣", "2️⃣", "3️⃣", "4️⃣", "5️⃣", "6️⃣", "7️⃣", "8️⃣", "9️⃣", "🔟"}
}

type button struct {
	Key     string `json:"key"`
	Label   string `json:"label"`
	Command string `json:"command"`
}

func buttonsOf(offered []channels.Button) []button {
	var buttons []button
	for i, b := range offered[:min(len(offered), len(numberKeys()))] {
		key := numberKeys()[i]
		if strings.HasPrefix(b.Command, "/stop ") {
			key = stopKey
		}
		buttons = append(buttons, button{Key: key, Label: excerpt.Marked(b.Label, longestLabel), Command: b.Command})
	}
	return buttons
}

// addLegend ends a post with its buttons.
func (c *content) addLegend() {
	if len(c.Stamp.Buttons) == 0 {
		return
	}
	var choices []string
	for _, b := range c.Stamp.Buttons {
		choices = append(choices, b.Key+" "+b.Label)
	}
	legend := legendStart + strings.Join(choices, " · ")
	if c.MsgType.IsMedia() { // the body becomes a caption
		c.Body = legend
		return
	}
	c.Body += "\n\n" + legend
	if c.FormattedBody != "" {
		c.FormattedBody += "<br><br>" + html.EscapeString(legend)
	}
}

// offerButtons puts the bot's own reactions on a post, so that a choice takes one tap. The legend works without
// them, so a failure is not reported. A preview gets none, since that would outlast its button.
func (s *session) offerButtons(ctx context.Context, roomID id.RoomID, post id.EventID, buttons []button) {
	for _, b := range buttons {
		if b.Key == stopKey || s.react(ctx, roomID, post, b.Key) != nil {
			return
		}
	}
}

// sameEmoji disregards the variation selector, which only some apps send.
func sameEmoji(a, b string) bool {
	return strings.ReplaceAll(a, "\ufe0f", "") == strings.ReplaceAll(b, "\ufe0f", "")
}

// press returns the command that a reaction chooses, if it chooses one.
func (s *session) press(ctx context.Context, r *room, reaction *event.Event, relation *event.RelatesTo) (*channels.Message, error) {
	isKey := func(key string) bool { return sameEmoji(key, relation.Key) }
	if !slices.ContainsFunc(numberKeys(), isKey) && !isKey(stopKey) {
		return nil, nil
	}
	post, err := s.event(ctx, r.id, relation.EventID)
	var c content
	if err == nil && post.Sender == s.me { // anyone can write a stamp
		_, c, err = s.current(ctx, post, nil)
	}
	if err != nil && !refused(err) && noticeFor(err) == "" {
		return nil, err
	}
	i := slices.IndexFunc(c.Stamp.Buttons, func(b button) bool { return isKey(b.Key) })
	if i < 0 {
		return nil, nil
	}
	m := r.envelope(reaction, c.RelatesTo)
	m.Kind, m.Text, m.Addressed = channels.Invoked, c.Stamp.Buttons[i].Command, true
	return &m, nil
}
