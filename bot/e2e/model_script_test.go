package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"roost/agents/model/modeltest"
)

// obey is a model that does as it is told. Each line "call TOOL {arguments}" of the latest
// message becomes a tool call, and it answers with the results. Anything else it echoes.
func obey(r modeltest.Request) modeltest.Reply {
	if r.Last().Role == "tool" {
		var results []string
		for _, message := range slices.Backward(r.Messages) {
			if message.Role != "tool" {
				break
			}
			results = slices.Insert(results, 0, message.Content)
		}
		return modeltest.Reply{Text: "results: " + strings.Join(results, " | ")}
	}
	var reply modeltest.Reply
	for line := range strings.Lines(r.Last().Content) {
		if _, order, found := strings.Cut(strings.TrimSpace(line), "call "); found {
			name, arguments, _ := strings.Cut(order, " ")
			reply.Calls = append(reply.Calls, modeltest.Call{Name: name, Arguments: arguments})
		}
	}
	if len(reply.Calls) == 0 {
		return modeltest.Echo(r)
	}
	return reply
}

// call is an order for obey, from a tool's name and pairs of argument and value.
func call(tool string, pairs ...any) string {
	arguments := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0].(string)] = pair[1]
	}
	encoded, _ := json.Marshal(arguments)
	return "call " + tool + " " + string(encoded) + "\n"
}

// holding has the model obey, but keep back its answers to messages with a marker until release is called.
func (w *world) holding(marker string) (release func()) {
	hold := make(chan struct{})
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		reply := obey(r)
		if strings.Contains(r.Last().Content, marker) {
			reply.Hold = hold
		}
		return reply
	})
	return func() { close(hold) }
}

// asked lists the model's requests whose latest message holds text.
func (w *world) asked(text string) []modeltest.Request { return ending(w.model.Requests(), text) }

// awaitAsked waits for n such requests.
func (w *world) awaitAsked(text string, n int) {
	w.Helper()
	w.model.Await(w, "requests about "+text, func(all []modeltest.Request) bool { return len(ending(all, text)) >= n })
}

func ending(requests []modeltest.Request, text string) []modeltest.Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r modeltest.Request) bool { return !strings.Contains(r.Last().Content, text) })
}

// prompts is everything that the model has been sent.
func (w *world) prompts() string {
	var all strings.Builder
	for _, request := range w.model.Requests() {
		all.WriteString(request.Body + "\n")
	}
	return all.String()
}

func spawn(task string, pairs ...any) string {
	return call("sessions_spawn", append(pairs, "task", task)...)
}

func isChild(r modeltest.Request) bool { return strings.Contains(r.System, "has handed you a task") }

// children holds each child's answer until the test releases it by the first word of its task.
func (w *world) children() (release func(word string)) {
	var holds sync.Map
	hold := func(word string) chan struct{} {
		held, _ := holds.LoadOrStore(word, make(chan struct{}))
		return held.(chan struct{})
	}
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		reply := obey(r)
		if isChild(r) && len(reply.Calls) == 0 && r.Last().Role == "user" {
			reply.Hold = hold(strings.Fields(r.Last().Content)[0])
		}
		return reply
	})
	return func(word string) { close(hold(word)) }
}

// awaitChildren waits for n requests of children.
func (w *world) awaitChildren(n int) (children []modeltest.Request) {
	w.Helper()
	w.model.Await(w, fmt.Sprint(n, " children"), func(all []modeltest.Request) bool {
		children = slices.DeleteFunc(slices.Clone(all), func(r modeltest.Request) bool { return !isChild(r) })
		return len(children) >= n
	})
	return children
}

func addJob(pairs ...any) string { return call("cron", append([]any{"action", "add"}, pairs...)...) }
