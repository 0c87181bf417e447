package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"roost/bot/admin/usage"
	"roost/bot/api"
)

func TestConsoleListsGoOn(t *testing.T) {
	chromium := needChromium(t)
	b := newBrowser(newWorld(t).withSpenders().start(), chromium)
	b.open(roostJSON[api.Link](b.world, "console").URL)
	b.sees("h1", "Overview")
	for i := range 51 {
		operate[struct{}](b.world, "jobs/add", fmt.Sprintf(`{"id": "job-%02d", "every": "365d", "prompt": "tea"}`, i))
	}
	b.visit("jobs")
	b.sees("tbody time", fmt.Sprint(time.Now().AddDate(0, 0, 365).Year()))
	b.await(`/UTC|GMT|[A-Z]{1,3}T\b/.test(document.querySelector("tbody time").textContent)`)
	b.misses("tbody", "job-50")
	b.press("Show more")
	b.sees("tbody", "job-50")
	b.misses("button", "Show more")

	b.press("Spending")
	b.press("Person")
	b.sees("tbody tr:first-child", "p60")
	b.contains(b.eval(`[...document.querySelector("tbody tr:last-child").cells].map(cell => cell.innerText).join("\t")`), "40 more\t40\t820")
	export, err := os.ReadFile(b.download(func() { b.press("CSV") }))
	b.check(err)
	b.contains(string(export), "\ufeffday,", "p01", "p60")
	b.press("Show more of 60")
	b.sees("tbody", "p21")
	b.press("Show more of 60")
	b.sees("tbody", "p01")
	b.press("Other dates")
	b.eval(`document.querySelector("[name=to]").value = "2001-01-01"`)
	b.press("Show these days")
	b.sees("dialog .error", "after its end")
	b.press("Cancel")
	b.visit("spending?month=2001-02")
	b.sees(".page-head", "28")
	b.sees(".empty", "Nothing was spent")
}

func TestSpendingCoversAMonthOrSomeDays(t *testing.T) {
	w := newWorld(t).withSpenders().start()
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	rows := roostJSON[[]usage.Row](w, "usage", "--by", "day", "--from", yesterday, "--to", yesterday)
	if len(rows) != 1 || string(rows[0].Day) != yesterday || rows[0].Calls != 20 {
		t.Errorf("yesterday's spending is %+v", rows)
	}
	if days := operate[usage.Chart](w, "usage/chart", `{"month": "2024-02"}`).Days; len(days) != 29 || days[0] != "2024-02-01" {
		t.Errorf("February 2024 has the days %v", days)
	}
	w.refuses("usage --month March", "not a month")
	if export := w.fetch("POST /api/usage.csv", ""); export.status != http.StatusOK || !strings.HasPrefix(export.body, "\ufeffday,") {
		t.Errorf("Excel needs a byte order mark, but the export is %d %.20q", export.status, export.body)
	}
}

// TestDemoIsAccessible has axe-core judge each page on a desktop and on a phone, where nothing may be wider than the screen.
func TestDemoIsAccessible(t *testing.T) {
	chromium := needChromium(t)
	axe, err := os.ReadFile("../../testdata/npm/node_modules/axe-core/axe.min.js")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("axe-core is missing: run `npm install --prefix testdata/npm` at the repository's root")
	}
	b := newBrowser(newWorld(t), chromium)
	b.check(err)
	link, _ := b.demo()
	b.open(link)
	b.sees(".ask", "Grandpa Joe")
	b.eval("eval(%s)", string(axe))
	const violations = `axe.run({resultTypes: ["violations"]}).then(result => result.violations
		.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + " at " + v.nodes.map(n => n.target)).join("; "))`
	for _, width := range []int64{1280, 375} {
		b.do(chromedp.EmulateViewport(width, 800))
		for _, page := range []string{"chat/work", "routing", "agents/family", "runs", "jobs/bins", "teams", "spending", "settings/agents/work", "overview"} {
			b.visit(page)
			b.sees("main[data-key='"+page+"'] h1", "")
			found, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](violations, chromedp.EvalAwaitPromise))
			b.check(err)
			if overflows := b.eval(`[...document.querySelectorAll("#app main, .rail nav")].some(e => e.scrollWidth > e.clientWidth)`); found != "" || overflows != "false" {
				t.Errorf("%s at %d pixels overflows: %s; violations: %s", page, width, overflows, found)
			}
		}
	}
}
