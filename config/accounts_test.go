package config_test

import (
	"fmt"
	"testing"

	"roost/config"
)

func TestLocalFileRootsArePartOfTheConnection(t *testing.T) {
	const file = `channels: {telegram: {trustedLocalFileRoots: [%s], accounts: {a: {}, b: {trustedLocalFileRoots: []}}}}`
	accounts := load(t, fmt.Sprintf(file, `/srv/a:b, "/srv/c d"`), "").Accounts()
	same(t, accounts[0].LocalFileRoots.Paths(), []string{"/srv/a:b", "/srv/c d"})
	same(t, accounts[1].LocalFileRoots.Paths(), nil)
	changed := load(t, fmt.Sprintf(file, "/srv/e"), "").Accounts()
	same(t, changed[0].Connection == accounts[0].Connection, false)
	same(t, changed[1].Connection == accounts[1].Connection, true)

	for root, want := range map[string]string{"files": "not an absolute path", "/": "would expose Roost's own files"} {
		_, err := config.Load(homeWith(t, fmt.Sprintf(file, root), ""))
		wantError(t, err, want)
	}
}

func TestOnlyDiscordAndMatrixHaveAutoThread(t *testing.T) {
	for _, section := range []string{
		`slack: {autoThread: true}`,
		`slack: {channels: {C1: {autoThread: false}}}`,
		`telegram: {autoThread: true, accounts: {a: {}}}`,
		`telegram: {accounts: {a: {groups: {"*": {autoThread: true}}}}}`,
	} {
		_, err := config.Load(homeWith(t, "channels: {"+section+"}", ""))
		wantError(t, err, "autoThread: only Discord or Matrix has this setting")
	}
}
