package teams

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"roost/agents/teams/worktrees"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// This file is what a coding team does beyond any other. It runs git, so none of it runs in a transaction.

// openRepo starts the branch of a coding team that is about to be created.
func openRepo(ctx context.Context, home config.Home, team store.TeamName, path string) (*store.TeamRepo, error) {
	repo, err := worktrees.Open(ctx, path, string(team), workspace.TeamCodeDir(home, team))
	if err != nil {
		return nil, err
	}
	return &store.TeamRepo{Path: repo.Path, Base: repo.Base}, nil
}

// checkCoding refuses a team that has no repository.
func checkCoding(team store.Team) error {
	if team.Repo == nil {
		return invalid.Errorf("%s is not a coding team: it was given no repository", team.Name)
	}
	return nil
}

// repoOf returns a coding team's repository, and the members who have a worktree in it.
func repoOf(home config.Home, team store.Team) (worktrees.Repo, []string) {
	repo := worktrees.Repo{Path: team.Repo.Path, Base: team.Repo.Base, Team: string(team.Name), Dir: workspace.TeamCodeDir(home, team.Name)}
	var members []string
	for _, m := range team.Members[1:] {
		if _, err := os.Stat(repo.Tree(string(m.Name))); err == nil {
			members = append(members, string(m.Name))
		}
	}
	return repo, members
}

// AddFolders implements agents.Coordinator. In a coding team a member works in its worktree, and can read the others'.
func (s *Service) AddFolders(c *tools.Caller) {
	c.Folders.Shared = append(c.Folders.Shared, workspace.TeamFolder(c.Config.Home, c.Team.Name))
	if c.Team.Repo == nil {
		return
	}
	repo, members := repoOf(c.Config.Home, *c.Team)
	if !c.Leads() {
		if c.Folders.Workspace.Path != "" {
			c.Folders.Shared = append(c.Folders.Shared, c.Folders.Workspace)
		}
		c.Folders.InWorkspace = true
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

// prepareWorktree makes a member's worktree, and merges in the work that its task builds on.
func (s *Service) prepareWorktree(ctx context.Context, c *tools.Caller) error {
	if c.Team.Repo == nil || c.Leads() {
		return nil
	}
	repo, members := repoOf(c.Config.Home, *c.Team)
	me := string(c.Member.Name)
	if err := repo.Add(ctx, me); err != nil {
		return err
	}
	holders, err := store.Read(s.Store, func(tx *store.Tx) ([]store.MemberName, error) {
		return holdersOfBlockers(tx, c.Team.Name, c.Member.Name)
	})
	if err != nil {
		return err
	}
	sources := slices.DeleteFunc(members, func(name string) bool {
		return name == me || !slices.Contains(holders, store.MemberName(name))
	})
	if len(sources) == 0 {
		return nil
	}
	slices.Sort(sources)
	conflicts, err := repo.Bring(ctx, me, sources...)
	if err != nil {
		return err
	}
	if len(conflicts) > 0 {
		c.Item.Text += "\nThat work has been merged into your folder, with conflicts for you to resolve in: " + strings.Join(conflicts, ", ") + "\n"
	}
	return nil
}

// holdersOfBlockers lists who did the tasks that a member's task builds on.
func holdersOfBlockers(tx *store.Tx, name store.TeamName, member store.MemberName) ([]store.MemberName, error) {
	team, err := Find(tx, name)
	if err != nil {
		return nil, err
	}
	held := team.Member(member).Task
	if held == 0 {
		return nil, nil
	}
	task, err := findTask(tx, name, held)
	if err != nil {
		return nil, err
	}
	var holders []store.MemberName
	for _, id := range task.BlockedBy {
		blocker, err := findTask(tx, name, id)
		if err != nil {
			return nil, err
		}
		holders = append(holders, blocker.Holder)
	}
	return holders, nil
}

// commitWork commits a member's worktree, if it has one, so that the task that is unblocked next can build on it.
func (s *Service) commitWork(ctx context.Context, team store.Team, member store.MemberName) error {
	if team.Repo == nil {
		return nil
	}
	repo, members := repoOf(s.Config().Home, team)
	if !slices.Contains(members, string(member)) {
		return nil
	}
	return repo.Commit(ctx, string(member), fmt.Sprintf("Work by %s in team %s", member, team.Name))
}

// reportOverlaps tells members, once each, where their work has begun to meet another's.
func (s *Service) reportOverlaps(ctx context.Context, c *tools.Caller) error {
	if c.Team.Repo == nil || c.Leads() {
		return nil
	}
	repo, members := repoOf(c.Config.Home, *c.Team)
	overlaps, err := repo.Overlaps(ctx, members)
	if err != nil { // the work can go on without the warning
		s.Log.Warn("could not compare a team's worktrees", "team", c.Team.Name, "error", err)
		return ctx.Err()
	}
	overlaps = slices.DeleteFunc(overlaps, func(o worktrees.Overlap) bool {
		return slices.Contains(c.Team.Overlaps, describeOverlap(o))
	})
	if len(overlaps) == 0 {
		return nil
	}
	return s.commitAsCaller(c, func(t *Tx, _ *store.Member) error { return t.announceOverlaps(overlaps) })
}

func (t *Tx) announceOverlaps(overlaps []worktrees.Overlap) error {
	for _, o := range overlaps {
		description := describeOverlap(o)
		if slices.Contains(t.Overlaps, description) {
			continue
		}
		t.Overlaps = append(t.Overlaps, description)
		for _, to := range []store.MemberName{store.MemberName(o.Members[0]), store.MemberName(o.Members[1]), t.Lead} {
			if err := t.post(store.Notice, "", to, strings.TrimSpace(description+". "+o.Lines)); err != nil {
				return err
			}
		}
	}
	return nil
}

func describeOverlap(o worktrees.Overlap) string {
	return fmt.Sprintf("The work of %s and %s overlaps in %s (%s)", o.Members[0], o.Members[1], o.Path, o.Grade)
}

// mergeForLead is the tool's action merge.
func mergeForLead(ctx context.Context, c *tools.Caller) (tools.Result, error) {
	if !c.Leads() || c.Item.From.Role < config.Member {
		return tools.Result{}, invalid.Errorf("only the lead can merge, and not for a guest")
	}
	if err := checkCoding(*c.Team); err != nil {
		return tools.Result{}, err
	}
	repo, members := repoOf(c.Config.Home, *c.Team)
	report, err := repo.Merge(ctx, members)
	if err != nil {
		return tools.Result{}, err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Merged into %s: %s.", report.Branch, strings.Join(report.Merged, ", "))
	for _, conflict := range report.Conflicts {
		fmt.Fprintf(&text, "\n%s was left out, for conflicts in %s. Give it a task that is blocked by the others' tasks: it will get their work, with the conflicts marked.",
			conflict.Member, strings.Join(conflict.Files, ", "))
	}
	return tools.Result{Text: text.String()}, nil
}
