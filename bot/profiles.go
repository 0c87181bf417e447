package bot

import (
	"context"
	"os"
	"time"

	"roost/agents/teams"
	"roost/config"
)

// tryProfile runs an outside command on a trivial prompt, in an empty folder.
func (g *Gateway) tryProfile(ctx context.Context, id config.ProfileID) ModelReport {
	report, began := ModelReport{Model: config.ModelRef(id)}, time.Now()
	dir, err := os.MkdirTemp("", "roost-profile")
	if err == nil {
		defer os.RemoveAll(dir)
		_, err = teams.Run(ctx, g.Config(), id, dir, "Answer with the one word OK, and do nothing else.", 2*time.Minute)
	}
	if report.Answers, report.Took = err == nil, time.Since(began); err != nil {
		report.Problem = err.Error()
	}
	return report
}
