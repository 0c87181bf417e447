package agents

import (
	"maps"
	"slices"
	"sync"
	"time"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// lessonLife bounds what a wrong lesson costs, and lets a chat gain from a server that has been given more room.
const lessonLife = time.Hour

// lesson is what refusals have shown of the requests that a session's model takes. The zero value changes nothing.
type lesson struct {
	primary config.ModelRef // the model that it is about
	expires time.Time

	room      int // tokens that a request may have
	maxOutput int
	// fallbackFirst reports that the primary refuses the context of the epoch, which a fallback takes.
	fallbackFirst bool
	epoch         store.Seq
}

// reorder puts a primary that is known to refuse behind its fallbacks.
func (l lesson) reorder(choice config.ModelChoice) config.ModelChoice {
	if !l.fallbackFirst || len(choice.Fallbacks) == 0 {
		return choice
	}
	return config.ModelChoice{Primary: choice.Fallbacks[0], Fallbacks: append(slices.Clone(choice.Fallbacks[1:]), choice.Primary)}
}

// lessons are kept only in memory, because each can be learnt again.
type lessons struct {
	mu       sync.Mutex
	sessions map[store.SessionKey]lesson
}

func (l *lessons) of(session store.SessionKey) lesson {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sessions[session]
}

func (l *lessons) put(session store.SessionKey, learnt lesson) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sessions == nil {
		l.sessions = map[store.SessionKey]lesson{}
	}
	now := time.Now()
	maps.DeleteFunc(l.sessions, func(_ store.SessionKey, old lesson) bool { return now.After(old.expires) })
	l.sessions[session] = learnt
}

// lesson is what still holds of the session's lesson.
func (t *turn) lesson() lesson {
	learnt := t.runner.lessons.of(t.Run.Session)
	if learnt.primary == "" || learnt.primary != t.modelChoice().Primary || time.Now().After(learnt.expires) {
		return lesson{}
	}
	if learnt.epoch != t.caller.Session.Epoch {
		learnt.fallbackFirst = false
	}
	return learnt
}

func (t *turn) learn(change func(*lesson)) {
	learnt := t.lesson()
	change(&learnt)
	learnt.primary = t.modelChoice().Primary
	learnt.epoch = t.caller.Session.Epoch
	learnt.expires = time.Now().Add(lessonLife)
	t.runner.lessons.put(t.Run.Session, learnt)
}

// learnRoom keeps the room for which a request was shortened and passed. It leaves
// space to grow, or a long prompt would have the history summarised at every turn.
func (t *turn) learnRoom(room int, passed *request) {
	t.learn(func(l *lesson) { l.room = max(room, passed.EstimateTokens()*3/2) })
}

// learnFromFallback notes an answer to a request that the primary has refused.
func (t *turn) learnFromFallback(response *model.Response) {
	for _, setback := range response.Setbacks {
		if setback.Kind == model.Rejected && setback.Model == t.modelChoice().Primary {
			t.learn(func(l *lesson) { l.fallbackFirst = true })
		}
	}
}
