package e2e

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/agents/tools/browser/browsertest"
	"roost/channels"
)

// newBrowserWorld has a model that follows plans, in which "$(Name)" stands for an element's ref, and "$FILE" for the screenshot.
func newBrowserWorld(t *testing.T, shop *httptest.Server, grants string) *outsideWorld {
	browsertest.Need(t)
	w := &outsideWorld{world: newWorld(t, fmt.Sprintf(`tools: {web: {allowHosts: [%q]}, grants: {%s}}`, shop.Listener.Addr(), grants))}
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		var seen string // the latest result first
		for _, message := range r.Messages {
			seen = message.Content + "\n" + seen
		}
		reply := w.follow(r)
		for i := range reply.Calls {
			arguments := regexp.MustCompile(`"\$\(.*?\)"`).ReplaceAllStringFunc(reply.Calls[i].Arguments, func(name string) string {
				return fmt.Sprint(browsertest.Ref(seen, strings.Trim(name, `"$()`)))
			})
			reply.Calls[i].Arguments = strings.ReplaceAll(arguments, "$FILE", regexp.MustCompile(`/\S+-screenshot.jpg`).FindString(seen))
		}
		return reply
	})
	w.start()
	return w
}

func browse(action string, pairs ...any) string {
	return call("browser", append(pairs, "action", action)...)
}

func signInToShop(name string) string {
	fields := []arguments{{"ref": "$(User)", "text": name}, {"ref": "$(Password)", "text": browsertest.Password}}
	return browse("type", "fields", fields, "submit", true)
}

func TestAnAgentSignsInFillsInAFormAndSendsAScreenshot(t *testing.T) {
	shop := browsertest.NewShop(t)
	w := newBrowserWorld(t, shop, "")
	result := func() string { requests := w.model.Requests(); return requests[len(requests)-1].Last().Content }
	visit := func(who channels.UserID) string {
		w.wantQuestions(0, who, pressNo, shop.URL+" "+w.plan("visit", browse("open", "url", shop.URL)))
		return result()
	}

	// One question is about typing the password, and one about all that is then done with the sign-in.
	w.wantQuestions(2, ana, pressAlways, shop.URL+" "+w.plan("order",
		call("tool_search", "query", "log in to a website"), browse("open", "url", shop.URL), signInToShop("ana"),
		browse("type", "ref", "$(Street)", "text", "Elm Road 1"), browse("choose", "ref", "$(Size)", "text", "Large"),
		browse("click", "ref", "$(Gift)"), browse("click", "ref", "$(Order)"),
		browse("screenshot"), call("message", "files", []string{"$FILE"})))
	requests := w.model.Requests()
	if slices.Contains(requests[0].Tools, "browser") || !slices.Contains(requests[1].Tools, "browser") {
		t.Errorf("before the search the tools are %v, and after it %v", requests[0].Tools, requests[1].Tools)
	}
	w.contains(requests[len(requests)-1].Body, "Ordered for ana: Large to Elm Road 1, gift on", "data:image/jpeg")
	sent := awaitUploads(w.world, w.tg, 1)[0].File
	if size, err := jpeg.DecodeConfig(bytes.NewReader(sent.Content)); err != nil || size.Width != 1280 || size.Height != 800 {
		t.Errorf("%s is %v, %v", sent.Name, size, err)
	}

	w.contains(visit(ben), "Please sign in")
	w.wantQuestions(1, ben, pressNo, w.plan("refused", signInToShop("ben")))
	w.wantQuestions(1, ben, pressNo, w.plan("madeUp", browse("open", "url", shop.URL+"/?q=secret")))
	w.contains(visit(ben), "Please sign in")
	w.contains(visit(kid), "guests get no tool with side effects")

	w.stop(syscall.SIGTERM)
	w.start()
	w.contains(visit(ana), "Hello, ana")
	w.contains(w.roost("backup", filepath.Join(t.TempDir(), "backup.tar.gz")), "state/browser was left out")
	w.roost("erase", "ana", "--yes")
	w.absent("state/browser/for.ana")
	w.contains(visit(ana), "Please sign in")
}

func TestTypingOnASiteThatTheConfigGrantsDoesNotAsk(t *testing.T) {
	shop := browsertest.NewShop(t)
	w := newBrowserWorld(t, shop, fmt.Sprintf("sites: [%q]", shop.Listener.Addr()))
	w.wantQuestions(0, ben, pressNo, w.plan("signIn", browse("open", "url", shop.URL), signInToShop("ben")))
	w.heard("Hello, ben")
	report, _ := w.try("doctor")
	w.contains(report, "headless-shell runs in the sandbox")
}
