package browser_test

import (
	"fmt"
	"testing"

	"roost/agents/tools"
	"roost/config"
)

func TestTheBrowserIsFoundOnDemand(t *testing.T) {
	u := newUser(t, "")
	u.caller.Config.Agents.Entries = map[config.AgentID]config.Agent{"main": {}}
	box := tools.Box{Builtin: []tools.Tool{u.pool.Tool()}}
	offered := box.For(t.Context(), &u.caller).Offered
	if len(offered) != 1 || offered[0].Name != tools.ToolSearch {
		t.Fatalf("the model is offered %d tools, and not only the search", len(offered))
	}
	for _, query := range []string{"browser", "browse", "take screenshot", "sign in", "fill form", "navigate to URL", "open website"} {
		if result, err := offered[0].Run(t.Context(), &u.caller, fmt.Sprintf(`{"query": %q}`, query)); err != nil || result.Commit == nil {
			t.Errorf("a search for %q gives %q, %v", query, result.Text, err)
		}
	}

	missing := *u.caller.Config
	missing.Tools.Browser.ExecutablePath = t.TempDir() + "/missing"
	u.pool.Configure(&missing)
	if offered := box.For(t.Context(), &u.caller).Offered; len(offered) > 0 {
		t.Errorf("without a browser the model is offered %d tools", len(offered))
	}
}

func TestAHostThatIsNoLongerAllowedIsCutOff(t *testing.T) {
	site := serve(t, map[string]string{"/": "Inside"})
	u := newUser(t, "", site).open(site.URL).sees("Inside")
	stricter := *u.caller.Config
	stricter.Tools.Web.AllowHosts = nil
	u.pool.Configure(&stricter)
	u.do("read").sees("no page is open").open(site.URL).sees("is not a public address")
}
