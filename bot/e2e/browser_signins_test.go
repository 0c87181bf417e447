package e2e

import (
	"strings"
	"testing"

	"roost/agents/tools/browser/browsertest"
)

func TestActingWithASignInAsksOnceForEachTask(t *testing.T) {
	shop := browsertest.NewShop(t)
	w := newBrowserWorld(t, shop, "")
	order := func(name string) string {
		return w.plan(name, browse("open", "url", shop.URL), browse("click", "ref", "$(Gift)"),
			browse("type", "ref", "$(Street)", "text", name), browse("click", "ref", "$(Order)"))
	}

	// Leave to send words to the site is no leave to use the account.
	w.wantQuestions(1, ana, pressAlways, shop.URL+" "+w.plan("signIn", browse("open", "url", shop.URL), signInToShop("ana")))
	w.wantQuestions(1, ana, pressNo, w.plan("steered", browse("click", "ref", "$(Order)")))
	if requests := w.model.Requests(); strings.Contains(requests[len(requests)-1].Body, "Ordered for") {
		t.Fatal("the order was placed although the person said no")
	}

	w.wantQuestions(1, ana, pressOnce, order("first"))
	w.heard("Ordered for ana: Small to first")
	w.wantQuestions(1, ana, pressAlways, order("second"))
	w.wantQuestions(0, ana, pressNo, order("third"))
	w.heard("Ordered for ana: Small to third")
	w.contains(w.ask(ana, "/grants"), "browser signed in at "+shop.Listener.Addr().String())
}
