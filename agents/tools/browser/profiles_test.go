package browser_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"roost/agents/tools/browser"
	"roost/agents/tools/browser/browsertest"
	"roost/config"
	"roost/store"
)

func (u *user) signIn(shop, name string) *user {
	u.Helper()
	u.open(shop).sees("Please sign in")
	fields := []map[string]any{{"ref": u.ref("User"), "text": name}, {"ref": u.ref("Password"), "text": browsertest.Password}}
	return u.do("type", "fields", fields, "submit", true).sees("Hello, " + name)
}

// stored lists the paths that match a pattern in the folder of all profiles.
func (u *user) stored(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(u.caller.Config.Home.BrowserDir(), pattern))
	u.check(err)
	return paths
}

func TestASignInServesOnePersonInOnePlace(t *testing.T) {
	shop := browsertest.NewShop(t)
	ana := newUser(t, "maxOpen: 2", shop).signIn(shop.URL, "ana")
	anaInGroup := ana.as("ana", "group:family").signIn(shop.URL, "family")

	// Ana holds two browsers, so the older one makes room.
	ben := ana.as("ben", "group:family").open(shop.URL).sees("Please sign in")
	ana.do("read").sees("no page is open")
	ana.as("cleo", "person:cleo").open(shop.URL).sees("all 2 browsers are in use")
	ben.do("close")

	anaInGroup.caller.Item.From.Impersonal = true
	anaInGroup.open(shop.URL).sees("Please sign in")
	ana.open(shop.URL).sees("Hello, ana")
	ana.do("reset").open(shop.URL).sees("Please sign in")

	person := store.Person{Listed: []config.PersonID{"ana"}}
	ana.pool.CloseAllOf(person)
	if kept := ana.stored("for.ana/*/data"); len(kept) != 2 {
		t.Errorf("only the profiles of the direct chat and the group should be kept: %v", kept)
	}
	home := ana.caller.Config.Home
	if _, err := browser.Erase(home, person); err != nil || len(ana.stored("*")) != 1 {
		t.Errorf("after the erasure there are %v, %v", ana.stored("*"), err)
	}
	ana.pool.Close()
	for left, before := range []time.Time{time.Now().Add(-time.Hour), time.Now().Add(time.Hour)} {
		if err := browser.Prune(home, before); err != nil || len(ana.stored("*")) != 1-left {
			t.Errorf("after pruning up to %v there are %v, %v", before, ana.stored("*"), err)
		}
	}
}

func TestAnIdleBrowserClosesAndAFullProfileKeepsItsCookies(t *testing.T) {
	site := serve(t, map[string]string{"/": `<body><script>
document.write("Stored: " + localStorage.seen + ", cookies: " + document.cookie)
localStorage.seen = "yes"; document.cookie = "lasting=1; max-age=9999"</script>`})
	u := newUser(t, "idleTimeout: 1s", site)
	u.open(site.URL).sees("Stored: undefined")
	u.pool.AwaitClosed()
	u.open(site.URL).sees("Stored: yes, cookies: lasting=1").do("close")
	u.pool.AwaitClosed()

	ballast := filepath.Join(u.stored("*/*/data")[0], "ballast")
	u.check(os.WriteFile(ballast, nil, 0o600))
	u.check(os.Truncate(ballast, 201<<20))
	u.open(site.URL).sees("over 200 MiB", "Stored: undefined, cookies: lasting=1")
}
