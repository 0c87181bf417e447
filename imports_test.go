package main

import (
	"os/exec"
	"strings"
	"testing"
)

// layer ranks a package. Imports point down, or stay within one top-level folder.
func layer(pkg string) int {
	top, below, _ := strings.Cut(strings.TrimPrefix(pkg, "roost/"), "/")
	if top == "bot" {
		return map[string]int{"": 4, "backup": 4, "openclaw": 4, "systemd": 4, "console": 4, "demo": 5, "api": 5, "cli": 6, "e2e": 7, "bench": 7}[below]
	}
	return map[string]int{"channels": 0, "config": 1, "store": 2, "routing": 2, "scheduler": 3, "agents": 3, "roost": 7}[top]
}

func adapter(pkg string) string {
	for _, name := range []string{"telegram", "slack", "discord"} {
		if strings.HasPrefix(pkg, "roost/channels/"+name) {
			return name
		}
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	top := func(pkg string) string { return strings.Split(pkg+"/", "/")[1] }
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		from := fields[0]
		for _, to := range fields[1:] {
			switch {
			case strings.Contains(to, "bbolt") && from != "roost/store/kv/bolt":
				t.Errorf("%s imports bbolt, which only store/kv/bolt may", from)
			case !strings.HasPrefix(to, "roost/"):
			case layer(to) > layer(from), layer(to) == layer(from) && top(to) != top(from):
				t.Errorf("%s imports %s, which is not below it", from, to)
			case adapter(to) != "" && adapter(to) != adapter(from) && top(from) != "bot":
				t.Errorf("%s imports the adapter %s", from, to)
			}
		}
	}
}
