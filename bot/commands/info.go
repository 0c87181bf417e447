package commands

import (
	"fmt"
	"strings"

	"roost/agents/teams"
	"roost/bot/admin/sessions"
	"roost/bot/intake"
	"roost/config"
	"roost/routing"
)

func agentOf(a *intake.Arrival) config.Agent { return a.Policy.Agents.Entries[a.Item.Agent] }

func (s *Service) help(a *intake.Arrival, _ string) (string, error) {
	text := fmt.Sprintf("I am %s. Write to me, or use a command:\n", a.Item.Agent)
	for _, c := range s.Menu() {
		text += fmt.Sprintf("\n/%s - %s", c.Name, c.Help)
	}
	if prefix := a.Message.Address.Traits().CommandPrefix; prefix != "" {
		text += fmt.Sprintf("\n\nIf your app keeps the slash for itself, write %shelp and so on.", prefix)
	}
	return text, nil
}

func status(a *intake.Arrival, _ string) (string, error) {
	session, err := sessions.Describe(a.Tx, a.Item.Session)
	if err != nil {
		return "", err
	}
	stored, err := a.Tx.Session(a.Item.Session)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Agent: %s\nModel: `%s`\nYour role: %s\nState: %s\nMessages in context: %d",
		a.Item.Agent, modelOf(a, stored), a.Item.From.Role, session.State, session.Length-session.Floor), nil
}

func team(a *intake.Arrival, _ string) (string, error) {
	membership, isMember, err := a.Tx.Membership(a.Item.Session)
	if err != nil {
		return "", err
	}
	if !isMember {
		return "No team is at work here.", nil
	}
	team, err := teams.Find(a.Tx, membership.Team)
	if err != nil {
		return "", err
	}
	if hiddenFromSender(a, team.Request.From) {
		return "A team is at work here for a member. Guests cannot see its board.", nil
	}
	if !a.Item.From.MaySee(team.PrivateTo) {
		return "A team is at work here with someone's own accounts, so only they can see its board.", nil
	}
	overview, err := teams.Overview(a.Tx, team)
	if err != nil {
		return "", err
	}
	spent, err := a.Tx.TeamUsage(team.Name)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("**%s** (%s): %s\n\n%s\nSpent: %s.", team.Name, team.State, team.Goal, overview, spent), nil
}

func whoami(a *intake.Arrival, _ string) (string, error) {
	m, d := a.Message, a.Decision
	lines := []string{fmt.Sprintf("You: `%s:%s`", m.Address.Platform, m.Sender.ID)}
	add := func(label string, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%s: `%s`", label, value))
		}
	}
	add("Person", string(d.Person))
	add("Role", d.Role.String())
	add("Account", m.Address.Account.String())
	add("Chat", m.Address.Parent().String())
	if m.Address.Thread != "" {
		add("Thread", m.Address.Peer().String())
	}
	add("Guild", string(m.Guild))
	for _, role := range m.Sender.Roles {
		add("Guild role", string(role))
	}
	add("Team", string(m.Team))
	if d.Outcome == routing.Refused {
		return strings.Join(append(lines, "I do not answer here: "+d.Reason+"."), "\n"), nil
	}
	add("Agent", string(d.Route.Agent))
	return strings.Join(lines, "\n"), nil
}
