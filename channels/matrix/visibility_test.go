package matrix_test

import (
	"fmt"
	"strings"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

func TestAGroupIsShownOnlyWhatAllItsMembersMayRead(t *testing.T) {
	for _, test := range []struct{ visibility, later, want string }{
		{"shared", "", "early invited joined"},
		{"invited", "", "invited joined"},
		{"joined", "", "joined"},
		{"joined", "shared", "joined"},
	} {
		t.Run(test.visibility+" "+test.later, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, standIn(t))
			r.listen()
			room := r.ana.Create(mautrix.ReqCreateRoom{Invite: []id.UserID{r.account.UserID}})
			r.ana.AwaitMembership(room, r.account, event.MembershipJoin)
			r.setState(room, event.StateHistoryVisibility, "", map[string]string{"history_visibility": test.visibility})
			ben := r.homeserver.Register(r, "ben", "Ben")
			early := r.hear(r.ana, room, "<early>")
			r.ana.Invite(room, ben)
			nextMillisecond()
			invited := r.hear(r.ana, room, "<invited>")
			ben.Join(room)
			nextMillisecond()
			joined := r.hear(r.ana, room, "<joined>")
			r.check(ben.SetDisplayName(r.Context(), "Benjamin")) // which is written like a join
			if test.later != "" {
				r.setState(room, event.StateHistoryVisibility, "", map[string]string{"history_visibility": test.later})
			}
			nextMillisecond()

			for word, m := range map[string]channels.Message{"early": early, "invited": invited, "joined": joined} {
				reply := &event.MessageEventContent{MsgType: event.MsgText, Body: "about " + word}
				reply.GetRelatesTo().SetReplyTo(id.EventID(m.ID))
				ben.Send(room, event.EventMessage, reply)
				quote := r.sink.AwaitMessage(r, reply.Body).Quote
				history, err := r.bot().History(r.Context(), m.Address, channels.HistorySpan{Limit: 10})
				r.check(err)
				thread := m.Address
				thread.Thread = channels.ThreadID(m.ID)
				earlier, err := r.bot().Earlier(r.Context(), thread, "", 10)
				r.check(err)
				for way, shown := range map[string]string{"quote": quote.Text, "history": fmt.Sprint(history), "thread": fmt.Sprint(earlier)} {
					if got, want := strings.Contains(shown, m.Text), strings.Contains(test.want, word); got != want {
						t.Errorf("the %s shows %s: %v, want %v", way, m.Text, got, want)
					}
				}
			}
		})
	}
}
