package teams

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"roost/store"
)

// Everyone addresses a broadcast, and in Team.Talk lets all members write to each other.
const Everyone store.MemberName = "all"

func (s *Tx) post(kind store.MailKind, from, to store.MemberName, text string) error {
	_, err := s.tx.SendMail(store.Mail{Team: s.Name, Kind: kind, From: from, To: to, Text: text, At: s.now})
	return err
}

func (s *Tx) log(by store.MemberName, text string) error {
	return s.post(store.Notice, by, "", text)
}

func (s *Tx) mayWrite(from, to store.MemberName) bool {
	pair := func(a, b store.MemberName) bool { return slices.Contains(s.Talk, string(a)+":"+string(b)) }
	return s.commands(from) || s.commands(to) || slices.Contains(s.Talk, string(Everyone)) || pair(from, to) || pair(to, from)
}

// Send delivers a member's or the operator's letter, and returns a copy for each receiver.
// One that would pass a limit stops the team instead, and none is returned.
func (s *Tx) Send(kind store.MailKind, from, to store.MemberName, text string) ([]store.Mail, error) {
	receivers, err := s.receivers(from, to)
	if err = cmp.Or(s.mustBeActive(), err, checkText("the message", text)); err != nil {
		return nil, err
	}
	sender := s.Member(from)
	// The limits are for talk that keeps itself going, which the operator's and the replies to it cannot.
	if sender != nil && (to != store.Operator || !slices.Contains(sender.Owes, to)) {
		if over := s.count(from, receivers); over != "" {
			return nil, s.close(over)
		}
	}
	if sender != nil {
		sender.Owes = slices.DeleteFunc(sender.Owes, func(n store.MemberName) bool { return slices.Contains(receivers, n) })
		if kind != store.Letter && from != s.Lead {
			sender.Awaits, sender.Asked = receivers[0], slices.Compact(slices.Sorted(slices.Values(append(sender.Asked, receivers...))))
		}
	}
	sent := make([]store.Mail, len(receivers))
	for i := 0; i < len(receivers) && err == nil; i++ {
		sent[i], err = s.tx.SendMail(store.Mail{Team: s.Name, Kind: kind, From: from, To: receivers[i], Text: text, At: s.now})
	}
	return sent, err
}

func (s *Tx) receivers(from, to store.MemberName) (names []store.MemberName, err error) {
	if to == store.Operator {
		return []store.MemberName{to}, nil
	}
	if to != Everyone {
		m, err := s.find(to)
		switch {
		case err != nil:
			return nil, err
		case m.Name == from:
			return nil, refuse("that is you")
		case !s.mayWrite(from, m.Name):
			return nil, refuse("in this team %s and %s do not write to each other: go through the lead", from, m.Name)
		}
		return []store.MemberName{m.Name}, nil
	}
	for _, m := range s.present() {
		if m.Name != from && s.mayWrite(from, m.Name) {
			names = append(names, m.Name)
		}
	}
	if len(names) == 0 {
		err = refuse("there is nobody else in the team")
	}
	return names, err
}

// Receive hands over someone's mail, once.
func (s *Tx) Receive(name store.MemberName) ([]store.Mail, error) {
	mail, err := s.tx.TakeMail(s.Name, name)
	if m := s.Member(name); m != nil {
		for _, letter := range mail {
			if letter.Kind != store.Notice {
				// A word from the lead or the operator ends any wait.
				m.Awaits, m.Asked = "", slices.DeleteFunc(m.Asked, func(n store.MemberName) bool { return n == letter.From || s.commands(letter.From) })
			}
			wantsReply := letter.Kind == store.Question || letter.Kind == store.JoinRequest || letter.Kind == store.Letter && letter.From == store.Operator
			if wantsReply && !slices.Contains(m.Owes, letter.From) {
				m.Owes = append(m.Owes, letter.From)
			}
		}
	}
	return mail, err
}

// repay sends a member's answer to those whose questions it has not replied to in so many words.
func (s *Tx) repay(m *store.Member, answer string) (err error) {
	for _, name := range slices.Clone(m.Owes) {
		if _, unsent := s.Send(store.Letter, m.Name, name, clip(answer)); !isRefusal(unsent) {
			err = errors.Join(err, unsent)
		}
	}
	m.Owes = nil
	return err
}

// excuse ends the waits of a member that was cut short, and wakes those who now wait for it in vain.
func (s *Tx) excuse(m *store.Member, why string) (err error) {
	noReply := fmt.Sprintf("%s will not reply: it %s.", m.Name, why)
	if slices.Contains(m.Owes, store.Operator) {
		err = s.post(store.Warning, "", store.Operator, noReply)
	}
	for _, other := range s.present() {
		// A question that it has yet to read will wake it again, unless it has left.
		if i := slices.Index(other.Asked, m.Name); i >= 0 && (m.Left || slices.Contains(m.Owes, other.Name)) && s.State == store.Active {
			other.Asked = slices.Delete(other.Asked, i, i+1)
			err = errors.Join(err, s.post(store.Warning, "", other.Name, noReply))
		}
	}
	m.Awaits, m.Asked, m.Owes = "", nil, nil
	return err
}

// mailText indents each letter under its sender, so that no text can pass for another letter.
func mailText(mail []store.Mail) string {
	var text strings.Builder
	for _, letter := range mail {
		fmt.Fprintf(&text, "[%s from %s]\n  %s\n", letter.Kind, cmp.Or(letter.From, "the team's runtime"), strings.ReplaceAll(letter.Text, "\n", "\n  "))
	}
	return text.String()
}
