package worktrees

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// Status is what became of a file.
type Status string

// A renamed file is one deleted and one added.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
)

// Change is a file that a member has changed since it joined.
type Change struct {
	Member      string `json:"member"`
	Path        string `json:"path"`
	Status      Status `json:"status"`
	Uncommitted bool   `json:"uncommitted"`
}

// Files lists what each member has changed itself, by member and then by path.
func (r Repo) Files(ctx context.Context, members []string) ([]Change, error) {
	return locked(ctx, r, members, func(s session) ([]Change, error) {
		all, err := s.snapshots(members)
		if err != nil {
			return nil, err
		}
		changes := []Change{}
		for _, w := range all {
			start, err := s.start(w.member)
			if err != nil {
				return nil, err
			}
			whole := span{start, w.commit}
			latest := span{w.head, w.commit}
			diffs, err := s.diff([]span{whole, latest})
			if err != nil {
				return nil, err
			}
			// Of a merge, this names only the files that differ from every parent.
			own, err := s.store.run("log", "--first-parent", "--diff-merges=combined", "--no-renames", "--name-only", "-z", "--format=", start+".."+w.commit, "--")
			if err != nil {
				return nil, err
			}
			touched := slices.Sorted(slices.Values(split(own, "\x00")))
			for _, path := range slices.Sorted(maps.Keys(diffs[whole])) {
				if _, ok := slices.BinarySearch(touched, path); ok {
					_, uncommitted := diffs[latest][path]
					changes = append(changes, Change{w.member, path, diffs[whole][path].status, uncommitted})
				}
			}
		}
		return changes, nil
	})
}

// span is the way from one commit to another.
type span struct{ from, to string }

// edit is a change to one file.
type edit struct {
	status Status
	// blobs is "OLD..NEW", as a patch names them.
	blobs string
}

// diffTrees runs one git for all the spans. Its output for each begins with the span's last commit.
func (s session) diffTrees(spans []span, args ...string) (string, error) {
	var input strings.Builder
	for _, span := range spans {
		input.WriteString(span.to + " " + span.from + "\n")
	}
	return s.store.reading(input.String()).run(append([]string{"diff-tree", "--stdin", "--always", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"}, args...)...)
}

// diff gives each span's edits by path.
func (s session) diff(spans []span) (map[span]map[string]edit, error) {
	out, err := s.diffTrees(spans, "--raw", "-z")
	if err != nil {
		return nil, err
	}
	diffs := map[span]map[string]edit{}
	var edits map[string]edit
	for records := split(out, "\x00"); len(records) > 0; records = records[1:] {
		if records[0][0] != ':' {
			edits = map[string]edit{}
			diffs[spans[0]] = edits
			spans = spans[1:]
			continue
		}
		fields := strings.Fields(records[0]) // two modes, two blobs and a letter
		records = records[1:]
		edits[records[0]] = edit{status: statusOf(fields[4]), blobs: fields[2] + ".." + fields[3]}
	}
	return diffs, nil
}

// statusOf reads the letter by which git names a change.
func statusOf(letter string) Status {
	switch letter {
	case "A":
		return Added
	case "D":
		return Deleted
	default:
		return Modified
	}
}
