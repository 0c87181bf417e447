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

// sessionLessons reads and adds to the lesson of one session, for the model and the epoch that the session has now.
type sessionLessons struct {
	all     *lessons
	session store.SessionKey
	primary config.ModelRef
	epoch   store.Seq
}

func (a *asker) lessons() sessionLessons {
	return sessionLessons{all: &a.runner.lessons, session: a.Run.Session, primary: a.modelChoice().Primary, epoch: a.caller.Session.Epoch}
}

// current is what still holds of the session's lesson.
func (s sessionLessons) current() lesson {
	learnt := s.all.of(s.session)
	if learnt.primary == "" || learnt.primary != s.primary || time.Now().After(learnt.expires) {
		return lesson{}
	}
	if learnt.epoch != s.epoch {
		learnt.fallbackFirst = false
	}
	return learnt
}

func (s sessionLessons) learn(change func(*lesson)) {
	learnt := s.current()
	change(&learnt)
	learnt.primary = s.primary
	learnt.epoch = s.epoch
	learnt.expires = time.Now().Add(lessonLife)
	s.all.put(s.session, learnt)
}

// apply lowers a request's output limit to the one learnt, and returns the models in the order in which to ask them.
func (s sessionLessons) apply(request *model.Request, choice config.ModelChoice) config.ModelChoice {
	learnt := s.current()
	request.CapOutput(learnt.maxOutput)
	return learnt.reorder(choice)
}

// learnFromAnswer notes what it took to get one: a fallback, where the primary refused, or a shorter request.
func (s sessionLessons) learnFromAnswer(passed *request, response *model.Response, refused *refusals) {
	for _, setback := range response.Setbacks {
		if setback.Kind == model.Rejected && setback.Model == s.primary {
			s.learn(func(l *lesson) { l.fallbackFirst = true })
		}
	}
	if refused.tooLarge != nil {
		// There is space to grow, or a long prompt would have the history summarised at every turn.
		s.learn(func(l *lesson) { l.room = max(refused.room, passed.EstimateTokens()*3/2) })
	}
}
