package teams

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"roost/agents/teams/worktrees"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// OpenRepo makes a team that is about to be created a coding team.
func (d *Service) OpenRepo(ctx context.Context, team *store.Team, path string) error {
	repo, err := worktrees.Open(ctx, path, string(team.Name), workspace.TeamCodeDir(d.Config().Home, team.Name))
	if err != nil {
		return Refusal(err.Error())
	}
	team.Repo = &store.TeamRepo{Path: repo.Path, Base: repo.Base}
	return nil
}

// Repo returns a coding team's repository and the members who have worked in it.
func Repo(home config.Home, team store.Team) (worktrees.Repo, []string, error) {
	if team.Repo == nil {
		return worktrees.Repo{}, nil, refuse("%s is not a coding team: it was given no repository", team.Name)
	}
	repo := worktrees.Repo{Path: team.Repo.Path, Base: team.Repo.Base, Team: string(team.Name), Dir: workspace.TeamCodeDir(home, team.Name)}
	var members []string
	for _, m := range team.Members[1:] {
		if _, err := os.Stat(repo.Tree(string(m.Name))); err == nil {
			members = append(members, string(m.Name))
		}
	}
	return repo, members, nil
}

// AddFolders gives a member its team's folder and, in a coding team, its worktree to work in.
func (d *Service) AddFolders(c *tools.Caller) {
	c.Folders.Shared = append(c.Folders.Shared, workspace.TeamFolder(c.Config.Home, c.Team.Name))
	repo, members, err := Repo(c.Config.Home, *c.Team)
	if err != nil {
		return
	}
	if !c.Leads() {
		c.Folders.Shared = append(c.Folders.Shared, c.Folders.Workspace)
		c.Folders.Workspace = workspace.Folder{Path: repo.Tree(string(c.Member.Name)), Access: workspace.Writable}
	}
	for _, name := range members {
		if name != string(c.Member.Name) {
			c.Folders.Reference = append(c.Folders.Reference, workspace.Folder{Path: repo.Tree(name)})
		}
	}
	for _, path := range repo.Readable() {
		c.Folders.Reference = append(c.Folders.Reference, workspace.Folder{Path: path})
	}
}

// prepareWorktree makes a member's worktree, and merges in the work that its new task builds on.
func (d *Service) prepareWorktree(ctx context.Context, c *tools.Caller) error {
	if c.Team.Repo == nil || c.Leads() {
		return nil
	}
	repo, worked, err := Repo(c.Config.Home, *c.Team)
	me := string(c.Member.Name)
	var sources []string
	err = errors.Join(err, repo.Add(ctx, me), d.Store.View(func(tx *store.Tx) error {
		team, err := Find(tx, c.Team.Name)
		if err != nil {
			return err
		}
		task, _, err := tx.BoardTask(team.Name, team.Member(c.Member.Name).Task)
		for _, id := range task.BlockedBy {
			earlier, unread := Task(tx, team.Name, id)
			if err = errors.Join(err, unread); earlier.Holder != c.Member.Name && slices.Contains(worked, string(earlier.Holder)) {
				sources = append(sources, string(earlier.Holder))
			}
		}
		return err
	}))
	if len(sources) == 0 || err != nil {
		return err
	}
	conflicts, err := repo.Bring(ctx, me, slices.Compact(slices.Sorted(slices.Values(sources)))...)
	if len(conflicts) > 0 {
		c.Item.Text += "\nThat work has been merged into your folder, with conflicts for you to resolve in: " + strings.Join(conflicts, ", ") + "\n"
	}
	return err
}

// SaveWork commits a member's worktree, so that what is unblocked next can build on it.
func (d *Service) SaveWork(ctx context.Context, team store.Team, member store.MemberName) error {
	if team.Repo == nil {
		return nil
	}
	repo, worked, err := Repo(d.Config().Home, team)
	if !slices.Contains(worked, string(member)) {
		return err
	}
	return repo.Commit(ctx, string(member), fmt.Sprintf("Work by %s in team %s", member, team.Name))
}

// reportOverlaps tells members, once each, where their work has begun to meet another's.
func (d *Service) reportOverlaps(ctx context.Context, c *tools.Caller) error {
	if c.Team.Repo == nil || c.Leads() {
		return nil
	}
	repo, members, _ := Repo(c.Config.Home, *c.Team)
	overlaps, err := repo.Overlaps(ctx, members)
	if err != nil { // the work can go on without the warning
		d.Log.Warn("could not compare a team's worktrees", "team", c.Team.Name, "error", err)
		return ctx.Err()
	}
	describe := func(o worktrees.Overlap) string {
		return fmt.Sprintf("The work of %s and %s overlaps in %s (%s)", o.Members[0], o.Members[1], o.Path, o.Grade)
	}
	if !slices.ContainsFunc(overlaps, func(o worktrees.Overlap) bool { return !slices.Contains(c.Team.Overlaps, describe(o)) }) {
		return nil
	}
	return d.Store.Update(func(tx *store.Tx) error {
		return d.asCaller(tx, c, func(s *Tx, _ *store.Member) (err error) {
			for _, o := range overlaps {
				if text := describe(o); !slices.Contains(s.Overlaps, text) {
					s.Overlaps = append(s.Overlaps, text)
					for _, to := range []store.MemberName{store.MemberName(o.Members[0]), store.MemberName(o.Members[1]), s.Lead} {
						err = errors.Join(err, s.post(store.Notice, "", to, strings.TrimSpace(text+". "+o.Lines)))
					}
				}
			}
			return err
		})
	})
}

func (d *Service) mergeForLead(ctx context.Context, c *tools.Caller) (tools.Result, error) {
	if !c.Leads() || c.Item.From.Role < config.Member {
		return tools.Result{}, errors.New("only the lead can merge, and not for a guest")
	}
	repo, members, err := Repo(c.Config.Home, *c.Team)
	if err != nil {
		return tools.Result{}, err
	}
	report, err := repo.Merge(ctx, members)
	text := fmt.Sprintf("Merged into %s: %s.", report.Branch, strings.Join(report.Merged, ", "))
	for _, conflict := range report.Conflicts {
		text += fmt.Sprintf("\n%s was left out, for conflicts in %s. Give it a task that is blocked by the others' tasks: it will get their work, with the conflicts marked.",
			conflict.Member, strings.Join(conflict.Files, ", "))
	}
	return tools.Result{Text: text}, err
}
