package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/bot/api"
)

// post sends a request to one node.
func (c *nodes) post(n *node, key, path, body string) answer {
	return c.fetchAt(c.Context(), n.url, key, "POST "+path, body)
}

func decoded[T any](c *nodes, got answer) (result T) {
	c.Helper()
	c.wantStatus(got, 200)
	c.check(json.Unmarshal([]byte(got.body), &result))
	return result
}

func TestAConsoleSessionWorksOnEveryNode(t *testing.T) {
	c := newNodes(t, 2)
	first, second := c.all[0], c.all[1]
	// Without the nodes' endpoints, the command is as one on another machine.
	endpoints, err := filepath.Glob(filepath.Join(c.home, "state/nodes/*.json"))
	c.check(err)
	for _, file := range endpoints {
		c.check(os.Remove(file))
	}
	c.contains(c.roost("console"), "No node runs on this machine")
	_, code, _ := strings.Cut(roostJSON[api.Link](c.world, "console").URL, "#code=")

	signIn := fmt.Sprintf(`{"secret": %q}`, code)
	key := decoded[struct{ Key string }](c, c.post(first, "", "/api/console/sign-in", signIn)).Key
	c.wantStatus(c.post(second, "", "/api/console/sign-in", signIn), 401)
	c.wantStatus(c.post(second, key, "/api/status", "{}"), 200)
	c.lacks(c.stored(), code, key, c.token())

	c.wantStatus(c.post(second, key, "/api/console/sign-out", "{}"), 200)
	c.wantStatus(c.post(first, key, "/api/status", "{}"), 401)
}

func TestNodesShareTheAnswersAndTheRateOfV1(t *testing.T) {
	c := newNodes(t, 2, `gateway: {completionsPerMinute: 2}`)
	first, second := c.all[0], c.all[1]
	type response struct{ Output []struct{ ID string } }
	id := decoded[response](c, c.post(first, c.token(), "/v1/responses", `{"model": "main", "input": "quince"}`)).Output[0].ID

	next := fmt.Sprintf(`{"model": "main", "input": [{"role": "user", "content": "a"}, {"type": "item_reference", "id": %q}, {"role": "user", "content": "b"}]}`, id)
	c.wantStatus(c.post(second, c.token(), "/v1/responses", next), 200)
	c.contains(fmt.Sprint(c.model.Requests()[1].Messages), "quince")
	c.lacks(c.stored(), id)
	for _, n := range c.all {
		c.wantStatus(c.post(n, c.token(), "/v1/responses", next), 429, "2 requests a minute")
	}
}

func TestABudgetSpentOnOneNodeIsSpentOnAll(t *testing.T) {
	c := newNodes(t, 2, `agents: {default: main, defaults: {model: local/echo}, entries: {main: {budget: {tokensPerDay: 10}}}}`)
	const request = `{"model": "main", "messages": [{"role": "user", "content": "hello"}]}`
	c.post(c.all[0], c.token(), "/v1/chat/completions", request)
	c.contains(c.post(c.all[1], c.token(), "/v1/chat/completions", request).body, "10 tokens")
	if asked := c.model.Requests(); len(asked) != 1 || c.askerOf(asked[0]) != c.all[0] {
		t.Errorf("the model was asked %d times", len(asked))
	}
}
