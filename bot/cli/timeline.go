package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"roost/store"
)

// renderTimeline draws a request and all that stems from it, each run under its parent.
func renderTimeline(p *page, root store.Run, tree []store.Run) {
	var (
		ordered []store.Run
		depths  = map[store.Seq]int{}
		visit   func(run store.Run, depth int)
		total   store.Usage
		end     = root.Started
	)
	visit = func(run store.Run, depth int) {
		if run.Ended.IsZero() {
			run.Ended = time.Now()
			run.Outcome = "open"
		}
		if run.Ended.After(end) {
			end = run.Ended
		}
		ordered = append(ordered, run)
		depths[run.ID] = depth
		total.Add(run.Usage)
		for _, child := range tree {
			if cmp.Or(child.Parent, root.ID) == run.ID {
				visit(child, depth+1)
			}
		}
	}
	visit(root, 0)

	const width = 24
	column := func(t time.Time) int {
		return min(max(int(width*t.Sub(root.Started)/max(end.Sub(root.Started), 1)), 0), width-1)
	}
	table("", "RUN AGENT TIMELINE TOOK TOKENS MODEL MODE OUTCOME", func(run store.Run) []any {
		from, to := column(run.Started), column(run.Ended)
		bar := strings.Repeat("·", from) + strings.Repeat("█", max(to-from, 0)+1) + strings.Repeat("·", width-1-max(to, from))
		return []any{
			run.ID, strings.Repeat("└", depths[run.ID]) + cmp.Or(string(run.Member), string(run.Agent)), bar,
			roundDuration(run.Ended.Sub(run.Started)), run.Usage.Tokens(), cmp.Or(run.Model, "-"), runMode(run), run.Outcome,
		}
	})(p, ordered)
	p.line("\nIn all: %s.", total)
	for _, run := range ordered[1:] {
		if run.Input != "" {
			p.line("\n%s\n  in:  %s\n  out: %s", fmt.Sprint(run.ID, " ", cmp.Or(string(run.Member), string(run.Agent))), headline(run.Input), headline(cmp.Or(run.Output, run.Cause)))
		}
	}
}

func runMode(run store.Run) string {
	switch {
	case run.Trigger != store.Task:
		return string(run.Trigger)
	case run.Background:
		return "background"
	default:
		return "foreground"
	}
}
