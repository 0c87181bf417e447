package teams

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"roost/agents/workspace"
	"roost/internal/excerpt"
	"roost/store"
)

// maxListed is how many tasks a model or a chat is shown.
const maxListed = 40

func clip(text string) string { return excerpt.Clip(text, maxText) }

// Activity says in a few words what a member is doing.
func Activity(team store.Team, m store.Member) string {
	switch {
	case m.Left:
		return "left"
	case m.Name == team.Lead && team.Ticket != 0:
		return "waiting for the team"
	case m.Gate == store.PlanSubmitted:
		return "waiting for its plan to be approved"
	case m.Awake && m.Task != 0:
		return fmt.Sprintf("working on task %d", m.Task)
	case m.Awake:
		return "working"
	case m.Awaits != "":
		return "waiting for " + string(m.Awaits)
	default:
		return "idle"
	}
}

// Overview is a team's roster and board, in Markdown.
func Overview(tx *store.Tx, team store.Team) (string, error) {
	return (&Tx{Team: team, tx: tx}).overview()
}

func (s *Tx) overview() (string, error) {
	var text strings.Builder
	text.WriteString("Members:\n")
	for _, m := range s.present() {
		if m.Name == s.Lead {
			fmt.Fprintf(&text, "- %s: the lead\n", m.Name)
		} else {
			fmt.Fprintf(&text, "- %s: %s\n", m.Name, Activity(s.Team, *m))
		}
	}
	board, err := s.tx.Board(s.Name)
	if len(board) > 0 {
		text.WriteString("\nTasks:" + listTasks(board, func(t store.BoardTask) bool { return len(board) <= maxListed || t.Status != store.Completed }) + "\n")
	}
	return text.String(), err
}

// teammates lists those whom a member may write to.
func (s *Tx) teammates(m *store.Member) string {
	names, _ := s.receivers(m.Name, Everyone)
	return strings.Trim(fmt.Sprint(names), "[]")
}

func listTasks(board []store.BoardTask, keep func(store.BoardTask) bool) string {
	var (
		text   strings.Builder
		listed int
	)
	for _, task := range board {
		if !keep(task) {
			continue
		}
		if listed++; listed <= maxListed {
			fmt.Fprintf(&text, "\n- Task %d, %s (%s): %s", task.ID, task.Status, cmp.Or(task.Holder, task.Owner, "anyone"), excerpt.Headline(task.Subject))
		}
	}
	if listed > maxListed {
		fmt.Fprintf(&text, "\n- and %d more", listed-maxListed)
	}
	return text.String()
}

// epilogue is what the runtime adds to a lead's last answer, whatever the model has made of it.
func (s *Tx) epilogue(withResults bool) (string, error) {
	var text strings.Builder
	board, err := s.tx.Board(s.Name)
	for _, task := range board[:min(len(board), maxListed)] {
		if withResults && task.Status == store.Completed {
			fmt.Fprintf(&text, "\n\n**%s**\n%s", excerpt.Headline(task.Subject), task.Result)
		}
	}
	if s.Cause != "" {
		fmt.Fprintf(&text, "\n\nThe team stopped because %s.", s.Cause)
	}
	if open := listTasks(board, func(t store.BoardTask) bool { return t.Status != store.Completed && t.Status != store.Cancelled }); open != "" {
		text.WriteString("\n\nUnresolved:" + open)
	}
	home := s.desk.Config().Home
	if files, _ := os.ReadDir(workspace.TeamFolder(home, s.Name).Path); len(files) > 0 {
		fmt.Fprintf(&text, "\n\nThe team's files are kept in `%s`.", deliverablesDir(home, s.Team))
	}
	if s.Repo != nil {
		fmt.Fprintf(&text, "\n\nThe code is on the branches `roost/%s/*`; `roost team merge %[1]s` joins them.", s.Name)
	}
	return text.String(), err
}
