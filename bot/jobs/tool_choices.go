package jobs

import (
	"encoding/json"
	"strings"
)

// choice is a call that keeps one meaning of a call that has several.
type choice struct {
	meaning string
	args    cronArgs
}

// choices words the calls that a model can make in place of one whose arguments disagree, or is "" if there are none.
// A small model cannot apply a rule such as "give only one", but it can copy a call.
func (args cronArgs) choices() string {
	timings := args.timings()
	works := args.works()
	if len(timings) <= 1 && len(works) <= 1 && args.Watch+args.Check == "" {
		return ""
	}
	var lines []string
	for _, timing := range timings {
		for _, work := range works {
			call := cronArgs{
				Action: args.verb(), To: args.To, Text: work.args.Text, Prompt: work.args.Prompt,
				At: timing.args.At, Every: timing.args.Every, Schedule: timing.args.Schedule,
			}
			if call.Action == "edit" {
				call.ID = args.ID
			}
			if _, err := call.read(); err != nil {
				continue
			}
			encoded, _ := json.Marshal(call) // it has only strings
			lines = append(lines, work.meaning+" "+timing.meaning+": "+string(encoded))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return ".\nNothing was saved. Call cron again with the one that the person meant, and add nothing that they did not ask for.\n" + strings.Join(lines, "\n")
}

// timings lists each way in which the arguments say when.
func (args cronArgs) timings() []choice {
	var timings []choice
	if args.At != "" && (args.Every == "" || args.Schedule != "") { // at with every alone is one way
		timings = append(timings, choice{"once", cronArgs{At: args.At}})
	}
	if args.Every != "" {
		repeating := cronArgs{Every: args.Every}
		if recurs(args.At) || args.Schedule == "" {
			repeating.At = args.At
		}
		timings = append(timings, choice{"repeatedly", repeating})
	}
	if args.Schedule != "" {
		timings = append(timings, choice{"on a repeating schedule", cronArgs{Schedule: args.Schedule}})
	}
	return timings
}

// works lists each thing that the arguments ask for.
func (args cronArgs) works() []choice {
	var works []choice
	if args.Text != "" {
		works = append(works, choice{"To send the text", cronArgs{Text: args.Text}})
	}
	if args.Prompt != "" {
		works = append(works, choice{"To do the task", cronArgs{Prompt: args.Prompt}})
	}
	if len(works) == 0 && args.verb() == "edit" {
		works = append(works, choice{meaning: "To run the job"})
	}
	return works
}
