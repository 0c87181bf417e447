package teams

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/store"
)

// TheLead always means the lead, whatever its own name. No other member may have it.
const TheLead store.MemberName = "lead"

// Create stores a new team, whose Members begin with its lead, and has fill put it to work.
func (d *Service) Create(tx *store.Tx, team store.Team, fill func(*Tx) error) error {
	if err := config.CheckName(string(team.Name)); err != nil {
		return Refusal(err.Error())
	}
	if _, exists, err := tx.Team(team.Name); exists || err != nil {
		return cmp.Or(err, refuse("there is already a team %q; `roost team cleanup %[1]s` removes it", team.Name))
	}
	recruits := team.Members
	team.State, team.Lead, team.Members, team.Created = store.Active, cmp.Or(recruits[0].Name, store.MemberName(recruits[0].Agent)), nil, time.Now()
	team.Limits, team.Request.Origin.Team = d.Config().Agents.Entries[recruits[0].Agent].Team.Limits, team.Name
	return d.sit(tx, team, recruits[0].Session, func(s *Tx) error {
		for _, recruit := range recruits {
			if err := s.enrol(recruit); err != nil {
				return err
			}
		}
		if err := s.checkTalk(); err != nil {
			return err
		}
		err := s.log("", strings.TrimSpace("The team was formed. "+s.Reason))
		for _, member := range s.Members {
			err = errors.Join(err, s.seat(member))
		}
		return errors.Join(err, fill(s))
	})
}

// enrol checks a member and puts them on the roster. It writes nothing.
func (s *Tx) enrol(m store.Member) error {
	c := s.desk.Config()
	if len(s.Members) > 0 {
		m.Agent = cmp.Or(m.Agent, s.Members[0].Agent)
	}
	agent, err := c.Agents.Find(m.Agent)
	m.Name, m.Profile = cmp.Or(m.Name, store.MemberName(m.Agent)), cmp.Or(m.Profile, agent.Profile)
	if err = cmp.Or(err, config.CheckName(string(m.Name))); m.Profile != "" && err == nil {
		_, err = c.FindProfile(m.Profile)
	}
	if m.Model != "" && err == nil {
		err = c.CheckModel(m.Model)
	}
	s.Members = slices.DeleteFunc(s.Members, func(past store.Member) bool { return past.Left && past.Name == m.Name && past.Agent == m.Agent })
	switch {
	case err != nil:
		return Refusal(err.Error())
	case s.Member(m.Name) != nil || m.Name == store.Operator || m.Name == Everyone || m.Name == TheLead && len(s.Members) > 0:
		return refuse("the name %q is taken: give the member another", m.Name)
	case len(s.present()) >= s.Limits.Members:
		return refuse("a team has at most %d members (team.limits.members)", s.Limits.Members)
	case m.Profile != "" && len(s.Members) == 0:
		return refuse("%s is an outside command, which cannot lead", m.Name)
	case m.Profile != "" && s.Request.From.Role < config.Member:
		return refuse("%s is an outside command, which guests cannot start", m.Name)
	case m.Profile != "" && m.Gate != store.GateOpen:
		return refuse("%s is an outside command, whose tools cannot be withheld until a plan is approved", m.Name)
	}
	if m.Session == "" {
		m.Session = store.SessionOf(m.Agent, "team", string(s.Name), string(m.Name))
	}
	s.Members = append(s.Members, m)
	return nil
}

func (s *Tx) seat(m store.Member) error {
	return s.tx.TakeSeat(m.Session, store.Seat{Team: s.Name, Member: m.Name})
}

func (s *Tx) checkTalk() error {
	for _, pair := range s.Talk {
		a, b, _ := strings.Cut(pair, ":")
		if pair != string(Everyone) && (s.Member(store.MemberName(a)) == nil || s.Member(store.MemberName(b)) == nil) {
			return refuse(`%q in talk is neither "all" nor two members, like "a:b"`, pair)
		}
	}
	return nil
}

// Add brings a member into a team that is at work.
func (s *Tx) Add(by store.MemberName, m store.Member) (store.Member, error) {
	if !s.commands(by) {
		return m, refuse("only the lead adds members")
	}
	if err := cmp.Or(s.mustBeActive(), s.enrol(m)); err != nil {
		return m, err
	}
	m = s.Members[len(s.Members)-1]
	return m, errors.Join(s.seat(m), s.log(by, string(m.Name)+" joined."))
}

// present lists the members who have not left, the lead first.
func (s *Tx) present() (members []*store.Member) {
	for i := range s.Members {
		if !s.Members[i].Left {
			members = append(members, &s.Members[i])
		}
	}
	return members
}

// find returns a present member.
func (s *Tx) find(name store.MemberName) (*store.Member, error) {
	if name == TheLead {
		name = s.Lead
	}
	if m := s.Member(name); m != nil && !m.Left {
		return m, nil
	}
	var names []store.MemberName
	for _, m := range s.present() {
		names = append(names, m.Name)
	}
	return nil, refuse("%s has no member %q; %s", s.Name, name, config.Suggest(name, names))
}

// Dismiss asks a member to leave. One that has nothing in hand just does; another may decline.
func (s *Tx) Dismiss(by, name store.MemberName) error {
	m, err := s.other(by, name)
	if err != nil {
		return err
	}
	if !m.Awake && m.Task == 0 {
		return s.Remove(by, name)
	}
	m.Leaving = true
	return s.post(store.ShutdownRequest, by, m.Name, "Please wrap up: you leave the team when your turn ends. To stay, use the action stay and say why.")
}

// Remove takes a member out at once. Their tasks go back on the board, for anyone.
func (s *Tx) Remove(by, name store.MemberName) error {
	m, err := s.other(by, name)
	if err != nil {
		return err
	}
	m.Left = true
	err = s.halt(m, "was removed")
	board, unread := s.tx.Board(s.Name)
	for _, task := range board {
		if task.Owner == m.Name && !task.Status.Over() {
			task.Owner = ""
			err = errors.Join(err, s.tx.SaveBoardTask(task))
		}
	}
	return errors.Join(err, unread, s.post(store.Notice, "", s.Lead, string(m.Name)+" has left the team."))
}

// other finds a member for the lead or the operator to act on.
func (s *Tx) other(by, name store.MemberName) (*store.Member, error) {
	m, err := s.find(name)
	switch {
	case err != nil:
		return nil, err
	case !s.commands(by):
		return nil, refuse("only the lead can do that")
	case m.Name == s.Lead:
		return nil, refuse("%s is the lead", m.Name)
	}
	return m, nil
}

// halt ends whatever a member is doing.
func (s *Tx) halt(m *store.Member, why string) error {
	if m.Awake {
		s.halted = append(s.halted, m.Session)
	}
	m.Awake, m.Pass = false, nil
	return errors.Join(s.excuse(m, why), s.release(m, why))
}

// Rule is the lead's or the operator's answer to a member's plan.
func (s *Tx) Rule(by, name store.MemberName, approve bool, remarks string) error {
	m, err := s.other(by, name)
	if err != nil {
		return err
	}
	if m.Gate == store.GateOpen {
		return refuse("%s needs no approval", m.Name)
	}
	text := "Your plan is approved, and you now have your writing tools."
	if m.Gate = store.GateOpen; !approve {
		m.Gate, text = store.PlanRequired, "Your plan was not approved. Submit another."
	}
	s.Member(s.Lead).Owes = slices.DeleteFunc(s.Member(s.Lead).Owes, func(n store.MemberName) bool { return n == m.Name })
	return s.post(store.Plan, by, m.Name, strings.TrimSpace(text+" "+remarks))
}
