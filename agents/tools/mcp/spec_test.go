package mcp

import (
	"testing"

	"roost/config"
)

func TestAServersErrorDoesNotQuoteItsArguments(t *testing.T) {
	s := spec{MCPServer: config.MCPServer{Command: "npx", Args: []string{"db-server", "/srv/shop", "plum"}}}
	got := s.maskError(`db-server: "plum" does not open /srv/shop; call a plumber`)
	if want := `db-server: "[secret]" does not open /srv/shop; call a plumber`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
