package telegram

import (
	"fmt"
	"hash/fnv"

	"roost/channels"
)

const maxRecent = 1024

// recent remembers enough of the latest messages to tell what an edit changed. The zero value is ready.
type recent struct {
	versions map[messageKey]version
	order    []messageKey // oldest first
}

type messageKey struct {
	chat channels.ChatID
	id   channels.MessageID
}

// version is a message as it was last reported.
type version struct {
	digest uint64
	album  *album // nil unless the message is an item of one
}

func (r *recent) find(m channels.Message) (version, bool) {
	v, ok := r.versions[messageKey{m.Address.Chat, m.ID}]
	return v, ok
}

func (r *recent) remember(m channels.Message, in *album) {
	if r.versions == nil {
		r.versions = map[messageKey]version{}
	}
	key := messageKey{m.Address.Chat, m.ID}
	if _, known := r.versions[key]; !known {
		r.order = append(r.order, key)
	}
	r.versions[key] = version{digest(m), in}
	if len(r.order) > maxRecent {
		delete(r.versions, r.order[0])
		r.order = r.order[1:]
	}
}

// digest covers what a person can edit. It leaves out Ref, since one file can have many ids.
func digest(m channels.Message) uint64 {
	sum := fnv.New64a()
	fmt.Fprint(sum, m.Text)
	for _, a := range m.Attachments {
		fmt.Fprintln(sum, a.Name, a.Size)
	}
	return sum.Sum64()
}
