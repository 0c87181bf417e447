package teams

import (
	"context"
	"errors"
	"fmt"

	"roost/store"
)

// Letter is mail for a member, for "lead", or for "all".
type Letter struct {
	TeamRef
	To   store.MemberName `json:"to"`
	Text string           `json:"text"`
}

// SendMail sends a letter, and returns a copy for each receiver.
func (g *Operations) SendMail(ctx context.Context, l Letter) ([]store.Mail, error) {
	sent, err := changeAsActor(ctx, g, l.Team, func(s *Tx, by store.MemberName) ([]store.Mail, error) {
		return s.Send(store.Letter, by, l.To, l.Text)
	})
	if len(sent) == 0 && err == nil {
		err = errors.New("not sent: the team has reached a limit on messages, and is stopping")
	}
	return sent, err
}

// mailbox is whose mail is meant: the actor's own, unless the operator names a member.
func mailbox(team store.Team, by, named store.MemberName) (store.MemberName, error) {
	if named == TheLead {
		named = team.Lead
	}
	switch {
	case named == "" || named == by:
		return by, nil
	case by != store.Operator:
		return "", errors.New("members read only their own mail")
	case team.Member(named) == nil:
		return "", fmt.Errorf("%s has no member %q", team.Name, named)
	}
	return named, nil
}

// PeekMail lists unread mail, and leaves it unread.
func (g *Operations) PeekMail(ctx context.Context, ref MemberRef) ([]store.Mail, error) {
	return readAsActor(ctx, g, ref.Team, func(tx *store.Tx, team store.Team, by store.MemberName) ([]store.Mail, error) {
		name, err := mailbox(team, by, ref.Member)
		if err != nil {
			return nil, err
		}
		return tx.PeekMail(team.Name, name)
	})
}

// MailOrder asks for mail, and with Wait, does not come back without any while the team lasts.
type MailOrder struct {
	MemberRef
	Wait bool `json:"wait,omitempty"`
}

// ReceiveMail takes unread mail.
func (g *Operations) ReceiveMail(ctx context.Context, o MailOrder) ([]store.Mail, error) {
	if o.Wait {
		err := g.awaitTeams(ctx, func() (bool, error) {
			mail, err := g.PeekMail(ctx, o.MemberRef)
			ended, _ := readAsActor(ctx, g, o.Team, func(_ *store.Tx, t store.Team, _ store.MemberName) (bool, error) { return t.State == store.Ended, nil })
			return len(mail) > 0 || ended, err
		})
		if err != nil {
			return nil, err
		}
	}
	return changeAsActor(ctx, g, o.Team, func(s *Tx, by store.MemberName) ([]store.Mail, error) {
		name, err := mailbox(s.Team, by, o.Member)
		if err != nil {
			return nil, err
		}
		return s.Receive(name)
	})
}

// LogQuery asks for a team's log after an entry. With Wait, it waits for one while the team lasts.
type LogQuery struct {
	TeamRef
	After store.Seq `json:"after,omitempty"`
	Wait  bool      `json:"wait,omitempty"`
}

// TeamLog lists a team's letters and events. It is the operator's alone, since it holds everyone's mail.
func (g *Operations) TeamLog(ctx context.Context, q LogQuery) (log []store.Mail, err error) {
	err = g.awaitTeams(ctx, func() (bool, error) {
		return readAsActor(ctx, g, q.Team, func(tx *store.Tx, team store.Team, _ store.MemberName) (_ bool, err error) {
			log, err = tx.TeamLog(q.Team, q.After, -1)
			return len(log) > 0 || !q.Wait || team.State == store.Ended, err
		})
	})
	return log, err
}
