package exposure

import (
	"net/url"
	"testing"
)

func TestASignInReachesItsRegisteredDomain(t *testing.T) {
	for host, want := range map[string]string{
		"Login.Shop.co.uk.:443": "shop.co.uk",
		"ana.github.io":         "ana.github.io",
		"192.168.1.5:8080":      "192.168.1.5:8080",
		"nas":                   "nas",
	} {
		if got := AccountSite(&url.URL{Host: host}); got != want {
			t.Errorf("%s is at %s, want %s", host, got, want)
		}
	}
}
