package teams

import (
	"context"
	"errors"
	"fmt"
	"os"

	"roost/agents/teams/worktrees"
	"roost/agents/workspace"
	"roost/store"
)

// This file is the operations on what a team has on disk.

// Cleanup asks for a team to be deleted. Force also deletes work that was never merged.
type Cleanup struct {
	TeamRef
	Force bool `json:"force,omitempty"`
}

// CleanUpTeam deletes a team that is not at work. The Folder that it returns is where its files were kept.
func (g *Operations) CleanUpTeam(ctx context.Context, c Cleanup) (info TeamInfo, err error) {
	home := g.desk.Config().Home
	team, err := g.findTeam(c.Team)
	if err != nil {
		return info, err
	}
	if !c.Force && AtWork(team) {
		return info, fmt.Errorf("%s is at work: `roost team stop %[1]s` first", team.Name)
	}
	removeCode := func() error {
		if repo, members, err := Repo(home, team); err == nil {
			return repo.Remove(ctx, members, c.Force)
		}
		return nil
	}
	if !c.Force { // it may refuse, and then the team must be as it was
		if err := removeCode(); err != nil {
			return info, err
		}
	}
	if info, err = g.changeTeam(ctx, c.TeamRef, (*Tx).Abort); err == nil && c.Force {
		err = removeCode()
	}
	if err == nil {
		info.Folder, err = KeepDeliverables(home, team)
	}
	if err != nil {
		return info, err
	}
	return info, errors.Join(os.RemoveAll(workspace.TeamDir(home, team.Name)), g.desk.Store.Update(func(tx *store.Tx) error { return Erase(tx, team.Name) }))
}

func (g *Operations) repoOf(ref TeamRef) (worktrees.Repo, []string, error) {
	team, err := g.findTeam(ref.Team)
	if err != nil {
		return worktrees.Repo{}, nil, err
	}
	return Repo(g.desk.Config().Home, team)
}

// TeamFiles lists what each member of a coding team has changed.
func (g *Operations) TeamFiles(ctx context.Context, ref TeamRef) ([]worktrees.Change, error) {
	repo, members, err := g.repoOf(ref)
	if err != nil {
		return nil, err
	}
	changes, err := repo.Files(ctx, members)
	return append([]worktrees.Change{}, changes...), err
}

// TeamConflicts lists where members' work overlaps.
func (g *Operations) TeamConflicts(ctx context.Context, ref TeamRef) ([]worktrees.Overlap, error) {
	repo, members, err := g.repoOf(ref)
	if err != nil {
		return nil, err
	}
	overlaps, err := repo.Overlaps(ctx, members)
	return append([]worktrees.Overlap{}, overlaps...), err
}

// MergeTeam merges the members' work into the team's branch.
func (g *Operations) MergeTeam(ctx context.Context, ref TeamRef) (worktrees.MergeReport, error) {
	repo, members, err := g.repoOf(ref)
	if err != nil {
		return worktrees.MergeReport{}, err
	}
	return repo.Merge(ctx, members)
}
