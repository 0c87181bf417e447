package teams

import (
	"context"
	"fmt"

	"roost/config"
	"roost/store"
)

// NewMember joins a team: the agent of that name if there is one, and otherwise a temporary member.
type NewMember struct {
	TeamRef
	Name store.MemberName `json:"name"`
	// Task, if set, goes on the board for it.
	Task         string           `json:"task,omitempty"`
	Role         string           `json:"role,omitempty"`
	Model        config.ModelRef  `json:"model,omitempty"`
	Profile      config.ProfileID `json:"profile,omitempty"`
	PlanApproval bool             `json:"planApproval,omitempty"`
}

func (g *Operations) AddMember(ctx context.Context, n NewMember) (TeamInfo, error) {
	member := store.Member{Name: n.Name, Role: n.Role, Model: n.Model, Profile: n.Profile}
	if _, resident := g.desk.Config().Agents.Entries[config.AgentID(n.Name)]; resident {
		member.Agent = config.AgentID(n.Name)
	} else if n.Task+n.Role+string(n.Profile) == "" {
		_, err := g.desk.Config().Agents.Find(config.AgentID(n.Name))
		return TeamInfo{}, fmt.Errorf("a temporary member needs a task or a role, and %w", err)
	}
	if n.PlanApproval {
		member.Gate = store.PlanRequired
	}
	return g.changeTeam(ctx, n.TeamRef, func(s *Tx) error {
		_, err := s.Add(store.Operator, member)
		if n.Task != "" && err == nil {
			_, err = s.AddTask(store.Operator, store.BoardTask{Subject: n.Task, Owner: n.Name})
		}
		return err
	})
}

type MemberRef struct {
	TeamRef
	Member store.MemberName `json:"member,omitempty"`
}

// RemoveMember takes a member out at once.
func (g *Operations) RemoveMember(ctx context.Context, ref MemberRef) (TeamInfo, error) {
	return g.changeTeam(ctx, ref.TeamRef, func(s *Tx) error { return s.Remove(store.Operator, ref.Member) })
}

// PlanRuling is the operator's answer to a member's plan.
type PlanRuling struct {
	MemberRef
	Approve bool   `json:"approve"`
	Remarks string `json:"remarks,omitempty"`
}

// RuleOnPlan approves or rejects a plan.
func (g *Operations) RuleOnPlan(ctx context.Context, r PlanRuling) (TeamInfo, error) {
	return g.changeTeam(ctx, r.TeamRef, func(s *Tx) error { return s.Rule(store.Operator, r.Member, r.Approve, r.Remarks) })
}
