// Package browser is the tool with which an agent uses pages that need JavaScript or a sign-in.
//
// Each profile has its own Chromium, which starts on first use and closes when idle. Each conversation has its own tab in it.
package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"roost/agents/tools"
	"roost/agents/tools/browser/chromium"
	"roost/agents/workspace/sandbox"
	"roost/config"
	"roost/internal/invalid"
)

const description = `Browse with a real web browser: navigate a website that needs JavaScript, sign in (login), fill in a form, or take a screenshot. ` +
	`It shows the page as text, with a number (ref) for each link, button and field. Actions: ` +
	`open (url); read (part, or text to find); click (ref); type (ref and text, or fields; submit); choose (ref, text: an option); ` +
	`press (text: a key); hover (ref); scroll (text: up, down, top or bottom); wait (text); back; screenshot; download (ref or url); ` +
	`close; reset (forget all logins).`

type action string

const (
	open       action = "open"
	read       action = "read"
	click      action = "click"
	typeText   action = "type"
	choose     action = "choose"
	press      action = "press"
	hover      action = "hover"
	scroll     action = "scroll"
	wait       action = "wait"
	back       action = "back"
	screenshot action = "screenshot"
	download   action = "download"
	closeTab   action = "close"
	reset      action = "reset"
)

func actions() []action {
	return []action{open, read, click, typeText, choose, press, hover, scroll, wait, back, screenshot, download, closeTab, reset}
}

type arguments struct {
	Action   action       `json:"action"`
	URL      string       `json:"url,omitempty"`
	Ref      chromium.Ref `json:"ref,omitempty"`
	Text     string       `json:"text,omitempty"`
	Fields   []field      `json:"fields,omitempty" jsonschema:"to fill in a whole form at once"`
	Submit   bool         `json:"submit,omitempty" jsonschema:"press Enter after typing"`
	Part     int          `json:"part,omitempty"`
	FullPage bool         `json:"fullPage,omitempty"`
	// Accept has no description: a result says when to use it.
	Accept bool `json:"accept,omitempty"`
}

type field struct {
	Ref  chromium.Ref `json:"ref"`
	Text string       `json:"text"`
}

// Tool is the browser tool. Without a pool it can only be described.
func (p *Pool) Tool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        "browser",
		Description: description,
		Groups:      []config.ToolPattern{tools.GroupWeb, "group:ui"},
		Effect:      tools.External,
		Literal:     []string{"text"},
		OnDemand:    true,
		Unavailable: p.unavailable,
		Flow:        tools.FlowOf(p.flow),
	}, p.run)
}

func (p *Pool) unavailable(*tools.Caller) string {
	if p == nil {
		return ""
	}
	switch _, err := p.find(); {
	case err == nil:
		return ""
	case errors.Is(err, sandbox.ErrUnavailable):
		return "this system cannot confine a browser"
	default:
		return "no browser is installed"
	}
}

// address is the one to open first, or nil if the arguments give none.
func (a arguments) address() (*url.URL, error) {
	text := strings.TrimSpace(a.URL)
	if text == "" {
		return nil, nil
	}
	if !strings.Contains(text, ":") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || !chromium.OnTheWeb(address) {
		return nil, invalid.Errorf("give a full URL that starts with https:// or http://")
	}
	return address, nil
}

// typed lists the words of the model's own that a call puts into a page.
func (a arguments) typed() []field {
	switch {
	case a.Action == typeText && a.Ref != 0:
		return append(slices.Clip(a.Fields), field{a.Ref, a.Text})
	case a.Action == typeText:
		return a.Fields
	case a.Action == click && a.Accept && a.Text != "": // the answer to a prompt
		return []field{{a.Ref, a.Text}}
	default:
		return nil
	}
}

func (a arguments) check() error {
	const maxFields = 50
	switch {
	case !slices.Contains(actions(), a.Action):
		return invalid.Errorf("unknown action %q; the actions are %v", a.Action, actions())
	case a.Action == open && strings.TrimSpace(a.URL) == "":
		return invalid.Errorf("open needs a url")
	case a.URL != "" && !slices.Contains([]action{open, read, screenshot, download}, a.Action):
		return invalid.Errorf("%s takes no url: it acts on the page that is open", a.Action)
	case a.Ref == 0 && (a.Action == click || a.Action == choose || a.Action == hover || a.Action == typeText && len(a.Fields) == 0):
		return invalid.Errorf("%s needs a ref: the element's number in the page's outline, such as 7 for [button 7: Save]", a.Action)
	case len(a.Fields) > 0 && a.Action != typeText:
		return invalid.Errorf("fields go with the action type")
	case len(a.Fields) > maxFields:
		return invalid.Errorf("give at most %d fields at once", maxFields)
	}
	return nil
}

func (p *Pool) run(ctx context.Context, c *tools.Caller, args arguments) (tools.Result, error) {
	if err := args.check(); err != nil {
		return tools.Result{}, err
	}
	address, err := args.address()
	if err != nil {
		return tools.Result{}, err
	}
	if args.Action == reset {
		return p.reset(ctx, c)
	}
	result, err := p.take(ctx, step{tool: p.Tool(), caller: c, arguments: args, address: address})
	if !errors.Is(err, chromium.ErrNoPage) {
		return result, err
	}
	if args.Action == closeTab {
		return tools.Textf("No page was open."), nil
	}
	return tools.Result{}, fmt.Errorf("%w: use open with a url. The browser closes when it is idle, but keeps its logins", err)
}

func (p *Pool) take(ctx context.Context, s step) (result tools.Result, err error) {
	s.instance, err = p.acquire(ctx, profileOf(s.caller), s.address != nil)
	if err != nil {
		return tools.Result{}, err
	}
	defer p.release(s.instance)
	err = s.instance.drive(ctx, s.caller.Item.Session, func(ctx context.Context, t *tab) error {
		s.tab = t
		result, err = s.run(ctx)
		return err
	})
	return result, err
}

func (p *Pool) reset(ctx context.Context, c *tools.Caller) (tools.Result, error) {
	owner := profileOf(c)
	p.closeIf(func(other profile) bool { return other == owner })
	dir := owner.dir(c.Config.Home)
	unlock, err := lock(ctx, p.store, dir)
	if err != nil {
		return tools.Result{}, err
	}
	defer unlock()
	if err := dir.remove(); err != nil {
		return tools.Result{}, err
	}
	return tools.Textf("The browser is closed, and its logins and site data here are deleted."), nil
}
