//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"

	"roost/channels"
)

// BenchmarkOperations times the commands, and the calls that the console's pages are made of, on the large store.
// It leaves out the commands that wait, talk to other programs, or copy the whole store.
func BenchmarkOperations(b *testing.B) {
	const repeats = 5
	p := newPlatform(b, channels.Telegram, 1)
	g := newGateway(b, p.section(), "agents: {default: main, entries: {main: {}, other: {}}, "+agentDefaults+"}").withLargeStore().start(1)
	g.check(g.chat("main", question))
	// In a line, # stands for the repeat's number and SESSION for a different stored session each time.
	timed := func(line string, do func(line string) error) {
		b.Run(strings.ReplaceAll(line, "/", "."), func(b *testing.B) {
			before := g.cpu()
			took := measure(repeats, func(i int) {
				if err := do(strings.NewReplacer("#", fmt.Sprint(i+1), "SESSION", string(sessionOf(i+1))).Replace(line)); err != nil {
					b.Fatal(err)
				}
			})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took.percentile(50), "ms")
			b.ReportMetric(milliseconds(g.cpu()-before)/repeats, "gateway-cpu-ms")
		})
	}
	for _, line := range consoleCalls() {
		timed("console "+line, func(line string) error {
			call := strings.Fields(line)
			_, err := g.request("/api/"+call[1], call[2])
			return err
		})
	}
	for _, line := range commands() {
		timed("roost "+line, func(line string) error {
			if out, err := g.command(strings.Fields(line)[1:]...).CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, out)
			}
			return nil
		})
	}
}

func consoleCalls() []string {
	return []string{
		`overview {}`, `status {}`, `agents {}`, `agents/show {"id":"main"}`, `agents/prompts {"id":"main"}`, `agents/tools {"agent":"main"}`,
		`memories {"agent":"main"}`, `bindings {}`, `route {"channel":"telegram","peer":{"kind":"direct","id":"1"}}`,
		`sessions/live {"key":"SESSION"}`, `runs {}`, `runs {"troubled":true}`, `runs {"agent":"other"}`, `runs/show {"id":#}`,
		`traces {}`, `traces {"match":"nobody"}`, `jobs {}`, `teams {}`,
		`usage/chart {}`, `usage/chart {"by":"person"}`, `usage/chart {"by":"model"}`, `usage/chart {"by":"job"}`,
	}
}

func commands() []string {
	return []string{
		"version", "check", "status", "route --channel telegram --peer direct:1", "chat hello",
		"trace", "trace #", "trace --match nobody", "usage", "usage --by agent", "usage --by person",
		"sessions list", "sessions list --agent other", "sessions show SESSION", "sessions export SESSION", "sessions wait SESSION", "sessions delete SESSION",
		"aside list", "pair list", "approvals", "memory list", "models list", "mcp list main", "share list",
		"agents list", "agents show main", "agents tools main", "agents add new#", "bind new# --channel telegram --peer group:-#", "bind list",
		"cron list", "cron runs",
		"team templates", "team create crew# --lead main", "team list", "team status crew#", "task create crew# something", "task list crew#",
		"inbox send crew# lead hello", "inbox peek crew# lead", "board show crew#", "team logs crew#", "team stop crew#", "team cleanup crew#",
	}
}
