package worktrees

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/internal/invalid"
)

// MergeReport says whose work is in the team's branch. A member that did none is in neither list.
type MergeReport struct {
	Branch    string     `json:"branch"`
	Merged    []string   `json:"merged"`
	Conflicts []Conflict `json:"conflicts"`
}

// Conflict is why a member was left out of a merge.
type Conflict struct {
	Member string   `json:"member"`
	Files  []string `json:"files"`
}

// Merge commits the members' work and merges each into the team's branch, in order. It leaves out
// a member whose work conflicts, or still has the marks of a conflict from Bring. The branch moves once, at the end.
func (r Repo) Merge(ctx context.Context, members []string) (MergeReport, error) {
	return locked(ctx, r, members, func(s session) (MergeReport, error) {
		before, err := s.prepare()
		if err != nil {
			return MergeReport{}, err
		}
		report := MergeReport{Branch: r.Branch(), Merged: []string{}, Conflicts: []Conflict{}}
		tip := before
		for _, member := range s.present(members) {
			if tip, err = s.mergeMember(tip, member, &report); err != nil {
				return MergeReport{}, err
			}
		}
		if tip == before {
			return report, nil
		}
		_, checkout, err := s.published(s.teamRef())
		if err != nil {
			return MergeReport{}, err
		}
		if checkout != "" {
			return MergeReport{}, invalid.Errorf("%s is checked out in %s: switch to another branch there, then merge again", r.Branch(), checkout)
		}
		if err := s.publish(tip, s.teamRef()); err != nil {
			return MergeReport{}, err
		}
		return report, s.store.do("update-ref", s.teamRef(), tip)
	})
}

// mergeMember returns the team's tip with a member's work in it, or as it was.
func (s session) mergeMember(tip, member string, report *MergeReport) (string, error) {
	w, err := s.snapshot(member, "Work of "+member)
	if err != nil {
		return "", err
	}
	work, err := s.commit(w)
	if err != nil {
		return "", err
	}
	if start, err := s.start(member); err != nil || work == start {
		return tip, err
	}
	merged, conflicts, err := s.join(side{s.Team, tip}, side{member, work})
	if err != nil {
		return "", err
	}
	if len(conflicts) == 0 && merged != tip {
		conflicts, err = s.marked(merged)
		if err != nil {
			return "", err
		}
	}
	if len(conflicts) > 0 {
		report.Conflicts = append(report.Conflicts, Conflict{member, conflicts})
		return tip, nil
	}
	report.Merged = append(report.Merged, member)
	return merged, nil
}

// side is one parent of a merge, with the name that marks its half of a conflict.
type side struct{ name, commit string }

// join makes a merge commit without touching any folder or branch. Conflicts are marked in its files.
func (s session) join(ours, theirs side) (commit string, conflicts []string, err error) {
	if merged, err := s.store.holds(ours.commit, theirs.commit); err != nil || merged {
		return ours.commit, nil, err
	}
	// Git labels a conflict with the names that it was given, so the sides need some.
	left, right := "ours/"+ours.name, "theirs/"+theirs.name
	if err := s.store.reading(fmt.Sprintf("update refs/%s %s\nupdate refs/%s %s\n", left, ours.commit, right, theirs.commit)).do("update-ref", "--stdin"); err != nil {
		return "", nil, err
	}
	out, clean, err := s.store.ask("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", left, right)
	if err != nil {
		return "", nil, err
	}
	tree, files, _ := strings.Cut(out, "\x00")
	conflicts = split(files, "\x00")
	if !clean && len(conflicts) == 0 {
		conflicts = []string{"."} // as when a folder was renamed two ways
	}
	commit, err = s.store.commitTree("Roost", "Merge the work of "+theirs.name, tree, ours.commit, theirs.commit)
	return commit, conflicts, err
}

// marked lists the files in which a conflict that join marked is still there.
func (s session) marked(commit string) ([]string, error) {
	out, err := s.store.run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "-G^(<{7} ours|>{7} theirs)/", s.Base, commit)
	return split(out, "\x00"), err
}

// Bring commits a member's work, then merges other members' branches into its folder. For one that has
// left, it takes the team's branch. Conflicts stay marked in the files, and the next Commit concludes the merge.
// The member must not be running a command meanwhile.
func (r Repo) Bring(ctx context.Context, member string, from ...string) (conflicts []string, err error) {
	return locked(ctx, r, append([]string{member}, from...), func(s session) ([]string, error) {
		w, err := s.snapshot(member, "Work of "+member)
		if err != nil {
			return nil, err
		}
		plan := bringPlan{files: w.commit, head: w.head, merging: w.merging}
		if len(w.merging) == 0 {
			if plan.head, err = s.commit(w); err != nil {
				return nil, err
			}
			plan.files = plan.head
		}
		before := plan.files
		var conflicts []string
		for _, other := range from {
			theirs, err := s.tipOf(other)
			if err != nil {
				return nil, err
			}
			merged, more, err := s.join(side{member, plan.files}, side{other, theirs})
			if err != nil {
				return nil, err
			}
			if merged == plan.files {
				continue
			}
			plan.files = merged
			conflicts = append(conflicts, more...)
			if len(more) > 0 || len(plan.merging) > 0 {
				plan.merging = append(plan.merging, theirs)
			} else {
				plan.head = merged
			}
		}
		if plan.files != before {
			if err := s.bring(w, plan); err != nil {
				return nil, err
			}
		}
		marked, err := s.marked(plan.files)
		return slices.Compact(slices.Sorted(slices.Values(append(conflicts, marked...)))), err
	})
}

func (s session) tipOf(member string) (string, error) {
	if !s.has(member) {
		return s.prepare()
	}
	return s.of(member).resolve("HEAD")
}

// bringPlan is the state that Bring leaves a member in.
type bringPlan struct {
	// files is a commit with what the folder is to hold.
	files, head string
	merging     []string
}

// bringingFile, in a member's git dir, holds a bringPlan until it has been carried out.
const bringingFile = "ROOST_BRINGING"

func (s session) bring(w snapshot, plan bringPlan) error {
	// The index must know all that is in the folder, so that git removes what the merge removes.
	if len(w.merging) > 0 {
		if err := s.moveHead(w.member, w.index, w.head, w.head, w.merging); err != nil {
			return err
		}
	}
	if err := write(s.gitDir(w.member), bringingFile, strings.Join(append([]string{plan.files, plan.head}, plan.merging...), "\n")); err != nil {
		return err
	}
	return s.finishBringing(w.member)
}

// finishBringing carries out the plan on record, if any.
func (s session) finishBringing(member string) error {
	plan, err := words(s.gitDir(member), bringingFile)
	if err != nil || len(plan) == 0 {
		return err
	}
	s.store.ctx = context.WithoutCancel(s.store.ctx) // a folder is never left half written by choice
	index := filepath.Join(s.scratchDir(), "index")
	err = s.in(member).do("read-tree", "--reset", "-u", "--index-output="+index, plan[0])
	if err == nil {
		err = s.moveHead(member, index, "HEAD", plan[1], plan[2:])
	}
	// A plan that failed is dropped too, since a later try would overwrite newer work.
	return errors.Join(err, os.Remove(filepath.Join(s.gitDir(member), bringingFile)))
}
