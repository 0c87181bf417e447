//go:build linux

package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"roost/channels"
)

// BenchmarkPages times the console's pages in Chromium, on the large store: until the frame that shows the page's data.
// "click" is a visit from another page, and "reload" starts with a new document. Each is the median of five.
func BenchmarkPages(b *testing.B) {
	p := newPlatform(b, channels.Telegram, 1)
	g := newGateway(b, p.section(), "agents: {default: main, entries: {main: {}}, "+agentDefaults+"}").withLargeStore()
	for _, agents := range []int{2, full(1000)} {
		b.Run(fmt.Sprint(agents, "-agents"), func(b *testing.B) {
			g.stop() // and so each round ends before housekeeping begins
			g.listAgents(agents)
			g.start(1).check(g.chat("main", question))
			t := newTab(b, g.url)
			for _, page := range consolePages() {
				b.Run(strings.ReplaceAll(page, "/", "."), func(b *testing.B) {
					t.report(b, "click-ms", func(int) time.Duration { return t.click(page) })
					t.report(b, "reload-ms", func(int) time.Duration { return t.reload() })
				})
			}
			b.Run("vain-search", func(b *testing.B) {
				t.report(b, "word-ms", func(int) time.Duration { return t.searchInVain("nobody") })
				t.report(b, "number-ms", func(int) time.Duration { return t.searchInVain("1000000987654") })
			})
			b.Run("settings-after-an-edit", func(b *testing.B) {
				t.report(b, "click-ms", func(i int) time.Duration {
					t.click("jobs")
					_, err := g.request("/api/config/edit", fmt.Sprintf(`{"changes": [{"path": ["gateway", "banner"], "value": "%d of %d"}]}`, i, agents))
					g.check(err)
					return t.visit("settings/agents")
				})
			})
		})
	}
}

func consolePages() []string {
	return []string{
		"overview", "chat/main", "routing", "agents", "agents/main", "agents/main?tab=memory", "runs", "runs?troubled=1", "runs/1", "messages",
		"jobs", "teams", "spending", "spending?by=person", "spending?by=model", "setup/model",
		"settings/agents", "settings/agents/main", "settings/models", "settings/bots", "settings/people", "settings/routing",
		"settings/jobs", "settings/grants", "settings/upkeep", "settings/text",
	}
}

// listAgents adds agents to the config until it has so many, each with a binding.
func (g *gateway) listAgents(count int) {
	text, err := os.ReadFile(g.home.ConfigFile)
	g.check(err)
	var config strings.Builder
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "agents:") {
			break
		}
		config.WriteString(line)
	}
	fmt.Fprintf(&config, "agents:\n  default: main\n  %s\n  entries:\n    main: {}\n", agentDefaults)
	for i := 1; i < count; i++ {
		fmt.Fprintf(&config, "    a%d: {description: An agent among many.}\n", i)
	}
	config.WriteString("bindings:\n")
	for i := 1; i < count; i++ {
		fmt.Fprintf(&config, "  - {agentId: a%d, match: {channel: telegram, peer: {kind: group, id: \"-%d\"}}}\n", i, i)
	}
	fmt.Fprintf(&config, "models: {providers: {local: {baseUrl: %q}}}\ngateway: {%s}\n", g.model.url, gatewayKeys)
	g.check(os.WriteFile(g.home.ConfigFile, []byte(config.String()), 0o600))
}

// tab is a headless Chromium that has signed in to a console.
type tab struct {
	*testing.B
	ctx context.Context
}

const (
	// firstPaint resolves with the time at which a new document showed its page. The console paints nothing before that.
	firstPaint = `new Promise((resolve) => new PerformanceObserver((list) => {
		const [paint] = list.getEntriesByName("first-contentful-paint");
		if (paint) resolve(paint.startTime);
	}).observe({type: "paint", buffered: true}))`
	// stopwatch resolves with the time from an action to the end of the first frame in which a condition holds.
	stopwatch = `new Promise((resolve) => {
		const began = performance.now();
		const observer = new MutationObserver(() => {
			if (!(%s)) return;
			observer.disconnect();
			requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
		});
		observer.observe(document, {subtree: true, childList: true});
		%s;
	})`
	showsPage = `document.querySelector("#app main h1")?.closest("main").dataset.key === location.hash.slice(2).split("?")[0]`
)

func newTab(b *testing.B, url string) tab {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		b.Skip("install chromium to time the pages")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b.Cleanup(func() { closeTab(); quit(); cancel() })
	t := tab{b, ctx}
	t.check(chromedp.Do(ctx, chromedp.Navigate(url+"/#code="+token)))
	t.time(firstPaint)
	return t
}

func (t tab) check(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t tab) report(b *testing.B, unit string, take func(i int) time.Duration) {
	took := make(timings, 5)
	for i := range took {
		took[i] = take(i)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.percentile(50), unit)
}

// time awaits a promise of milliseconds. It then lets the page finish its requests, which would slow the next measurement.
func (t tab) time(promise string) time.Duration {
	t.Helper()
	const thenIdle = `.then(async (ms) => { await fetch("/healthz"); await new Promise(requestIdleCallback); return ms; })`
	ms, err := chromedp.Run(t.ctx, chromedp.Evaluate[float64](promise+thenIdle, chromedp.EvalAwaitPromise))
	t.check(err)
	return time.Duration(ms * float64(time.Millisecond))
}

// timeAction times a script, until a condition holds.
func (t tab) timeAction(script, condition string) time.Duration {
	return t.time(fmt.Sprintf(stopwatch, condition, script))
}

func (t tab) visit(page string) time.Duration {
	return t.timeAction(fmt.Sprintf("location.hash = %q", "#/"+page), showsPage)
}

// click comes from the overview, under an address that no page has.
func (t tab) click(page string) time.Duration {
	t.visit("elsewhere")
	return t.visit(page)
}

func (t tab) reload() time.Duration {
	t.check(chromedp.Do(t.ctx, chromedp.Reload()))
	return t.time(firstPaint)
}

func (t tab) searchInVain(text string) time.Duration {
	t.click("messages")
	const typing = `const box = document.querySelector("[name=search]"); box.value = %q; box.dispatchEvent(new Event("input"))`
	return t.timeAction(fmt.Sprintf(typing, text), `document.querySelector(".empty")?.textContent.includes("No message matches")`)
}
