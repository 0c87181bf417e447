package delegation

import (
	"fmt"
	"strings"

	"roost/internal/excerpt"
	"roost/store"
)

const (
	haveHeading    = "\n\nWhat I have so far:"
	missingHeading = "\n\nStill missing:"
)

// partialResults says what a turn that was cut short got from its children, and what it did not.
// It calls no model: the budget may be what ran out.
func partialResults(tx *store.Tx, parent store.Run) (string, error) {
	runs, err := tx.Tree(parent.Request())
	if err != nil {
		return "", err
	}
	var have, missing strings.Builder
	for _, run := range runs {
		if !reportsTo(run, parent) {
			continue
		}
		title := excerpt.Headline(run.Input)
		switch run.Outcome {
		case store.Answered:
			fmt.Fprintf(&have, "\n\n**%s** (%s)\n%s", title, run.Agent, run.Output)
		case "":
			fmt.Fprintf(&missing, "\n- %s (%s): not finished", title, run.Agent)
		default:
			fmt.Fprintf(&missing, "\n- %s (%s): %s", title, run.Agent, run.Outcome)
			have.WriteString(partialResultsIn(run))
		}
	}
	if have.Len()+missing.Len() == 0 {
		return "", nil
	}
	text := missingHeading + missing.String() + "\n- the combined answer"
	if have.Len() > 0 {
		text = haveHeading + have.String() + text
	}
	return text, nil
}

// reportsTo tells whether a run is a task whose result is for parent. Background results come in turns of their own.
func reportsTo(run, parent store.Run) bool {
	return run.Trigger == store.Task && (run.Parent == parent.ID || run.Background && parent.Trigger == store.Report)
}

// partialResultsIn takes the finished results out of a child's output, where partialResults put them when the child was cut short.
func partialResultsIn(child store.Run) string {
	_, results, _ := strings.Cut(child.Output, haveHeading)
	results, _, _ = strings.Cut(results, missingHeading)
	return results
}
