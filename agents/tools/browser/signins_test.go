package browser_test

import (
	"net/http/httptest"
	"os"
	"testing"

	"roost/store"
)

// asks checks whether a call would act with a sign-in.
func (u *user) asks(want bool, action string, pairs ...any) *user {
	u.Helper()
	if got := u.pool.Tool().Flow(&u.caller, encode(action, pairs...)).SignedIn; len(got) > 0 != want {
		u.Errorf("%s uses the sign-ins at %v", encode(action, pairs...), got)
	}
	return u
}

func TestEachWayOfSigningInIsNoticed(t *testing.T) {
	const button = `<button>Go</button>`
	ways := []struct {
		path, page, field string
		signsIn           bool
	}{
		{"/", `<script>document.cookie = "visitor=7"; localStorage.theme = "dark"</script><a href=/login>Sign in</a>`, "", false},
		{"/?q=owls", `<input placeholder=Search>`, "Search", false},
		{"/news/4f9a8b7c6d5e4f3a2b1c", `<input placeholder="Zip code">`, "Zip code", false},
		{"/", `<input type=password placeholder=Geheim>`, "Geheim", true},
		{"/", `<input placeholder=Digits autocomplete=one-time-code>`, "Digits", true},
		{"/", `<script>fetch("/api/login", {method: "POST"})</script>`, "", true},
		{"/go?to=/&token=a1b2c3", ``, "", true},
		{"/#access_token=a1b2c3", ``, "", true},
		{"/magic/123e4567-e89b-12d3-a456-426614174000", ``, "", true},
		{"/", `<div hidden><a href=/bye>Sign out</a></div>`, "", true},
	}
	var sites []*httptest.Server
	for _, way := range ways {
		sites = append(sites, serve(t, map[string]string{"/": way.page + button, way.path: way.page + button}))
	}
	u := newUser(t, "", sites...)
	for i, way := range ways {
		ref := u.open(sites[i].URL + way.path).ref("Go")
		if way.field != "" {
			u.do("type", "ref", u.ref(way.field), "text", "4711")
		}
		u.asks(way.signsIn, "click", "ref", ref)
	}
}

func TestWhatUsesASignIn(t *testing.T) {
	bank := serve(t, map[string]string{"/": `<button>Pay</button><a href=/logout>Leave</a>`})
	other := serve(t, map[string]string{"/": `<a href="` + bank.URL + `/pay">Prize</a><iframe src="` + bank.URL + `"></iframe>`})
	u := newUser(t, "", bank, other)
	u.caller.Exposed = true
	pay := u.open(bank.URL).ref("Pay")
	for _, action := range []string{"click", "type", "choose", "press", "download"} {
		u.asks(true, action, "ref", pay)
	}
	for _, action := range []string{"read", "hover", "scroll", "screenshot"} {
		u.asks(false, action, "ref", pay)
	}
	if got, want := u.pool.Tool().Flow(&u.caller, encode("click", "ref", pay)).Subject, "On "+bank.URL+"/\n[button 1: Pay]"; got != want {
		t.Errorf("the person is shown %q, want %q", got, want)
	}

	u.open(other.URL).asks(true, "click", "ref", u.ref("Pay")).asks(true, "press", "text", "Enter").asks(false, "click", "ref", u.ref("Prize"))
	u.click("Prize").sees("this leads to another site")
	u.open(other.URL + "/go?to=" + bank.URL + "/pay").sees("this leads to another site")
	u.caller.Allowed = []store.Target{{Tool: "browser", Site: bank.Listener.Addr().String()}}
	u.open(other.URL + "/go?to=" + bank.URL).sees("Pay").misses("this leads to another site")

	u.do("close").pool.AwaitClosed()
	u.asks(false, "open", "url", bank.URL).asks(true, "open", "url", bank.URL+"/pay")
	u.caller.Item.Kind = store.Chat
	u.caller.Item.Text = "Open " + bank.URL + "/orders"
	u.caller.Item.WordBytes = len(u.caller.Item.Text)
	u.asks(false, "open", "url", bank.URL+"/orders")
	u.do("reset").asks(false, "open", "url", bank.URL+"/pay")
}

func TestAProfileWithoutAListIsSignedInWhereverItHasACookie(t *testing.T) {
	site := serve(t, map[string]string{"/": `<script>document.cookie = "id=7; max-age=9999"</script><button>Go</button>`})
	u := newUser(t, "", site)
	u.open(site.URL).do("close").pool.AwaitClosed()
	u.check(os.Remove(u.stored("*/*/sign-ins")[0]))
	u.open(site.URL).asks(true, "click", "ref", u.ref("Go"))
}
