package cli

import (
	"cmp"
	"fmt"
	"slices"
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
			run.Ended, run.Outcome = time.Now(), "open"
		}
		ordered, depths[run.ID], end = append(ordered, run), depth, slices.MaxFunc([]time.Time{end, run.Ended}, time.Time.Compare)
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
		mode := string(run.Trigger)
		if run.Trigger == store.Task {
			mode = map[bool]string{false: "foreground", true: "background"}[run.Background]
		}
		return []any{
			run.ID, strings.Repeat("└", depths[run.ID]) + cmp.Or(string(run.Member), string(run.Agent)), bar,
			brief(run.Ended.Sub(run.Started)), run.Usage.Tokens(), cmp.Or(run.Model, "-"), mode, run.Outcome,
		}
	})(p, ordered)
	p.line("\nIn all: %s.", total)
	for _, run := range ordered[1:] {
		if run.Input != "" {
			p.line("\n%s\n  in:  %s\n  out: %s", fmt.Sprint(run.ID, " ", cmp.Or(string(run.Member), string(run.Agent))), headline(run.Input), headline(cmp.Or(run.Output, run.Cause)))
		}
	}
}
