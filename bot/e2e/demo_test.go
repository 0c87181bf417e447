package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"roost/bot/admin"
)

// demo runs `roost demo` in a shell that holds the keys to a model and a bot, and returns its link and its home.
func (w *world) demo() (link, home string) {
	w.env = append(w.env, "TMPDIR="+w.TempDir(), "OPENAI_API_KEY="+modelKey, "OPENAI_BASE_URL="+w.model.URL(),
		"DISCORD_BOT_TOKEN=token", "DISCORD_API_ROOT="+w.discord.URL())
	w.gateway = w.command("demo", "--json")
	w.gateway.Stderr = &w.log
	out, err := w.gateway.StdoutPipe()
	w.check(err)
	w.check(w.gateway.Start())
	var printed struct{ URL, Home string }
	w.check(json.NewDecoder(out).Decode(&printed))
	return printed.URL, printed.Home
}

func TestDemoKeepsToItself(t *testing.T) {
	w := newWorld(t)
	_, home := w.demo()
	w.env = append(w.env[:len(w.env)-2], "ROOST_HOME="+home)
	w.contains(w.roost("chat", "What is on the shopping list?"), "Oat milk")
	w.contains(w.roost("doctor"), "answers and calls tools")
	if accounts := roostJSON[admin.Status](w, "status").Accounts; len(accounts) != 2 || len(w.model.Requests()) > 0 {
		t.Errorf("the demo has the accounts %+v, and made %d calls to the user's model", accounts, len(w.model.Requests()))
	}
	w.stop(syscall.SIGINT)
	left, _ := os.ReadDir(filepath.Dir(home))
	own, _ := os.ReadDir(w.home)
	if len(left) > 0 || len(own) != 1 || w.log.String() != "" {
		t.Errorf("the demo left %v, the user's home holds %v, and the log says %q", left, own, w.log.String())
	}
}

func TestDemoFillsEveryPage(t *testing.T) {
	chromium := needChromium(t)
	b := newBrowser(newWorld(t), chromium)
	link, _ := b.demo()
	b.open(link)
	b.sees(".banner", "script")
	for _, page := range []struct{ place, selector, text string }{
		{"overview", ".ask", "Grandpa Joe"},
		{"overview", "tbody tr", "binding 3"},
		{"chat/work", ".theirs td", "Mill Street"},
		{"chat/work", ".tree", "reviewer"},
		{"chat/research", ".theirs strong", "three months"},
		{"chat/research", ".tree", "reviewer"},
		{"routing", ".node", "research"},
		{"agents", ".tile", "family"},
		{"agents/family?tab=skills", ".rows", "meal-plan"},
		{"jobs", "tbody tr", "plumber"},
		{"jobs/morning-briefing", "tbody strong", "Good morning"},
		{"spending", ".legend", "research"},
		{"runs?troubled=1", ".empty", "No failures"},
	} {
		b.visit(page.place)
		b.sees(page.selector, page.text)
	}
	b.visit("teams")
	b.press("team-")
	b.sees(".board section:last-child", "The findings stand")
	b.sees(".rows li", "control group")

	b.visit("jobs/bins")
	b.press("Pause")
	b.press("Resume")
	b.press("Run now")
	b.sees("tbody tr", "bins go out")
}
