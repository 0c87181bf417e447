package teams

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"roost/internal/excerpt"
	"roost/store"
)

// This file puts a team into words, for models and for chats.

// maxListed is how many tasks a model or a chat is shown.
const maxListed = 40

// Overview is a team's roster and board, in Markdown.
func Overview(tx *store.Tx, team store.Team) (string, error) {
	board, err := tx.Board(team.Name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString("Members:\n")
	for _, m := range present(&team) {
		if m.Name == team.Lead {
			fmt.Fprintf(&text, "- %s: the lead\n", m.Name)
		} else {
			fmt.Fprintf(&text, "- %s: %s\n", m.Name, activity(&team, m))
		}
	}
	if len(board) == 0 {
		return text.String(), nil
	}
	if len(board) > maxListed {
		board = withoutStatus(board, store.Completed)
	}
	text.WriteString("\nTasks:" + listTasks(board) + "\n")
	return text.String(), nil
}

// withoutStatus filters tasks in place.
func withoutStatus(tasks []store.BoardTask, statuses ...store.TaskStatus) []store.BoardTask {
	return slices.DeleteFunc(tasks, func(task store.BoardTask) bool { return slices.Contains(statuses, task.Status) })
}

func listTasks(tasks []store.BoardTask) string {
	var text strings.Builder
	for _, task := range tasks[:min(len(tasks), maxListed)] {
		fmt.Fprintf(&text, "\n- Task %d, %s (%s): %s", task.ID, task.Status, cmp.Or(task.Holder, task.Owner, "anyone"), excerpt.Headline(task.Subject))
	}
	if len(tasks) > maxListed {
		fmt.Fprintf(&text, "\n- and %d more", len(tasks)-maxListed)
	}
	return text.String()
}

// mailText indents each letter under its sender, so that no text can pass for another letter.
func mailText(mail []store.Mail) string {
	var text strings.Builder
	for _, letter := range mail {
		sender := cmp.Or(letter.From, "the team's runtime")
		fmt.Fprintf(&text, "[%s from %s]\n  %s\n", letter.Kind, sender, strings.ReplaceAll(letter.Text, "\n", "\n  "))
	}
	return text.String()
}

// assignment tells a member of the task that it has just taken up, with the results that the task builds on.
func (t *Tx) assignment(m *store.Member, task store.BoardTask) (string, error) {
	var text strings.Builder
	fmt.Fprintf(&text, "Your teammates: %s.\n", join(t.teammates(m.Name), " "))
	fmt.Fprintf(&text, "You now hold task %d: %s\n", task.ID, task.Subject)
	for _, id := range task.BlockedBy {
		earlier, err := findTask(t.tx, t.Name, id)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "\nIt builds on task %d (%s), by %s:\n%s\n", id, excerpt.Headline(earlier.Subject), earlier.Holder, earlier.Result)
	}
	if m.Gate == store.PlanRequired {
		text.WriteString("\nFirst submit a plan, with the action plan. You get your writing tools once it is approved.\n")
	}
	return text.String(), nil
}

// reminder is for a member that holds a task, has no mail, and waits for none, as when
// the operator has taken the reply that it waited for. For any other member it is empty.
func (t *Tx) reminder(m *store.Member) (string, error) {
	if m.Task == 0 || len(m.Asked) > 0 {
		return "", nil
	}
	task, err := findTask(t.tx, t.Name, m.Task)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("No reply is on its way. You still hold task %d: %s\n", task.ID, task.Subject), nil
}

// epilogue is what the runtime adds to a lead's last answer, whatever the model has made of that answer.
func (t *Tx) epilogue(withResults bool) (string, error) {
	board, err := t.tx.Board(t.Name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, task := range board[:min(len(board), maxListed)] {
		if withResults && task.Status == store.Completed {
			fmt.Fprintf(&text, "\n\n**%s**\n%s", excerpt.Headline(task.Subject), task.Result)
		}
	}
	if t.Cause != "" {
		fmt.Fprintf(&text, "\n\nThe team stopped because %s.", t.Cause)
	}
	if unresolved := withoutStatus(board, store.Completed, store.Cancelled); len(unresolved) > 0 {
		text.WriteString("\n\nUnresolved:" + listTasks(unresolved))
	}
	if t.HasFiles {
		fmt.Fprintf(&text, "\n\nThe team's files are kept in `%s`.", deliverablesDir(t.config.Home, t.Team))
	}
	if t.Repo != nil {
		fmt.Fprintf(&text, "\n\nThe code is on the branches `roost/%s/*`; `roost team merge %[1]s` joins them.", t.Name)
	}
	return text.String(), nil
}

// clip makes a member's answer fit the board or a letter, and says so if it had to be cut.
func clip(answer string) string {
	return clipWithNote(answer, maxText, "This was too long, and the rest is left out. Its author can put the whole in a file in the team's folder.")
}

// clipWithNote returns a text of at most size bytes. One that was cut ends with the note.
func clipWithNote(text string, size int, note string) string {
	if len(text) <= size {
		return text
	}
	ending := "…\n[" + note + "]"
	return excerpt.Clip(text, size-len(ending)) + ending
}

func join[T store.TaskID | store.MemberName](values []T, separator string) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = fmt.Sprint(value)
	}
	return strings.Join(words, separator)
}
