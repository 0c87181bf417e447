package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"roost/agents/exposure"
	"roost/agents/tools"
	"roost/agents/tools/browser/chromium"
	"roost/internal/excerpt"
)

// flow has an address and typing count as outward, and so all that may change something where the browser is signed in.
// Elsewhere the other actions only pick among what the page offers.
func (p *Pool) flow(c *tools.Caller, args arguments) tools.Flow {
	address, err := args.address()
	if err != nil || args.check() != nil || args.Action == closeTab || args.Action == reset {
		return tools.Flow{}
	}
	flow := tools.Flow{Brings: tools.Service}
	var reached []*url.URL
	if address != nil {
		flow.Addresses = []string{address.String()}
		if mayAct(c, address) {
			reached = append(reached, address)
		}
	}
	owner := profileOf(c)
	if t := p.tabOf(owner, c.Item.Session); t != nil {
		for _, f := range args.typed() {
			// Nothing can be typed into an element that has no address.
			if recipient := t.AddressOf(f.Ref); recipient != nil {
				flow.Recipients = append(flow.Recipients, recipient)
			}
		}
		reached = append(reached, t.reachedBy(args)...)
		flow.Subject = t.describe(args)
	}
	signedIn, err := owner.dir(c.Config.Home).signIns()
	if err == nil || errors.Is(err, fs.ErrNotExist) { // without the list, any site may be on it
		reached = slices.DeleteFunc(reached, func(address *url.URL) bool { return !signedIn.cover(address) })
	}
	flow.SignedIn = reached
	return flow
}

// mayAct reports an address that outside text may have chosen for what opening it does, as with /unsubscribe?list=7.
func mayAct(c *tools.Caller, address *url.URL) bool {
	isFrontPage := address.RequestURI() == "/" && address.Fragment == ""
	return !isFrontPage && !exposure.InRequest(c.Item, address)
}

// operates reports an action that uses a page's controls. A link counts, since a script may do anything on a click.
func (a arguments) operates() bool {
	return slices.Contains([]action{click, typeText, choose, press}, a.Action) || a.Action == download && a.Ref != 0
}

// refs lists the elements that a call names.
func (a arguments) refs() []chromium.Ref {
	var refs []chromium.Ref
	for _, f := range a.Fields {
		refs = append(refs, f.Ref)
	}
	if a.Ref != 0 {
		refs = append(refs, a.Ref)
	}
	return refs
}

// reachedBy lists the page and the frames whose controls a call would use.
func (t *tab) reachedBy(args arguments) []*url.URL {
	if !args.operates() {
		return nil
	}
	reached := []*url.URL{t.Address()}
	for _, ref := range args.refs() {
		reached = append(reached, t.AddressOf(ref))
	}
	if args.Action == press { // any frame may have the focus
		reached = append(reached, t.FrameAddresses()...)
	}
	return slices.DeleteFunc(reached, func(address *url.URL) bool { return address == nil })
}

// describe names the page and the elements that a call would use, whose numbers tell a person nothing.
func (t *tab) describe(args arguments) string {
	const longest = 200
	if !args.operates() {
		return ""
	}
	lines := []string{"On " + excerpt.Marked(t.seen.URL, longest)}
	outline := strings.Join(t.seen.Lines, "\n")
	for _, ref := range args.refs() {
		element := regexp.MustCompile(fmt.Sprintf(`\[[\w-]+ %d\b.*?\]`, ref))
		// A page's text can imitate an element, so the real one may be any of these.
		for _, found := range element.FindAllString(outline, 3) {
			lines = append(lines, excerpt.Marked(found, longest))
		}
	}
	return strings.Join(lines, "\n")
}

// entersSignIn picks the addresses by which a step would lead on to an account that nobody has let it use.
func (s *step) entersSignIn(ctx context.Context) (func(*url.URL) bool, error) {
	signedIn, err := s.instance.dir.signIns()
	if err != nil {
		return nil, err
	}
	// From a site with a sign-in, a step goes where that site sends it, as to its payment service.
	if s.Action == back || slices.ContainsFunc(s.tab.reachedBy(s.arguments), signedIn.cover) {
		return func(*url.URL) bool { return false }, nil
	}
	from := cmp.Or(s.address, s.tab.Address())
	var closed signIns
	for _, site := range signedIn {
		if from != nil && site == exposure.AccountSite(from) {
			continue
		}
		ruling, err := exposure.Rule(ctx, s.caller, s.tool, tools.Flow{SignedIn: []*url.URL{{Host: site}}}, nil)
		if err != nil {
			return nil, err
		}
		if ruling.Needs != nil {
			closed = append(closed, site)
		}
	}
	return closed.cover, nil
}
