package teams

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"roost/agents"
	"roost/agents/tools"
	"roost/agents/workspace/sandbox"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

// The variables that tell an outside command who it is, and send its roost commands to the gateway.
const (
	URLVariable   = "ROOST_URL"
	TokenVariable = "ROOST_TEAM_TOKEN"
)

// maxPrompt stays under the kernel's limit on one argument.
const maxPrompt = 100 << 10

const programGuide = `
Use these commands to work with the team:
  roost task update %[1]s ID --status completed --result "what you did"   (do this before you exit, or the task is released)
  roost task list %[1]s
  roost inbox send %[1]s MEMBER "text"
  roost inbox receive %[1]s
`

// runProgram runs a member that is an outside command, until it exits.
func (d *Service) runProgram(ctx context.Context, c *tools.Caller) (agents.Prepared, error) {
	token := fmt.Sprintf("%s.%s.%s", c.Team.Name, c.Member.Name, rand.Text())
	var task store.TaskID
	err := d.Store.Update(func(tx *store.Tx) error {
		if !tx.Pending(c.Item) {
			return store.ErrTurnOver
		}
		return d.asCaller(tx, c, func(_ *Tx, m *store.Member) error { m.Pass, task = digest(token), m.Task; return nil })
	})
	if err != nil {
		return agents.Prepared{}, err
	}
	prompt := excerpt.Clip(d.Prompt(c)+fmt.Sprintf(programGuide, c.Team.Name)+"\n"+c.Item.Text, maxPrompt)
	output, err := Run(ctx, c.Config, c.Member.Profile, c.Folders.Workspace.Path, prompt, time.Until(c.Item.Deadline),
		URLVariable+"="+d.URL(), TokenVariable+"="+token,
		"ROOST_TEAM="+string(c.Team.Name), "ROOST_MEMBER="+string(c.Member.Name), fmt.Sprint("ROOST_TASK=", task))
	if ctx.Err() != nil {
		return agents.Prepared{}, ctx.Err()
	}
	if err = errors.Join(err, d.SaveWork(ctx, *c.Team, c.Member.Name), d.reportOverlaps(ctx, c)); err != nil {
		return agents.Prepared{Outcome: store.Failed, Text: output, Cause: err.Error()}, nil //nolint:nilerr // it is the member that failed
	}
	return agents.Prepared{Outcome: store.Answered, Text: output}, nil
}

// Run starts a profile's command with a prompt. It is the operator's own program, so it has no
// sandbox; but it gets none of the gateway's secrets, and all that it starts ends with it.
func Run(ctx context.Context, c *config.Config, profile config.ProfileID, dir, prompt string, limit time.Duration, env ...string) (string, error) {
	program, err := c.FindProfile(profile)
	self, unfound := os.Executable()
	if err = errors.Join(err, unfound, os.MkdirAll(dir, 0o700)); err != nil {
		return "", err
	}
	settings := strings.NewReplacer("{model}", program.Model, "{endpoint}", program.Endpoint)
	// The prompt reaches the command through a variable, so no shell ever reads it as code.
	script := "exec"
	for _, word := range program.Command {
		script += " '" + strings.ReplaceAll(strings.ReplaceAll(settings.Replace(word), "'", `'\''`), "{prompt}", `'"$ROOST_PROMPT"'`) + "'"
	}
	env = append(env, "ROOST_PROMPT="+strings.ReplaceAll(prompt, "\x00", ""), "HOME="+os.Getenv("HOME"),
		"PATH="+filepath.Dir(self)+string(os.PathListSeparator)+os.Getenv("PATH"))
	for name, value := range program.Env {
		env = append(env, name+"="+settings.Replace(value.Reveal()))
	}
	output, err := sandbox.Run(ctx, sandbox.Command{
		Script: script, Dir: dir, Env: env, TempRoot: filepath.Join(c.Home.StateDir(), "tmp"), Timeout: limit, Unconfined: true,
	})
	text := strings.TrimSpace(output.Text)
	for _, secret := range program.Env {
		if value := secret.Reveal(); len(value) >= 12 {
			text = strings.ReplaceAll(text, value, secret.String())
		}
	}
	switch {
	case err != nil:
		return text, err
	case output.TimedOut:
		return text, errors.New("it ran out of time")
	case output.Status != 0:
		return text, fmt.Errorf("it exited with status %d", output.Status)
	}
	return text, nil
}

func digest(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// SeatOf finds whose token it is. A token is good for one member of one team, while its command runs.
func SeatOf(tx *store.Tx, token string) (store.Seat, bool, error) {
	name, rest, _ := strings.Cut(token, ".")
	member, _, _ := strings.Cut(rest, ".")
	seat := store.Seat{Team: store.TeamName(name), Member: store.MemberName(member)}
	team, _, err := tx.Team(seat.Team)
	m := team.Member(seat.Member)
	return seat, m != nil && subtle.ConstantTimeCompare(m.Pass, digest(token)) == 1, err
}
