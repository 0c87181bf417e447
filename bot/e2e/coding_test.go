package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/agents/teams"
	"roost/agents/teams/worktrees"
)

const todoTemplate = `
roles:
  model: {prompt: You write the model.}
  cli: {prompt: You write the commands.%s}
  web: {prompt: You write the page.}
tasks:
  - {id: web, owner: web, subject: the page, blockedBy: [model]}
  - {id: cli, owner: cli, subject: the commands, blockedBy: [model]}
  - {id: model, owner: model, subject: the model}
`

// todoApp has three members build a to-do app in a repository whose checkout has work of its own.
// cli and web both change the README's one line.
func todoApp(t *testing.T, w *world, cliRole string) {
	repo := t.TempDir()
	git := func(args ...string) string {
		t.Helper()
		out, err := exec.Command("git", append([]string{"-C", repo, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	w.check(os.WriteFile(filepath.Join(repo, "README"), []byte("To do\n"), 0o600))
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "Start")
	w.check(os.WriteFile(filepath.Join(repo, "README"), []byte("my own edit\n"), 0o600))
	checkout := git("status", "--porcelain", "--branch") + git("diff") + git("rev-parse", "HEAD")

	builds := func(file, title string) func(string) modeltest.Reply {
		return func(cue string) modeltest.Reply {
			switch {
			case strings.Contains(cue, "conflicts for you to resolve in: README"):
				return orders(call("write", "path", "README", "content", "To do, both ways\n"))
			case !strings.Contains(cue, "You now hold"):
				return says("built")
			case title == "":
				return orders(call("write", "path", file, "content", "MODEL-CODE"))
			}
			return orders(call("read", "path", "model.go"), call("write", "path", file, "content", "x"), call("write", "path", "README", "content", title+"\n"))
		}
	}
	var asked bool
	w.cast(map[string]func(string) modeltest.Reply{
		"model": builds("model.go", ""), "cli": builds("cli.go", "To do, typed"), "web": builds("web.go", "To do, clicked"),
		"lead": func(cue string) modeltest.Reply {
			switch {
			case strings.Contains(cue, "Nobody is working"):
				if !asked {
					overlaps := roostJSON[[]worktrees.Overlap](w, "team", "conflicts", "todo")
					if asked = true; overlaps[0].Grade != worktrees.High || overlaps[0].Path != "README" {
						t.Errorf("overlaps: %+v", overlaps)
					}
					w.refuses("team cleanup todo", "at work")
				}
				return orders(act("merge"))
			case strings.Contains(cue, "was left out"):
				return orders(act("task", "text", "resolve", "to", "web", "blockedBy", []int{3}))
			}
			return says("lead: " + strings.Split(cue, "\n")[0])
		},
	})
	w.write("templates/todo.yaml", strings.Replace(todoTemplate, "%s", cliRole, 1))
	team := roostJSON[teams.TeamInfo](w, "team", "launch", "todo", "--name", "todo", "--goal", "a to-do app", "--repo", repo, "--wait")

	w.contains(team.Result, "Merged into roost/todo/main")
	w.contains(w.prompts(), "MODEL-CODE", "overlaps in README (high)")
	w.contains(w.roost("team", "files", "todo"), "cli.go", "web.go")
	w.contains(git("ls-tree", "--name-only", "roost/todo/main"), "model.go", "cli.go", "web.go")
	w.contains(git("show", "roost/todo/main:README"), "both ways")
	if now := git("status", "--porcelain", "--branch") + git("diff") + git("rev-parse", "HEAD"); now != checkout {
		t.Errorf("the checkout went from\n%s\nto\n%s", checkout, now)
	}

	trees, _ := filepath.Glob(w.home + "/teams/todo/code/*/web")
	w.check(os.WriteFile(trees[0]+"/unmerged.go", nil, 0o600))
	w.refuses("team cleanup todo", "web")
	w.roost("team", "merge", "todo")
	w.roost("team", "cleanup", "todo")
	w.contains(git("ls-tree", "--name-only", "roost/todo/main"), "unmerged.go")
	if _, err := os.Stat(w.home + "/teams/todo"); err == nil {
		t.Error("the team's folder is still there")
	}
}

func TestThreeMembersBuildAnAppInWorktrees(t *testing.T) { todoApp(t, newWorld(t), "") }

func TestAnOutsideCommandKilledHalfwayIsStartedAgain(t *testing.T) {
	needSandbox(t)
	w := newWorld(t)
	// The home is closed to the command, so its script and its notes are beside it.
	notes := filepath.Dir(w.write("../notes/empty", ""))
	script := w.write("../notes/coder.sh", `
set -e
echo "$ROOST_TEAM_TOKEN" > "$NOTES/token"
env > "$NOTES/env"; printf %s "$1" > "$NOTES/prompt"
cp model.go cli.go
git status --short
if cat "$NOTES/../home/roost.yaml" || ls "$NOTES/../home/state"; then exit 1; fi
if mkdir "$NOTES/first"; then kill -9 $$; fi
echo "To do, typed" > README
for command in "status" "task list other" "inbox peek $ROOST_TEAM web" "task update $ROOST_TEAM 1 --status failed"; do
  roost $command 2>> "$NOTES/refusals" && exit 1
done
roost inbox send "$ROOST_TEAM" lead "HELLO-FROM-OUTSIDE"
roost task update "$ROOST_TEAM" "$ROOST_TASK" --status completed --result "built with $2"
`)
	w.configure(`profiles: {coder: {command: [sh, "` + script + `", "{prompt}", "{model}"], model: "it's-big", env: {NOTES: "` + notes + `"}}, echo: {command: [echo, "{prompt}"]}}`)
	w.contains(w.roost("models", "test", "echo"), "runs")
	todoApp(t, w, ", profile: coder")

	w.contains(w.prompts(), "message from cli", "HELLO-FROM-OUTSIDE", "built with it's-big", "Task 3 was released", "status 137")
	w.contains(w.read("../notes/prompt"), "You are the member cli", "You now hold task 3: the commands", "roost task update todo")
	w.contains(w.read("../notes/refusals"), "good only for roost task", "good only for the team todo", "only their own mail", "is completed")
	w.lacks(w.read("../notes/env"), modelKey, "ROOST_HOME")

	w.start().roost("team", "create", "todo")
	address, _ := w.api()
	w.env = append(w.env, "ROOST_URL="+address, "ROOST_TEAM_TOKEN="+strings.TrimSpace(w.read("../notes/token")))
	w.refuses("task list todo", "its command has ended")
}
