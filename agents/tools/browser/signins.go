package browser

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"roost/agents/exposure"
	"roost/agents/tools/browser/chromium"
	"roost/config"
)

// Cookies do not tell where a browser is signed in, since nearly every site gives them to strangers too.
// But every sign-in is made through this tool, so a profile notes each site that it sees one at.

// signIns are the sites at which a profile is signed in, as exposure.AccountSite names them.
type signIns []string

func (s signIns) cover(address *url.URL) bool {
	return address != nil && slices.Contains(s, exposure.AccountSite(address))
}

// signInsFile lies where Chromium cannot write.
func (d profileDir) signInsFile() string { return filepath.Join(string(d), "sign-ins") }

func (d profileDir) signIns() (signIns, error) {
	text, err := os.ReadFile(d.signInsFile())
	return strings.Fields(string(text)), err
}

// addSignIns needs the profile's lock.
func (d profileDir) addSignIns(addresses []*url.URL) error {
	known, err := d.signIns()
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	sites := known
	for _, address := range addresses {
		if !sites.cover(address) {
			sites = append(sites, exposure.AccountSite(address))
		}
	}
	if len(sites) == len(known) && !isNew {
		return nil
	}
	next := d.signInsFile() + ".new"
	if err := os.WriteFile(next, []byte(strings.Join(sites, "\n")), 0o600); err != nil {
		return err
	}
	return os.Rename(next, d.signInsFile())
}

// enrolSignIns starts the list of a profile that has none. Any cookie that it has already may be a sign-in.
func (in *instance) enrolSignIns(ctx context.Context) error {
	if _, err := in.dir.signIns(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	sites, err := in.browser.CookieSites(ctx)
	if err != nil {
		return err
	}
	return in.dir.addSignIns(sites)
}

// noteSignIns records the sites at which the step has shown a sign-in.
func (s *step) noteSignIns() error {
	sites := s.tab.TakeSignIns()
	if len(sites) == 0 {
		return nil
	}
	return s.instance.dir.addSignIns(sites)
}

// signInClues are compiled on first use, to keep them out of every start.
var signInClues = sync.OnceValue(func() (c struct{ form, link, parameter *regexp.Regexp }) {
	const signIn = `(?:log|sign)[-_]?(?:in|on)|saml2?|sso`
	c.form = regexp.MustCompile(`(?i)(?:\b|_)(?:` + signIn + `)(?:\b|_)`)
	c.link = regexp.MustCompile(`(?i)(?:\b|_)(?:` + signIn + `|o?auth\w*|magic\w*|verify|confirm|callback|session|invit\w+|reset|token)(?:\b|_)`)
	c.parameter = regexp.MustCompile(`(?i)[?&#](?:[\w-]*(?:token|ticket|jwt|otp|secret)|code|key|auth|sid|session|signature)=[^&#]{6}`)
	return c
})

// signsIn recognises a request that brings a site a credential: a sign-in form, a link from a mail, or another site's word for the person.
func signsIn(r chromium.Request) bool {
	clues := signInClues()
	if r.Method == http.MethodPost && clues.form.MatchString(r.Address.Path) {
		return true
	}
	if !r.Navigates {
		return false
	}
	rest := r.Address.RequestURI() + "#" + r.Address.Fragment
	isRandom := config.LooksRandom(strings.NewReplacer("-", "", "_", "").Replace(rest)) // a UUID counts too
	return r.Address.User != nil || clues.parameter.MatchString(rest) || isRandom && clues.link.MatchString(r.Address.Path)
}
