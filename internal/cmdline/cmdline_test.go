package cmdline_test

import (
	"strings"
	"testing"

	"roost/internal/cmdline"
)

func TestOnlyWhatRunsAndWhereIsPublic(t *testing.T) {
	for _, want := range []string{
		"db (ana) (swordfish) (4711) (run)",
		"db --verbose (swordfish) --pw=(swordfish) -p(swordfish) (c3dvcmQ=) DB_PW=(swordfish)",
		"db /srv/db ~/notes . --root=./data https://example.com/a {prompt}",
		"/usr/bin/npx -y mcp-server-db@1.2 (swordfish)",
		"npx -y @scope/db (swordfish)",
		"node --inspect /srv/index (swordfish)",
		"python3.12 -m db_server (swordfish)",
		"uv --directory /srv run server.py (swordfish)",
		"docker run -i --rm -p 80:80 -e TOKEN ghcr.io/a/db:1 (sword/fish) -e (SWORDFISH)",
	} {
		words := strings.Fields(strings.NewReplacer("(", "", ")", "").Replace(want))
		got := words[0]
		for _, arg := range cmdline.Split(words[0], words[1:]) {
			got += " " + arg.Public + strings.TrimPrefix("("+arg.Private+")", "()")
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
