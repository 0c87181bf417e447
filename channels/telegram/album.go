package telegram

import (
	"slices"

	"roost/channels"
)

// album holds the items that Telegram sends as separate messages.
type album struct {
	items []channels.Message
}

// put adds an item, or replaces the one with its id.
func (a *album) put(item channels.Message) {
	i := slices.IndexFunc(a.items, func(old channels.Message) bool {
		return old.ID == item.ID
	})
	if i < 0 {
		a.items = append(a.items, item)
		return
	}
	a.items[i] = item
}

// whole takes the last item's id, so that an album which is offered
// again with more items is not dropped as seen.
func (a *album) whole() channels.Message {
	whole := a.items[0]
	whole.Attachments = slices.Clone(whole.Attachments)
	for _, item := range a.items[1:] {
		whole.ID = item.ID
		whole.Addressed = whole.Addressed || item.Addressed
		whole.Text = joined("\n", whole.Text, item.Text)
		if whole.Quote == (channels.Quote{}) {
			whole.Quote = item.Quote
		}
		for _, attachment := range item.Attachments {
			// Each item also has the files of the message that the album replies to.
			if attachment.Ref == "" || !slices.Contains(whole.Attachments, attachment) {
				whole.Attachments = append(whole.Attachments, attachment)
			}
		}
	}
	return whole
}
