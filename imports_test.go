package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up, as docs/architecture.md does. A package may import
// those in lower layers, and those in its own folder. A name covers the folders below it, unless they have their own.
func layers() [][]string {
	return [][]string{
		{"internal", "docs"},
		{"channels"},
		{"config"},
		{"store", "routing"},
		{"scheduler", "agents", "bot/admin/approvals", "bot/admin/memories", "bot/admin/pairing", "bot/admin/sessions", "bot/admin/usage"},
		{"bot/access", "bot/lanes", "bot/stash", "bot/accounts", "bot/metrics", "bot/backup", "bot/openclaw", "bot/systemd", "bot/webhook", "bot/console"},
		{"bot/alerts", "bot/logins", "bot/attachments", "bot/delivery"},
		{"bot/conversation", "bot/housekeeping", "bot/cluster", "bot/editing"},
		{"bot/intake", "bot/jobs"},
		{"bot/toolbox", "bot/local"},
		{"bot/doctor", "bot/admin", "bot/commands"},
		{"bot/compare", "bot/setup"},
		{"bot"},
		{"bot/api", "bot/demo", "bot/bottest"},
		{"bot/cli"},
		{"bot/e2e", "bot/bench", "."},
	}
}

// place finds the listed name that covers a package, and its layer. A package of bot must be listed itself.
func place(t *testing.T, pkg string) (name string, layer int) {
	for name = pkg; ; name = name[:max(0, strings.LastIndex(name, "/"))] {
		layer = slices.IndexFunc(layers(), func(names []string) bool { return slices.Contains(names, name) })
		if name == "" || name == "bot" && pkg != "bot" {
			t.Fatalf("%s is in no layer: add it to layers and to docs/architecture.md", pkg)
		}
		if layer >= 0 {
			return name, layer
		}
	}
}

// adapter names the platform of a package that talks to one.
func adapter(pkg string) string {
	below, inChannels := strings.CutPrefix(pkg, "channels/")
	name, _, _ := strings.Cut(below, "/")
	if !inChannels || slices.Contains([]string{"markdown", "channeltest", "terminal"}, name) {
		return ""
	}
	return name
}

func TestImportsPointOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		from, below := strings.CutPrefix(fields[0], "roost/")
		if !below {
			from = "."
		}
		for _, to := range fields[1:] {
			if strings.Contains(to, "bbolt") && from != "store/kv/bolt" {
				t.Errorf("%s imports bbolt, which only store/kv/bolt may", from)
			}
			if strings.Contains(to, "/pgx/") && !strings.HasPrefix(from, "store/kv/postgres") {
				t.Errorf("%s imports pgx, which only store/kv/postgres may", from)
			}
			if to, ours := strings.CutPrefix(to, "roost/"); ours {
				checkImport(t, from, to)
			}
		}
	}
}

func checkImport(t *testing.T, from, to string) {
	fromName, fromLayer := place(t, from)
	toName, toLayer := place(t, to)
	if toName != fromName && toLayer >= fromLayer {
		t.Errorf("%s imports %s, which is not below it", from, to)
	}
	mayConnect := slices.Contains([]string{"bot/accounts", "bot/demo", "bot/e2e", "bot/bench"}, fromName)
	if adapter(to) != "" && adapter(to) != adapter(from) && !mayConnect {
		t.Errorf("%s imports the adapter %s", from, to)
	}
}
