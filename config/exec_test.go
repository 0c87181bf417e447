package config_test

import (
	"path/filepath"
	"testing"

	"roost/config"
)

func TestAnAgentsExecKeysWin(t *testing.T) {
	c, err := config.Load(homeWith(t, `
tools:
  exec: {network: true, env: {A: b}, readPaths: [/srv/books]}
agents:
  entries:
    plain: {}
    strict: {tools: {exec: {network: false, timeoutSeconds: 5, readPaths: []}}}
`, ""))
	must(t, err)
	env := map[string]config.Secret{"A": "b"}
	caps := config.Caps{MaxProcesses: 2048, MaxDiskMB: 10240}
	same(t, c.Agents.Entries["plain"].Tools.Exec, config.Exec{TimeoutSeconds: 120, Network: true, Env: env, ReadPaths: []string{"/srv/books"}, Caps: caps})
	same(t, c.Agents.Entries["strict"].Tools.Exec, config.Exec{TimeoutSeconds: 5, Env: env, ReadPaths: []string{}, Caps: caps})
}

func TestBadExecSettings(t *testing.T) {
	home, elsewhere := homeWith(t, "", ""), t.TempDir()
	home.ConfigFile = filepath.Join(elsewhere, "roost.yaml")
	for settings, want := range map[string]string{
		"readPaths: [/]":                                       "readPaths[0]: / would expose",
		"readPaths: [" + elsewhere + "]":                       "would expose",
		"writePaths: [" + home.WorkspaceDir("other") + "]":     "would expose",
		"writePaths: [data]":                                   "not an absolute path",
		"writePaths: [/srv/data], readPaths: [/srv/data/kept]": "is inside /srv/data",
		"timeoutSeconds: 0":                                    "more than zero",
		"timeoutSeconds: 99999999999":                          "at most 86400",
		"env: {A=b: c}":                                        "NAME: value",
	} {
		_, err := config.Parse(home, []byte("tools: {exec: {"+settings+"}}"))
		wantError(t, err, want)
		_, err = config.Parse(home, []byte("agents: {entries: {a: {tools: {exec: {"+settings+"}}}}}"))
		wantError(t, err, want)
	}
}
