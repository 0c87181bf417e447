package exposure

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// AccountSite names all that one sign-in may reach: a registered domain with its subdomains, and its port if that is not a usual one.
func AccountSite(address *url.URL) string {
	site := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if domain, err := publicsuffix.EffectiveTLDPlusOne(site); err == nil {
		site = domain
	}
	if port := address.Port(); port != "" && port != "80" && port != "443" {
		return net.JoinHostPort(site, port)
	}
	return site
}

// InRequest reports that an address stands in the item itself, and that no outside text put it there.
func InRequest(item store.Item, address *url.URL) bool {
	links := wordLinks(item)
	if !item.Provenance.Exposed {
		links = append(links, item.Provenance.Links...)
	}
	return slices.ContainsFunc(ExactLinks([]string{address.String()}), func(link store.Link) bool { return slices.Contains(links, link) })
}

// accountsToAskAbout lists the accounts that a tool would use at some addresses, less those at sites that the config grants.
func accountsToAskAbout(c *tools.Caller, tool config.ToolName, addresses []*url.URL) []store.Target {
	var accounts []store.Target
	for _, address := range addresses {
		if !configGrants(c, address) {
			accounts = append(accounts, store.Target{Tool: tool, Site: AccountSite(address)})
		}
	}
	return accounts
}

// outsideAccounts leaves out the recipients that are signed in, since leave to use an account covers typing there.
func outsideAccounts(flow tools.Flow) []*url.URL {
	return slices.DeleteFunc(slices.Clone(flow.Recipients), func(recipient *url.URL) bool {
		return slices.ContainsFunc(flow.SignedIn, func(address *url.URL) bool { return address.Host == recipient.Host })
	})
}
