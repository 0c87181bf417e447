package slack

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const (
	// personTTL bounds how long someone who has been made a guest still counts as staff.
	personTTL = 10 * time.Minute
	maxPeople = 2048
	// maxMentions bounds the lookups that one message can cause.
	maxMentions = 10
)

// person is the zero value for someone whom Slack will not describe.
type person struct {
	name  string
	isBot bool
	// memberOf lists the workspaces of a full member: several, in an Enterprise Grid.
	memberOf []string
}

func (p person) isStaffOf(team channels.TeamID) bool {
	return team != "" && slices.Contains(p.memberOf, string(team))
}

func personOf(user *slackapi.User) person {
	p := person{name: cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.RealName, user.Name), isBot: user.IsBot}
	if !user.IsRestricted && !user.IsUltraRestricted && !user.IsStranger && !user.Deleted {
		p.memberOf = append([]string{user.TeamID}, user.Enterprise.Teams...)
	}
	return p
}

// directory is a cache of users.info.
type directory struct {
	api *slackapi.Client

	mu      sync.Mutex
	lookups map[channels.UserID]*lookup
	// throttled is Slack's last 429, which answers for Slack until throttledUntil.
	throttled      error
	throttledUntil time.Time
}

// lookup is one call of users.info, shared by all who want its answer.
type lookup struct {
	expires time.Time
	done    chan struct{}
	person  person
	err     error
}

func newDirectory(api *slackapi.Client) *directory {
	return &directory{api: api, lookups: map[channels.UserID]*lookup{}}
}

// find waits no longer than ctx allows. The lookup goes on, to serve the next attempt.
func (d *directory) find(ctx context.Context, id channels.UserID) (person, error) {
	l, err := d.start(context.WithoutCancel(ctx), id)
	if err != nil {
		return person{}, err
	}
	select {
	case <-l.done:
	case <-ctx.Done():
	}
	select {
	case <-l.done: // an answer wins over a deadline that has also passed
		return l.person, l.err
	default:
		return person{}, classify("users.info", ctx.Err())
	}
}

// namer names the people mentioned in one message, or gives "".
func (d *directory) namer(ctx context.Context) func(channels.UserID) string {
	names := map[channels.UserID]string{}
	return func(id channels.UserID) string {
		if name, asked := names[id]; asked || len(names) >= maxMentions {
			return name
		}
		p, _ := d.find(ctx, id)
		names[id] = p.name
		return p.name
	}
}

func (d *directory) start(ctx context.Context, id channels.UserID) (*lookup, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	if l := d.lookups[id]; l != nil && now.Before(l.expires) {
		return l, nil
	}
	if now.Before(d.throttledUntil) {
		return nil, d.throttled
	}
	for other, l := range d.lookups {
		if len(d.lookups) >= maxPeople || !now.Before(l.expires) {
			delete(d.lookups, other)
		}
	}
	l := &lookup{expires: now.Add(personTTL), done: make(chan struct{})}
	d.lookups[id] = l
	go d.ask(ctx, id, l)
	return l, nil
}

func (d *directory) ask(ctx context.Context, id channels.UserID, l *lookup) {
	defer close(l.done)
	user, err := d.api.GetUserInfoContext(ctx, string(id))
	err = classify("users.info", err)
	switch {
	case err == nil:
		l.person = personOf(user)
	case channels.FailedAs(err, channels.Refused): // an answer too: Slack hides some outsiders
	default:
		l.err = err
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.lookups, id)
		if wait := channels.Classify(err).RetryAfter; wait > 0 {
			d.throttled = err
			d.throttledUntil = time.Now().Add(wait)
		}
	}
}
