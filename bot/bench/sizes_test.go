//go:build linux

package bench

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"roost/agents/tools/mcp/mcptest"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

// reportSize reports what a size costs at start and in each turn.
func (g *gateway) reportSize(accounts int, turn func() error) {
	g.reportStart(accounts, turn)
	g.reportCost("turn", 50, func(int) { g.check(turn()) })
}

// BenchmarkBindings has half of them for peers, and half for roles in one guild.
func BenchmarkBindings(b *testing.B) {
	atSizes(b, 10_000, func(b *testing.B, size int) {
		p := newPlatform(b, channels.Discord, 1)
		bindings := list(size/2, func(i int) string {
			return fmt.Sprintf("{agentId: main, match: {channel: discord, peer: {kind: direct, id: %s}}}, "+
				"{agentId: main, match: {channel: discord, guildId: 1, roles: [%d]}}", person(i), i+1)
		})
		newGateway(b, p.section(), "bindings: ["+bindings+"]").reportSize(1, func() error { return p.turn(0) })
	})
}

func BenchmarkAgents(b *testing.B) {
	atSizes(b, 1000, func(b *testing.B, size int) {
		p := newPlatform(b, channels.Telegram, 1)
		entries := list(size, func(i int) string {
			return fmt.Sprintf("a%d: {description: Looks after matter %[1]d., prompt: Be brief.}", i)
		})
		g := newGateway(b, p.section(), fmt.Sprintf("agents: {default: a0, entries: {%s}, %s}", entries, agentDefaults))
		g.reportSize(1, func() error { return p.turn(0) })
	})
}

func BenchmarkAccounts(b *testing.B) {
	atSizes(b, 100, func(b *testing.B, size int) {
		var last *platform
		accounts := list(size, func(i int) string {
			last = newTelegram(b, fmt.Sprintf("%d:token-of-a-stand-in", 5_550_000+i), 1)
			return fmt.Sprintf("bot%d: {%s}", i, last.keys)
		})
		newGateway(b, "channels: {telegram: {accounts: {"+accounts+"}}}").reportSize(size, func() error { return last.turn(0) })
	})
}

func BenchmarkSkills(b *testing.B) {
	atSizes(b, 100, func(b *testing.B, size int) {
		g, yesterday := newGateway(b), time.Now().AddDate(0, 0, -1)
		for i := range size {
			file := filepath.Join(g.home.SkillsDir(), fmt.Sprint("skill", i), "SKILL.md")
			text := "---\ndescription: " + question + "\n---\n" + strings.Repeat(answer, 40)
			g.check(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600), os.Chtimes(file, yesterday, yesterday)))
		}
		g.reportSize(0, func() error { return g.chat("main", question) })
	})
}

// usesTool has the model call a tool in each turn, and answer only if the result has wanted.
func (m *model) usesTool(tool, arguments, wanted string) {
	m.follow(func(last []byte) string {
		switch {
		case bytes.HasPrefix(last, []byte(`{"role":"user","content":"`+question)):
			return calls(tool, arguments)
		case bytes.Contains(last, []byte(wanted)):
			return says(answer)
		}
		return says(string(last))
	})
}

// BenchmarkMCPTools searches the tools in each turn.
func BenchmarkMCPTools(b *testing.B) {
	atSizes(b, 1000, func(b *testing.B, size int) {
		names := strings.Split(list(size, func(i int) string { return fmt.Sprint("get_record_", i) }), ", ")
		server := mcptest.NewHost(b, mcptest.NewServer(names...).Handler(true))
		g := newGateway(b, fmt.Sprintf("agents: {entries: {main: {mcp: {servers: {records: {url: %q}}}}}, %s}", server.URL, agentDefaults))
		g.model.usesTool("tool_search", `{"query":"get record 42"}`, "get_record_42")
		g.reportSize(0, func() error { return g.chat("main", question) })
	})
}

// BenchmarkMemories searches the memories in each turn, for a word that all of them have and a rare one.
func BenchmarkMemories(b *testing.B) {
	atSizes(b, 100_000, func(b *testing.B, size int) {
		g := newGateway(b)
		g.fill(g.home.StoreFile(), size, func(tx *store.Tx, i int) error {
			_, err := tx.SaveMemory(store.Memory{Agent: "main", Scope: store.Shared, Text: fmt.Sprintf("The parcel p%d lies on shelf s%d.", i, i%100)})
			return err
		})
		g.model.usesTool("memory_search", `{"query":"parcel p42"}`, "p42 lies")
		g.reportSize(0, func() error { return g.chat("main", question) })
	})
}

// BenchmarkLongReply delivers a reply of so many bytes to Telegram, as its opening and a file.
func BenchmarkLongReply(b *testing.B) {
	atSizes(b, 1_000_000, func(b *testing.B, size int) {
		const replies = 3
		p := newPlatform(b, channels.Telegram, replies)
		g := newGateway(b, p.section()).start(1)
		var text strings.Builder
		random := rand.New(rand.NewPCG(1, 1))
		for text.Len() < size { // shuffled, because an answer that repeats itself is cut
			words := strings.Fields(answer)
			random.Shuffle(len(words), reflect.Swapper(words))
			text.WriteString(strings.Join(words, " ") + "\n\n")
		}
		long := says(text.String())
		g.model.follow(func([]byte) string { return long })
		g.reportCost("turn", replies, func(who int) {
			g.check(p.exchange(channeltest.Utterance{From: person(who), Text: question}, "all of it as answer.md"))
		})
		b.ReportMetric(g.megabytes(peakResident), "peak-MB")
	})
}
