package worktrees

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// hunk replaces the lines from first up to, but not including, end. An insertion has first == end.
type hunk struct {
	first, end int
	text       string
}

// hunks gives the changed lines of the files modified over some spans, by an edit's blobs.
func (s session) hunks(spans []span, files []string) (map[string][]hunk, error) {
	all := map[string][]hunk{}
	for batch := range slices.Chunk(files, 200) { // within any system's limit on arguments
		// Git merges by the histogram algorithm, so these are the hunks that would conflict.
		patch, err := s.diffTrees(spans, append([]string{"--patch", "--unified=0", "--full-index", "--histogram", "--diff-filter=M", "--"}, batch...)...)
		if err != nil {
			return nil, err
		}
		var blobs string
		for line := range strings.Lines(patch + "\n") {
			hunks := all[blobs]
			switch {
			case strings.HasPrefix(line, "diff "):
				blobs = ""
			case strings.HasPrefix(line, "index "):
				blobs = strings.Fields(line)[1]
				delete(all, blobs)
			case strings.HasPrefix(line, "@@ -"):
				all[blobs] = append(hunks, parseHunk(line))
			case line[0] == '+' && len(hunks) > 0:
				hunks[len(hunks)-1].text += line
			}
		}
	}
	return all, nil
}

// parseHunk reads "@@ -FIRST[,COUNT] ...".
func parseHunk(header string) hunk {
	first, count := 0, 1
	_, _ = fmt.Sscanf(header, "@@ -%d,%d", &first, &count) // a count of one is left out
	if count == 0 {
		first++ // an insertion is named by the line before it
	}
	return hunk{first: first, end: first + count}
}

func without(hunks, others []hunk) []hunk {
	return slices.DeleteFunc(slices.Clone(hunks), func(h hunk) bool { return slices.Contains(others, h) })
}

// clashes names the lines where two sorted lists of hunks meet.
func clashes(a, b []hunk) string {
	var places []string
	for len(a) > 0 && len(b) > 0 {
		first := max(a[0].first, b[0].first)
		end := min(a[0].end, b[0].end)
		if first <= end {
			place := strconv.Itoa(first)
			if end-1 > first {
				place += "-" + strconv.Itoa(end-1)
			}
			places = append(places, place)
		}
		if a[0].end < b[0].end {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return strings.Join(slices.Compact(places), ", ")
}
