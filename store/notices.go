package store

import (
	"encoding/json"

	"roost/channels"
)

// Topic is a kind of change that goroutines wait for, in whichever process it is made.
type Topic int

const (
	noTopic Topic = iota
	JobsChanged
	TeamsChanged
	// ClusterChanged is about the nodes, their bots and chores, and their config.
	ClusterChanged
	ErrandsChanged
	topicCount
)

// Signal is raised after each commit that raises a topic.
func (s *Store) Signal(topic Topic) *Signal { return &s.topics[topic] }

// Raise wakes those who wait for a topic, once the transaction is on disk.
func (tx *Tx) Raise(topic Topic) {
	tx.AfterCommit(tx.store.Signal(topic).Raise)
	if tx.store.sharing != nil {
		tx.notices = append(tx.notices, notice{Topic: topic})
	}
}

// Draft is an answer so far, on its way from the node that writes it to the one that sends to its chat.
type Draft struct {
	Run      Seq          `json:"run"`
	Item     DraftSubject `json:"item"`
	Text     string       `json:"text,omitempty"`
	Activity string       `json:"activity,omitempty"`
}

// DraftSubject says which item a draft answers, and where the answer goes.
type DraftSubject struct {
	ID      Seq                `json:"id"`
	Session SessionKey         `json:"session"`
	ReplyTo channels.Address   `json:"replyTo"`
	Message channels.MessageID `json:"message,omitempty"`
	Bot     channels.UserID    `json:"bot,omitempty"`
	Quoting channels.MessageID `json:"quoting,omitempty"`
}

// PassDraft has another node show a draft. It is not stored, so it is lost if that node is away.
func (c Claims) PassDraft(draft Draft) {
	if node := c.on(c.deliveryOf(draft.Item.ReplyTo)).Node; node != "" && node != c.tx.self() {
		c.tx.notices = append(c.tx.notices, notice{For: node, Draft: &draft})
	}
}

// notice is news of a commit. It is a topic, which is for every process, or work for one.
type notice struct {
	Topic   Topic      `json:"topic,omitempty"`
	For     NodeID     `json:"for,omitempty"`
	Session SessionKey `json:"session,omitempty"`
	Sender  Sender     `json:"sender,omitempty"`
	Chat    ChatKey    `json:"chat,omitempty"`
	Draft   *Draft     `json:"draft,omitempty"`
}

// announcement is what a commit tells the other processes.
type announcement struct {
	Changed bool     `json:"changed,omitempty"`
	Notices []notice `json:"notices,omitempty"`
}

// wake has an item's session look at its inbox, on the node that owns it.
func (tx *Tx) wake(item Item) {
	n := notice{Session: item.Session, Sender: item.From.Sender}
	if !tx.alone() {
		n.For = tx.Runners().assign(item)
	}
	tx.notify(n)
}

// announce has a chat's replies delivered, by the node that sends to it.
func (tx *Tx) announce(to channels.Address) {
	n := notice{Chat: ChatOf(to)}
	if c := tx.Claims(); !tx.alone() {
		n.For = c.assign(c.deliveryOf(to)).Node
	}
	tx.notify(n)
}

// notify drops a notice of work that no node owns. The next node to join will find the work.
func (tx *Tx) notify(n notice) {
	s := tx.store
	if n.For == s.Self() {
		tx.AfterCommit(func() { s.pass(n) })
	} else if n.For != "" {
		tx.notices = append(tx.notices, n)
	}
}

// pass gives the watcher a notice of work.
func (s *Store) pass(n notice) {
	watcher := s.watcher.Load()
	switch {
	case watcher == nil:
	case n.Session != "":
		(*watcher).InboxReady(n.Session, n.Sender)
	case n.Chat != "":
		(*watcher).OutboxReady(n.Chat)
	case n.Draft != nil:
		if shower, shows := (*watcher).(DraftWatcher); shows {
			shower.DraftReady(*n.Draft)
		}
	}
}

// follower is the store as a kv.Follower.
type follower struct{ store *Store }

// Heard passes over what it does not know, which a later release may have sent during an upgrade.
func (f follower) Heard(message []byte) {
	s := f.store
	var a announcement
	if json.Unmarshal(message, &a) != nil {
		f.Missed()
		return
	}
	for _, n := range a.Notices {
		if n.Topic > noTopic && n.Topic < topicCount {
			s.Signal(n.Topic).Raise()
		} else if n.For == s.Self() {
			s.pass(n)
		}
	}
	if a.Changed {
		s.Changed.Raise()
	}
}

// Missed has everyone look again. The node finds out through Store.Missed.
func (f follower) Missed() {
	s := f.store
	s.sharing.missed.Store(true)
	for topic := range topicCount {
		s.Signal(topic).Raise()
	}
	s.Changed.Raise()
}
