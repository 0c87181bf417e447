package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"roost/config"
	"roost/store"
)

type TeamRef struct {
	Team store.TeamName `json:"team"`
}

// TeamInfo is a team at a glance.
type TeamInfo struct {
	Name    store.TeamName    `json:"name"`
	State   store.TeamState   `json:"state"`
	Goal    string            `json:"goal,omitempty"`
	Reason  string            `json:"reason,omitempty"`
	Lead    store.MemberName  `json:"lead"`
	Members []MemberInfo      `json:"members"`
	Limits  config.TeamLimits `json:"limits"`
	// Messages counts against the limit; Usage is all that the team has spent.
	Messages int         `json:"messages"`
	Usage    store.Usage `json:"usage"`
	// Run is the request that it works on, whose trace has the timeline.
	Run     store.Seq `json:"run,omitempty"`
	Folder  string    `json:"folder,omitempty"`
	Repo    string    `json:"repo,omitempty"`
	Created time.Time `json:"created"`
	Cause   string    `json:"cause,omitempty"`
	Result  string    `json:"result,omitempty"`
	// Only a single team is shown with these.
	Tasks []store.BoardTask `json:"tasks,omitzero"`
	Log   []store.Mail      `json:"log,omitzero"`
}

// MemberInfo is a member and what it is doing.
type MemberInfo struct {
	Name     store.MemberName `json:"name"`
	Agent    config.AgentID   `json:"agent"`
	Model    config.ModelRef  `json:"model,omitempty"`
	Profile  config.ProfileID `json:"profile,omitempty"`
	Activity string           `json:"activity"`
}

func (g *Operations) findTeam(name store.TeamName) (store.Team, error) {
	return store.Read(g.desk.Store, func(tx *store.Tx) (store.Team, error) { return Find(tx, name) })
}

func (g *Operations) describeTeam(tx *store.Tx, t store.Team) (info TeamInfo, err error) {
	info = TeamInfo{
		Name: t.Name, State: t.State, Goal: t.Goal, Reason: t.Reason, Lead: t.Lead, Limits: t.Limits, Messages: t.Request.Messages,
		Run: t.Request.Origin.Run, Created: t.Created, Cause: t.Cause, Result: t.Result, Folder: Folder(g.desk.Config().Home, t),
	}
	for _, m := range t.Members {
		if !m.Left {
			info.Members = append(info.Members, MemberInfo{m.Name, m.Agent, m.Model, m.Profile, Activity(t, m)})
		}
	}
	if t.Repo != nil {
		info.Repo = t.Repo.Path
	}
	info.Usage, err = tx.TeamUsage(t.Name)
	return info, err
}

// TeamQuery bounds how many of the teams that have ended are listed.
type TeamQuery struct {
	Limit int `json:"limit,omitempty"`
}

// Teams lists the teams that have not ended, and then the latest that have.
func (g *Operations) Teams(_ context.Context, q TeamQuery) ([]TeamInfo, error) {
	return store.Read(g.desk.Store, func(tx *store.Tx) ([]TeamInfo, error) {
		all, err := tx.LatestTeams(cmp.Or(q.Limit, defaultLimit))
		infos := make([]TeamInfo, len(all))
		for i := 0; i < len(all) && err == nil; i++ {
			infos[i], err = g.describeTeam(tx, all[i])
		}
		return infos, err
	})
}

// Team describes a team, with its board and the end of its log.
func (g *Operations) Team(ctx context.Context, ref TeamRef) (TeamInfo, error) {
	if _, err := actor(ctx, ref.Team); err != nil {
		return TeamInfo{}, err
	}
	return store.Read(g.desk.Store, func(tx *store.Tx) (TeamInfo, error) {
		team, err := Find(tx, ref.Team)
		if err != nil {
			return TeamInfo{}, err
		}
		info, err := g.describeTeam(tx, team)
		board, unread := tx.Board(team.Name)
		log, unlogged := tx.TeamLog(team.Name, 0, defaultLimit)
		info.Tasks, info.Log = board, log
		return info, errors.Join(err, unread, unlogged)
	})
}

// NewTeam is a team that the operator puts together, from agents or from a template.
type NewTeam struct {
	Name    store.TeamName   `json:"name,omitempty"` // a template's team is named after it by default
	Lead    config.AgentID   `json:"lead,omitempty"` // the default agent if empty
	Members []config.AgentID `json:"members,omitempty"`
	// Template is a name or an absolute path. It sets the team to work on Goal at once.
	Template string   `json:"template,omitempty"`
	Goal     string   `json:"goal,omitempty"`
	Rules    string   `json:"rules,omitempty"`
	Talk     []string `json:"talk,omitempty"`
	Repo     string   `json:"repo,omitempty"`
}

// CreateTeam makes a team, whatever team.enabled and the agents' visibility say. It grants nothing outside the team.
func (g *Operations) CreateTeam(ctx context.Context, n NewTeam) (TeamInfo, error) {
	c := g.desk.Config()
	lead := cmp.Or(n.Lead, c.Agents.Default)
	if _, err := c.Agents.Find(lead); err != nil {
		return TeamInfo{}, fmt.Errorf("name the lead with --lead: %w", err)
	}
	team := store.Team{
		Name: n.Name, Goal: n.Goal, Rules: n.Rules, Talk: n.Talk, Members: []store.Member{{Agent: lead}},
		Request: store.Request{From: g.operator, Origin: store.Origin{Unattended: true}},
	}
	if team.Talk == nil {
		team.Talk = []string{string(Everyone)}
	}
	for _, agent := range n.Members {
		team.Members = append(team.Members, store.Member{Agent: agent})
	}
	fill := func(*Tx) error { return nil }
	if n.Template != "" {
		template, err := LoadTemplate(c, n.Template)
		if err != nil {
			return TeamInfo{}, err
		}
		if strings.TrimSpace(n.Goal) == "" {
			return TeamInfo{}, errors.New("a template needs a goal")
		}
		Cast(&team, template)
		team.Members[0].Name = TheLead
		team.Name = cmp.Or(team.Name, NameAfter(n.Template))
		fill = func(s *Tx) error { return s.Stage(template) }
	}
	create := func(tx *store.Tx) error { return g.desk.Create(tx, team, fill) }
	if n.Repo != "" {
		// A rehearsal, so that a team that would be refused leaves no branch behind.
		errRehearsal := errors.New("rehearsal")
		if err := g.desk.Store.Update(func(tx *store.Tx) error { return cmp.Or(create(tx), errRehearsal) }); !errors.Is(err, errRehearsal) {
			return TeamInfo{}, err
		}
		if err := g.desk.OpenRepo(ctx, &team, n.Repo); err != nil {
			return TeamInfo{}, err
		}
	}
	if err := g.desk.Store.Update(create); err != nil {
		return TeamInfo{}, err
	}
	return g.Team(ctx, TeamRef{team.Name})
}

// TemplateInfo is a template that can be launched.
type TemplateInfo struct {
	Name string `json:"name"`
	config.TeamTemplate
}

func (g *Operations) Templates(context.Context, struct{}) (infos []TemplateInfo, _ error) {
	for _, name := range Templates(g.desk.Config().Home) {
		template, err := LoadTemplate(g.desk.Config(), name)
		if err != nil {
			template.Description = "Cannot be used: " + err.Error()
		}
		infos = append(infos, TemplateInfo{name, template})
	}
	return infos, nil
}

func (g *Operations) changeTeam(ctx context.Context, ref TeamRef, change func(*Tx) error) (TeamInfo, error) {
	if err := g.desk.Store.Update(func(tx *store.Tx) error { return g.desk.With(tx, ref.Team, change) }); err != nil {
		return TeamInfo{}, err
	}
	return g.Team(ctx, ref)
}

// StopTeam ends a team's work.
func (g *Operations) StopTeam(ctx context.Context, ref TeamRef) (TeamInfo, error) {
	return g.changeTeam(ctx, ref, (*Tx).Stop)
}
