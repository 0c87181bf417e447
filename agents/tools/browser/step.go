package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"roost/agents/tools"
	"roost/agents/tools/browser/chromium"
	"roost/agents/tools/web"
	"roost/channels"
	"roost/internal/excerpt"
)

// step is one call of the tool.
type step struct {
	arguments
	tool     tools.Tool
	caller   *tools.Caller
	address  *url.URL
	instance *instance
	tab      *tab
	// notes are sentences for the model on what happened beside the page.
	notes []string
}

func (s *step) run(ctx context.Context) (tools.Result, error) {
	if s.Action == closeTab {
		s.instance.closeTab(s.caller.Item.Session)
		return tools.Textf("Closed."), nil
	}
	const longestAddress = 8 << 10
	s.noteUnseen()
	rules, err := s.rules(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	s.tab.Follow(rules)
	result, err := s.perform(ctx)
	if err := s.noteSignIns(); err != nil {
		return tools.Result{}, err
	}
	if to := s.tab.TakeStopped(); to != nil { // as an error, since a result would vouch for the address
		err = fmt.Errorf("this leads to another site; to go on, open %s", excerpt.Marked(to.Redacted(), longestAddress))
	}
	notes := slices.Concat(s.instance.takeNotes(), s.tab.TakeNotes(), s.notes)
	if err != nil && len(notes) > 0 {
		return tools.Result{}, fmt.Errorf("%s\n%w", strings.Join(notes, "\n"), err)
	}
	result.Text = strings.TrimSpace(strings.Join(append(notes, result.Text), "\n"))
	return result, err
}

func (s *step) rules(ctx context.Context) (chromium.Rules, error) {
	entersSignIn, err := s.entersSignIn(ctx)
	if err != nil {
		return chromium.Rules{}, err
	}
	leavesGrant := s.stops()
	rules := chromium.Rules{
		Accept: s.Accept, SignsIn: signsIn,
		Stops: func(to *url.URL) bool { return leavesGrant(to) || entersSignIn(to) },
	}
	if s.Action == click && len(s.typed()) > 0 {
		rules.Answer = s.Text
		rules.AnswerFor = s.tab.AddressOf(s.Ref)
	}
	return rules, nil
}

func (s *step) perform(ctx context.Context) (tools.Result, error) {
	if s.address != nil {
		if err := s.tab.Open(ctx, s.address); err != nil {
			return tools.Result{}, err
		}
		if err := s.tab.Settle(ctx); err != nil {
			return tools.Result{}, err
		}
		if s.keepDownloads() { // the address was a file's, so the tab shows what it did before
			return tools.Result{}, nil
		}
	}
	if err := s.act(ctx); err != nil {
		return tools.Result{}, err
	}
	if gotFile := s.keepDownloads(); !gotFile && s.Action == download {
		s.notes = append(s.notes, "No file has come.")
	}
	searching := s.Action == read && s.Text != ""
	page, err := s.tab.Read(ctx, searching)
	if err != nil {
		return tools.Result{}, err
	}
	before := s.tab.seen
	s.tab.seen = page
	if err := s.checkConnections(page); err != nil {
		return tools.Result{}, err
	}
	v := newView(page, s.caller.PageSize)
	switch {
	case s.Action == screenshot:
		return s.screenshot(ctx, v)
	case searching:
		return tools.Result{Text: v.matches(s.Text)}, nil
	case s.Action == read || s.Action == open:
		text, err := v.part(s.Part)
		return tools.Result{Text: text}, err
	default:
		return tools.Result{Text: v.changesSince(before)}, nil
	}
}

// act does what the action says to the page, and waits for the page to respond.
func (s *step) act(ctx context.Context) error {
	var err error
	switch s.Action {
	case click:
		err = s.tab.Click(ctx, s.Ref)
	case typeText:
		err = s.fill(ctx)
	case choose:
		err = s.tab.Choose(ctx, s.Ref, s.Text)
	case press:
		err = s.press(ctx)
	case hover:
		err = s.tab.Hover(ctx, s.Ref)
	case scroll:
		err = s.tab.Scroll(ctx, s.Ref, chromium.Direction(strings.ToLower(s.Text)))
	case wait:
		err = s.wait(ctx)
	case back:
		err = s.tab.Back(ctx)
	case download:
		err = s.download(ctx)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return s.tab.Settle(ctx)
}

func (s *step) fill(ctx context.Context) error {
	for i, f := range s.typed() {
		if err := s.tab.Type(ctx, f.Ref, f.Text); err != nil {
			if i > 0 {
				s.notes = append(s.notes, fmt.Sprintf("Only the fields before %d were filled in.", f.Ref))
			}
			return err
		}
	}
	if !s.Submit {
		return nil
	}
	return s.tab.Press(ctx, "Enter")
}

func (s *step) press(ctx context.Context) error {
	if s.Ref != 0 {
		if err := s.tab.Focus(ctx, s.Ref); err != nil {
			return err
		}
	}
	return s.tab.Press(ctx, s.Text)
}

// download follows a link or a button. If that, or the step's address, has led to a page or a picture, it saves that.
func (s *step) download(ctx context.Context) error {
	if s.Ref == 0 && s.address == nil {
		return s.tab.Save(ctx)
	}
	if s.Ref != 0 {
		if err := s.tab.Click(ctx, s.Ref); err != nil {
			return err
		}
		if err := s.tab.Settle(ctx); err != nil {
			return err
		}
	}
	page, err := s.tab.Read(ctx, false)
	if err != nil || page.Document == s.tab.seen.Document || page.Failure != "" || page.Status != http.StatusOK {
		return err
	}
	return s.tab.Save(ctx)
}

// wait returns when the page shows the step's text or, if it gives none, after a moment.
func (s *step) wait(ctx context.Context) error {
	if s.Text == "" {
		channels.Pause(ctx, 3*time.Second)
		return nil
	}
	limit := s.instance.config.Tools.Browser.PageTimeout
	for deadline := time.Now().Add(limit.Std()); time.Now().Before(deadline); channels.Pause(ctx, time.Second/2) {
		page, err := s.tab.Read(ctx, false)
		if err != nil || slices.ContainsFunc(page.Lines, containing(s.Text)) {
			return err
		}
	}
	s.notes = append(s.notes, fmt.Sprintf("That text did not appear within %s.", limit))
	return nil
}

// checkConnections fails if the page did not load, and otherwise notes the hosts that the guard kept it from.
func (s *step) checkConnections(page chromium.Outline) error {
	const longest = 300
	failures := s.instance.takeFailures()
	if page.Failure != "" {
		cause := errors.New(page.Failure)
		if address, err := url.Parse(page.URL); err == nil && failures[address.Hostname()] != nil {
			cause = failures[address.Hostname()]
		}
		return fmt.Errorf("%s did not load: %w", excerpt.Marked(page.URL, longest), cause)
	}
	maps.DeleteFunc(failures, func(_ string, err error) bool { return !web.Refused(err) })
	if len(failures) > 0 {
		hosts := strings.Join(slices.Sorted(maps.Keys(failures)), ", ")
		s.notes = append(s.notes, "The page was kept from private addresses that tools.web.allowHosts does not list: "+excerpt.Marked(hosts, longest))
	}
	return nil
}
