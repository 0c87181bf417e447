package exposure

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"
	"strings"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// Ruling says whether a call may go ahead unseen.
type Ruling struct {
	// Needs, if set, is what someone must first agree to.
	Needs *Request
	// OnGrant reports that the call requests an address of the model's making, at a site that has been granted.
	OnGrant bool
}

// Rule decides on a call. recent are the links that the caller's turn has met and not yet stored.
func Rule(ctx context.Context, c *tools.Caller, tool tools.Tool, flow tools.Flow, recent []store.Link) (Ruling, error) {
	outward := flow.Target != store.Target{} || len(flow.Addresses)+len(flow.Mentions)+len(flow.Recipients)+len(flow.SignedIn) > 0
	if !c.Exposed || !outward || tools.Granted(c, tool) {
		return Ruling{}, nil
	}
	targets := []store.Target{flow.Target}
	sendsWords := true
	if flow.Target == (store.Target{}) {
		madeUp, err := madeUpAddresses(ctx, c, slices.Concat(flow.Addresses, flow.Mentions), recent)
		if err != nil {
			return Ruling{}, err
		}
		sendsWords = len(madeUp)+len(flow.Recipients) > 0
		if !sendsWords && len(flow.SignedIn) == 0 {
			return Ruling{}, nil
		}
		targets = slices.Concat(accountsToAskAbout(c, tool.Name, flow.SignedIn), sitesToAskAbout(c, slices.Concat(madeUp, outsideAccounts(flow))))
	}
	return store.Read(c.Store, func(tx *store.Tx) (Ruling, error) {
		request, err := requestOf(tx, c)
		if err != nil {
			return Ruling{}, err
		}
		for _, target := range targets {
			request.Permit.Target = target
			if !slices.Contains(c.Allowed, target) && !tx.Granted(request.Permit) {
				return Ruling{Needs: &request}, nil
			}
		}
		return Ruling{OnGrant: sendsWords}, nil
	})
}

// madeUpAddresses picks the addresses for which neither the conversation nor the operator vouches.
func madeUpAddresses(ctx context.Context, c *tools.Caller, texts []string, recent []store.Link) ([]*url.URL, error) {
	var madeUp []*url.URL
	for _, text := range texts {
		address, ok := parse(text)
		if !ok {
			continue
		}
		link := digest(address.String())
		vouched, err := store.Read(c.Store, func(tx *store.Tx) ([]store.Link, error) { return tx.Vouched(c.Item, []store.Link{link}) })
		if err != nil {
			return nil, err
		}
		if len(vouched) == 0 && !slices.Contains(recent, link) && !operatorVouches(ctx, c, link) {
			madeUp = append(madeUp, address)
		}
	}
	return madeUp, nil
}

// sitesToAskAbout lists the sites of some addresses, less those that the config grants.
func sitesToAskAbout(c *tools.Caller, addresses []*url.URL) []store.Target {
	var sites []store.Target
	for _, address := range addresses {
		if !configGrants(c, address) {
			sites = append(sites, store.Target{Site: strings.TrimSuffix(strings.ToLower(address.Host), ":"+usualPort(address))})
		}
	}
	return sites
}

func configGrants(c *tools.Caller, address *url.URL) bool {
	standing := slices.Concat(c.Config.Tools.Grants.Sites, c.Agent().Tools.Grants.Sites)
	hostAndPort := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), usualPort(address)))
	return slices.ContainsFunc(standing, func(site config.Host) bool { return site.Covers(hostAndPort) })
}

func usualPort(address *url.URL) string {
	if address.Scheme == "http" {
		return "80"
	}
	return "443"
}
