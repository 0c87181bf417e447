package teams

import (
	"slices"

	"roost/internal/invalid"
	"roost/store"
)

// Everyone addresses a broadcast, and in Team.Talk lets all members write to each other.
const Everyone store.MemberName = "all"

// Send delivers a member's or the operator's letter, and returns a copy for each receiver.
// A letter that would pass a limit stops the team instead, and no copy is returned.
func (t *Tx) Send(kind store.MailKind, from, to store.MemberName, text string) ([]store.Mail, error) {
	if err := t.checkActive(); err != nil {
		return nil, err
	}
	receivers, err := t.receivers(from, to)
	if err != nil {
		return nil, err
	}
	if err := checkText("the message", text); err != nil {
		return nil, err
	}

	// The limits are for talk that keeps itself going, which the operator's letters and the replies to them cannot.
	if sender := t.Member(from); sender != nil {
		repliesToOperator := to == store.Operator && slices.Contains(sender.Askers, to)
		if !repliesToOperator {
			if cause := t.countLetters(from, receivers); cause != "" {
				return nil, t.close(cause)
			}
		}
		t.noteSent(sender, kind, receivers)
	}

	sent := make([]store.Mail, len(receivers))
	for i, receiver := range receivers {
		sent[i], err = t.tx.SendMail(t.newMail(kind, from, receiver, text))
		if err != nil {
			return nil, err
		}
	}
	return sent, nil
}

// Receive hands over the mail of a member or of the operator, once.
func (t *Tx) Receive(name store.MemberName) ([]store.Mail, error) {
	mail, err := t.tx.TakeMail(t.Name, name)
	if err != nil {
		return nil, err
	}
	if m := t.Member(name); m != nil {
		for _, letter := range mail {
			t.noteRead(m, letter)
		}
	}
	return mail, nil
}

// receivers resolves the address of a letter.
func (t *Tx) receivers(from, to store.MemberName) ([]store.MemberName, error) {
	if to == store.Operator {
		return []store.MemberName{to}, nil
	}
	if to == Everyone {
		names := t.teammates(from)
		if len(names) == 0 {
			return nil, invalid.Errorf("there is nobody else in the team")
		}
		return names, nil
	}
	m, err := findMember(&t.Team, to)
	if err != nil {
		return nil, err
	}
	if m.Name == from {
		return nil, invalid.Errorf("that is you")
	}
	if !t.mayWrite(from, m.Name) {
		return nil, invalid.Errorf("in this team %s and %s do not write to each other: go through the lead", from, m.Name)
	}
	return []store.MemberName{m.Name}, nil
}

// teammates lists the members to whom someone may write.
func (t *Tx) teammates(from store.MemberName) []store.MemberName {
	var names []store.MemberName
	for _, m := range present(&t.Team) {
		if m.Name != from && t.mayWrite(from, m.Name) {
			names = append(names, m.Name)
		}
	}
	return names
}

func (t *Tx) mayWrite(from, to store.MemberName) bool {
	if t.inCharge(from) || t.inCharge(to) {
		return true
	}
	return slices.ContainsFunc(t.Talk, func(entry string) bool {
		return entry == string(Everyone) || entry == pair(from, to) || entry == pair(to, from)
	})
}

// pair is how Team.Talk and Request.Rounds name two members.
func pair(from, to store.MemberName) string { return string(from) + ":" + string(to) }

// post sends mail that the runtime has written, which no limit counts.
func (t *Tx) post(kind store.MailKind, from, to store.MemberName, text string) error {
	_, err := t.tx.SendMail(t.newMail(kind, from, to, text))
	return err
}

// log adds an entry to the team's log.
func (t *Tx) log(by store.MemberName, text string) error { return t.post(store.Notice, by, "", text) }

func (t *Tx) newMail(kind store.MailKind, from, to store.MemberName, text string) store.Mail {
	return store.Mail{Team: t.Name, Kind: kind, From: from, To: to, Text: text, At: t.tx.Now()}
}

// hasWakingMail reports that a member has unread mail other than notices.
func (t *Tx) hasWakingMail(m *store.Member) bool {
	_, wakes := t.tx.HasMail(t.Name, m.Name)
	return wakes
}
