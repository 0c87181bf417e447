package settings_test

import (
	"fmt"
	"strings"
	"testing"
)

const dbServer = "agents:\n  defaults:\n    mcp:\n      servers:\n        db:\n          command: npx\n"

func TestAnyWordAmongTheArgumentsMayBeAPassword(t *testing.T) {
	for _, text := range []string{
		dbServer + "          args: [-y, db-server, ana, plum]\n",
		dbServer + "          args:\n            - db-server\n            - --verbose\n            - 'plum''s tree'\n            - --pw=plum\n",
		dbServer + "          args: [db-server, \"${WORD}\", \"a ${WORD}\", \"${UNSET:-plum}\", \"plum$${1}\"]\n",
		dbServer + "          # args: [db-server, plum, \"a plum\"]\n",
		dbServer + "          # args:\n          #   - db-server\n          #   - plum\n",
		dbServer + "          arg: [db-server, plum]\n",
		dbServer + "          args:\n          - db-server\n          - plum\n\tbroken\n",
		"agents: {defaults: {mcp: {servers: {db: {command: db, args: plum}}}}}\n",
		"agents: {defaults: {mcp: {servers: {db: {command: sh, args: [-c, db plum --token other]}}}}}\n",
		"profiles: {p: {command: [tool, plum, \"{prompt}\"]}}\n",
	} {
		file, _ := open(t, text, "WORD=plum")
		c, err := file.Load()
		shown := fmt.Sprint(file.Text(), err)
		if err == nil {
			shown += fmt.Sprint(file.Values(), file.ConcealValues(c.Values()))
			if draft, err := file.Rewrite(file.Text()); err != nil || draft.Text != text {
				t.Errorf("%q came back as %q, %v", text, draft.Text, err)
			}
		}
		if strings.Contains(shown, "plum") {
			t.Errorf("%q is shown as %q", text, shown)
		}
	}
}

func TestAServerIsEditedWithoutLosingOrShowingItsArguments(t *testing.T) {
	const server = "agents.defaults.mcp.servers.db"
	file, home := open(t, dbServer+"          args: [-y, db-server, production, plum]\n    prompt: Mind production\n", "")
	if want := "args: [-y, db-server, <secret-1>, <secret-2>]\n    prompt: Mind production\n"; !strings.HasSuffix(file.Text(), want) {
		t.Fatalf("the text is\n%s", file.Text())
	}
	if shown := fmt.Sprint(file.Values()); !strings.Contains(shown, "[-y db-server <secret-1> <secret-2>]") {
		t.Fatalf("the form has %s", shown)
	}
	for change, want := range map[string]string{
		`set ` + server + `.args ["db-server@2", "<secret-2>", "new", "<secret-1>"]`: "[db-server@2 plum new production]",
		`set ` + server + `.args ["db-server", "--pw=<secret-2>"]`:                   "[db-server --pw=plum]",
		`set ` + server + `.args ["-y", "<secret-2>"]`:                               "[-y plum]", // where the package would be in sight
		`set ` + server + `.args ["db-server", "/<secret-2>"]`:                       "would show",
		`set ` + server + `.args ["db-server", "[secret]"]`:                          "stands for a value",
		`set agents.defaults.prompt "Say <secret-2>"`:                                "would show",
	} {
		draft, err := file.Apply(changes(change))
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", change, err)
			}
			continue
		}
		c, err := draft.Load(home)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.Agents.Entries["main"].MCP.Servers["db"].Args); got != want {
			t.Errorf("%s gave %s, want %s", change, got, want)
		}
		var env strings.Builder
		for name, value := range draft.Variables {
			fmt.Fprintf(&env, "%s=%q\n", name, value)
		}
		saved, _ := open(t, draft.Text, env.String())
		if shown := fmt.Sprint(saved.Text(), saved.Values(), saved.ConcealValues(c.Values())); strings.Contains(shown, "plum") {
			t.Errorf("after %s, the file is shown as %s", change, shown)
		}
	}
}
