package openai

import (
	"container/list"
	"crypto/rand"
	"sync"
)

const (
	maxKeptBytes = 16 << 20
	// entryBytes is about what keeping an answer takes besides its text.
	entryBytes = 200
)

// itemID names an answer. All programs share one token, so only an id that cannot be guessed keeps their answers apart.
type itemID string

func newItemID() itemID { return itemID("msg_" + rand.Text()) }

// keptAnswers holds the most recently used answers, in memory only.
// By default the AI SDK sends an earlier answer back as its id alone.
type keptAnswers struct {
	mu   sync.Mutex
	room int // in bytes
	byID map[itemID]*list.Element
	// byUse holds each keptAnswer, the last used in front.
	byUse list.List
}

type keptAnswer struct {
	id   itemID
	text string
}

func (a keptAnswer) size() int { return entryBytes + len(a.text) }

func newKeptAnswers(room int) *keptAnswers {
	return &keptAnswers{room: room, byID: map[itemID]*list.Element{}}
}

func (k *keptAnswers) keep(id itemID, text string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	answer := keptAnswer{id: id, text: text}
	k.byID[id] = k.byUse.PushFront(answer)
	k.room -= answer.size()
	for k.room < 0 {
		oldest := k.byUse.Remove(k.byUse.Back()).(keptAnswer)
		delete(k.byID, oldest.id)
		k.room += oldest.size()
	}
}

func (k *keptAnswers) find(id itemID) (text string, found bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	element, found := k.byID[id]
	if !found {
		return "", false
	}
	k.byUse.MoveToFront(element)
	return element.Value.(keptAnswer).text, true
}
