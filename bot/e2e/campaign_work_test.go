package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"roost/agents/model/modeltest"
	"roost/channels"
)

// errandKind is what a message of the campaign asks for.
type errandKind string

const (
	plainChat  errandKind = "chat"
	slowStream errandKind = "slow"
	fileChange errandKind = "edit"
	sideNote   errandKind = "note"
	delegated  errandKind = "spawn"
	teamwork   errandKind = "team"
	laterJob   errandKind = "job"
	// The model itself asks for these, under the number of the errand that they serve.
	childsPart errandKind = "child"
	jobsPart   errandKind = "due"
)

const (
	// teamLeader asks only for teams.
	teamLeader channels.UserID = "700000004"
	// A side effect adds its errand's number to effectsFile, ahead of effectsEnd.
	effectsFile = "effects.txt"
	effectsEnd  = "END"
	// tornText is all that a truncated stream says.
	tornText = "TORN"
)

var (
	campaignPlatforms = []channels.Platform{channels.Telegram, channels.Slack, channels.Discord, channels.Matrix}
	campaignMix       = []errandKind{
		plainChat, plainChat, plainChat, plainChat, plainChat, plainChat,
		fileChange, fileChange, fileChange, sideNote, sideNote, delegated, delegated, laterJob, laterJob,
	}
	madePattern = regexp.MustCompile(`(?:made|note|effect)-(\d+)\.|ask-(\d+)-(?:child|due)`)
	askPattern  = regexp.MustCompile(`ask-(\d+)-([a-z]+)`)
)

type speaker struct {
	platform channels.Platform
	user     channels.UserID
	group    channels.ChatID
}

// place is a chat or a thread.
type place struct {
	platform channels.Platform
	chat     channels.ChatID
	thread   channels.ThreadID
}

// errand is one message. All that comes of it bears its number.
type errand struct {
	number int
	kind   errandKind
	from   speaker
	place  place
}

func (e errand) String() string { return askFor(e.number, e.kind) }

func askFor(number int, kind errandKind) string { return fmt.Sprintf("ask-%d-%s", number, kind) }

func campaignSpeakers() (speakers []speaker) {
	for i, room := range []channels.ChatID{family, "800001", "900001", "600001"} {
		p := campaignPlatforms[i]
		speakers = append(speakers, speaker{p, ana, ""}, speaker{p, ben, ""}, speaker{p, kid, ""}, speaker{p, teamLeader, ""}, speaker{p, ben, room})
	}
	return speakers
}

func campaignConfig() []string {
	var people []string
	for _, id := range []channels.UserID{ana, ben, kid, teamLeader} {
		people = append(people, fmt.Sprintf(`p%[1]s: {ids: ["telegram:%[1]s", "slack:%[1]s", "discord:%[1]s"]}`, id))
	}
	return []string{
		"people: {" + strings.Join(people, ", ") + "}",
		`models: {providers: {local: {baseUrl: "${MODEL}", timeout: 2500ms}}}`,
		`agents: {defaults: {model: local/echo, budget: {tokensPerDay: 100000000000}}, entries: {main: {team: {enabled: true}}}}`,
		`cron: {retryAfter: 1s}`,
		`channels:
  telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, deafAfter: 1s, groups: {"-1001000000001": {}}}
  slack: {botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}", apiRoot: "${SLACK_ROOT}", paceSends: false, deafAfter: 1s, channels: {"800001": {}}}
  discord: {token: "${DISCORD}", apiRoot: "${DISCORD_ROOT}", paceSends: false, deafAfter: 1s, guilds: {"${GUILD}": {channels: {"900001": {}}}}}`,
	}
}

// unsteadyModel runs errands, and fails about one request in twelve.
type unsteadyModel struct {
	mu     sync.Mutex
	random *rand.Rand
	faults map[string]int
}

func newUnsteadyModel(seed uint64) *unsteadyModel {
	return &unsteadyModel{random: rand.New(rand.NewPCG(seed, 1)), faults: map[string]int{}}
}

func (m *unsteadyModel) tally() map[string]int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.faults)
}

func (m *unsteadyModel) answer(r modeltest.Request) modeltest.Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch roll := m.random.IntN(100); {
	case roll < 2:
		m.faults["429"]++
		return modeltest.Reply{Status: http.StatusTooManyRequests}
	case roll < 4:
		m.faults["503"]++
		return modeltest.Reply{Status: http.StatusServiceUnavailable}
	case roll < 7:
		m.faults["truncated"]++
		return modeltest.Reply{Raw: `data: {"choices":[{"index":0,"delta":{"content":"` + tornText + `"}}]}` + "\n\n"}
	case roll < 8:
		m.faults["hung"]++
		return modeltest.Reply{Hold: make(chan struct{})}
	}
	reply := runErrands(r)
	reply.Delay = time.Duration(m.random.IntN(30)) * time.Millisecond
	return reply
}

// runErrands goes only by the request, as a real model must. It makes each errand's calls
// unless the history shows them made, and then answers "ans-N", with "did-N" if they worked.
func runErrands(r modeltest.Request) modeltest.Reply {
	if len(r.Tools) == 0 {
		return summaryOf(r)
	}
	child := isChild(r) || memberOf(r) != "lead"
	turn := openTurn(r.Messages, child)
	var calls, words []string
	slow := false
	for _, ask := range asksIn(turn, child) {
		number, kind := ask[1], errandKind(ask[2])
		slow = slow || kind == slowStream
		made, worked := outcomeOf(turn, number)
		if !made && !strings.Contains(r.Body, "made-"+number+".") {
			calls = append(calls, callsFor(kind, number)...)
		}
		switch kind {
		case childsPart:
			words = append(words, "Finished.")
		case jobsPart:
			words = append(words, "job-"+number+".")
			continue
		default:
			words = append(words, "ans-"+number+".")
		}
		if worked {
			words = append(words, "did-"+number+".")
		}
	}
	if len(calls) > 0 {
		return orders(calls...)
	}
	reply := says(strings.Join(append(words, "Over."), " "))
	if slow {
		gate := make(chan struct{})
		time.AfterFunc(1700*time.Millisecond, func() { close(gate) })
		reply.Pause = gate
	}
	return reply
}

// summaryOf keeps which calls were made, since a summary may take the place of an open turn's steps.
func summaryOf(r modeltest.Request) modeltest.Reply {
	summary := "Calls so far:"
	for _, made := range madePattern.FindAllStringSubmatch(r.Body, -1) {
		summary += " made-" + made[1] + made[2] + "."
	}
	return says(summary)
}

// openTurn is the history from the first message that is still to be answered. A lead's goes on past its interim answers.
func openTurn(history []modeltest.Message, child bool) []modeltest.Message {
	asked := false
	for i, m := range slices.Backward(history) {
		if asked && m.Role == "assistant" && len(m.ToolCalls) == 0 {
			return history[i+1:]
		}
		asked = asked || len(asksIn(history[i:i+1], child)) > 0
	}
	return history
}

// asksIn finds the errands in a turn. Only a child heeds a child's errand, which a lead also reads on its board.
func asksIn(turn []modeltest.Message, child bool) (asks [][]string) {
	for _, m := range turn {
		for _, ask := range askPattern.FindAllStringSubmatch(m.Content, -1) {
			if m.Role == "user" && child == (errandKind(ask[2]) == childsPart) {
				asks = append(asks, ask)
			}
		}
	}
	return asks
}

func callsFor(kind errandKind, number string) []string {
	switch kind {
	case fileChange, childsPart:
		return []string{call("edit", "path", effectsFile, "oldText", effectsEnd, "newText", "effect-"+number+".\n"+effectsEnd)}
	case sideNote:
		return []string{call("message", "text", "note-"+number+".")}
	case delegated:
		return []string{spawn("ask-" + number + "-child")}
	case teamwork:
		return []string{form(map[string]any{"name": "hand"}), act("task", "to", "hand", "text", "ask-"+number+"-child")}
	case laterJob:
		return []string{addJob("at", "1s", "prompt", "ask-"+number+"-due")}
	default:
		return nil
	}
}

func outcomeOf(turn []modeltest.Message, number string) (made, worked bool) {
	var id string
	for _, m := range turn {
		for _, c := range m.ToolCalls {
			if strings.Contains(c.Arguments, "-"+number+".") || strings.Contains(c.Arguments, "-"+number+"-") {
				id = c.ID
			}
		}
		saved := m.ToolCallID == id && m.Role == "tool" && strings.HasPrefix(m.Content, "Saved")
		worked = worked || saved || m.Role != "assistant" && strings.Contains(m.Content, "did-"+number+".")
	}
	return id != "", worked
}
