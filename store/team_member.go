package store

import (
	"encoding/json"
	"slices"

	"roost/config"
)

// MemberState is what a member of a team is doing. The transitions are in agents/teams/member.go.
type MemberState string

const (
	// MemberIdle has no turn, and waits for nobody.
	MemberIdle MemberState = ""
	// MemberWorking has a turn, queued or running.
	MemberWorking MemberState = "working"
	// MemberAsking has a turn, and a question that is open. Unless mail comes, the turn ends in MemberWaiting.
	MemberAsking MemberState = "asking"
	// MemberWaiting has no turn, and takes up no task, until mail comes.
	MemberWaiting MemberState = "waiting"
	// MemberLeft is out of the team for good.
	MemberLeft MemberState = "left"
)

// Awake reports that a member has a turn, queued or running. Any other member costs nothing.
func (s MemberState) Awake() bool { return s == MemberWorking || s == MemberAsking }

// AwaitsReply reports that a member does no more work until mail comes.
func (s MemberState) AwaitsReply() bool { return s == MemberAsking || s == MemberWaiting }

// Gate is how far a member's plan has got. While the gate is not open, the member has no tool with side effects.
type Gate string

const (
	GateOpen      Gate = ""
	PlanRequired  Gate = "plan required"
	PlanSubmitted Gate = "plan submitted"
)

// Member is one agent or outside command in a team.
type Member struct {
	Name    MemberName     `json:"name"`
	Agent   config.AgentID `json:"agent"`
	Session SessionKey     `json:"session"`
	// Role, Model and Profile shape a temporary member.
	Role    string           `json:"role,omitempty"`
	Model   config.ModelRef  `json:"model,omitempty"`
	Profile config.ProfileID `json:"profile,omitempty"`

	State MemberState `json:"state,omitempty"`
	Gate  Gate        `json:"gate,omitempty"`
	// Plan is the number of the member's latest plan, counting from 1. A ruling names it.
	Plan int `json:"plan,omitempty"`
	// Task is the task that the member holds, or zero. LastTask is the latest that it has taken up.
	Task     TaskID `json:"task,omitempty"`
	LastTask TaskID `json:"lastTask,omitempty"`
	// Verdict is the status that the member has given its task. It takes effect with the member's answer, which may hold the result.
	Verdict TaskStatus `json:"verdict,omitempty"`
	// Asked lists those who have yet to reply to the member, the last asked first.
	Asked []MemberName `json:"asked,omitempty"`
	// Yields reports that the member's turn ends with its question, with no further model call.
	Yields bool `json:"yields,omitempty"`
	// AwaitsApproval reports that the member's turn, with its sub-agents, only waits for people to approve, confirm or answer.
	AwaitsApproval bool `json:"awaitsApproval,omitempty"`
	// Askers lists those whose questions the member has read and has yet to answer.
	Askers []MemberName `json:"owes,omitempty"`
	// Dismissed reports that the lead has asked the member to leave at the end of its turn.
	Dismissed bool `json:"leaving,omitempty"`
	// TokenDigest identifies the token that an outside command has while it runs.
	TokenDigest []byte `json:"pass,omitempty"`
}

// UnmarshalJSON also reads store format 1, which had three fields in place of State.
func (m *Member) UnmarshalJSON(data []byte) error {
	type fields Member // without this method
	var record struct {
		fields
		Awake  bool       `json:"awake"`
		Awaits MemberName `json:"awaits"`
		Left   bool       `json:"left"`
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return err
	}
	*m = Member(record.fields)
	switch {
	case record.Left:
		m.State = MemberLeft
	case record.Awake && record.Awaits != "":
		m.State = MemberAsking
	case record.Awake:
		m.State = MemberWorking
	case record.Awaits != "":
		m.State = MemberWaiting
	}
	if m.Gate == PlanSubmitted { // plans once had no numbers
		m.Plan = max(m.Plan, 1)
	}
	// Format 1 sorted Asked by name, and kept the last asked in Awaits.
	if i := slices.Index(m.Asked, record.Awaits); i > 0 {
		m.Asked = slices.Insert(slices.Delete(m.Asked, i, i+1), 0, record.Awaits)
	}
	return nil
}
