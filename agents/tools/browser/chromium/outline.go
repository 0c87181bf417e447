package chromium

import (
	"cmp"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

const (
	// maxOutlineChars and maxFrames bound the work that one page can cause.
	maxOutlineChars = 1_000_000
	maxFrames       = 20
)

//go:embed outline.js
var outlineScript string

// Ref is the number of an element in an outline. A tab never gives one number to two elements.
type Ref int

// Outline is a page as text, with a Ref for each element that can be used.
type Outline struct {
	URL, Title string
	// Document differs after each load.
	Document string
	Status   int
	// Failure is Chromium's reason if the page could not be loaded.
	Failure string
	Lines   []string
	// Addresses are those of the links, if they were asked for.
	Addresses map[Ref]string
	// Anchor is the line to which the address's fragment points, or zero.
	Anchor int
}

// document is the script's hold on what one frame shows. It is of no use once the frame shows something else.
type document struct {
	page   *page
	handle objectID
	// address is where the frame's content came from, and so who gets what is typed into it.
	address *url.URL
}

type objectID string

// span is the refs from first up to end, which one document gave out.
type span struct {
	first, end Ref
	document   document
}

type frameTree struct {
	Frame struct {
		ID                                         frameID
		LoaderID, URL, URLFragment, UnreachableURL string
	}
	ChildFrames []frameTree
}

// Read outlines the page and its frames. withAddresses adds each link's address.
func (t *Tab) Read(ctx context.Context, withAddresses bool) (Outline, error) {
	const attempts = 3 // a page may move on while it is being read
	for attempt := 1; ; attempt++ {
		outline, err := t.read(ctx, withAddresses)
		_, refused := errors.AsType[*protocolError](err)
		if !refused && !errors.Is(err, errPageClosed) || attempt == attempts {
			return outline, err
		}
		if err := t.Settle(ctx); err != nil {
			return Outline{}, err
		}
	}
}

func (t *Tab) read(ctx context.Context, withAddresses bool) (Outline, error) {
	p, err := t.top()
	if err != nil {
		return Outline{}, err
	}
	var frames struct{ FrameTree frameTree }
	if err := p.call(ctx, "Page.getFrameTree", nil, &frames); err != nil {
		return Outline{}, err
	}
	main := frames.FrameTree.Frame
	r := reader{tab: t, page: p, withAddresses: withAddresses, room: maxOutlineChars}
	r.URL = cmp.Or(main.UnreachableURL, main.URL+main.URLFragment)
	r.Document = main.LoaderID
	r.Addresses = map[Ref]string{}

	t.browser.mu.Lock()
	if p.loader != main.LoaderID {
		p.loader = main.LoaderID
		p.spans = nil
	}
	r.Status = p.status
	failure := p.failure
	t.browser.mu.Unlock()

	if main.UnreachableURL != "" {
		r.Failure = cmp.Or(failure, "no reason given")
		return r.Outline, nil
	}
	err = r.readFrame(ctx, frames.FrameTree, nil)
	return r.Outline, err
}

// reader builds one outline.
type reader struct {
	Outline
	tab           *Tab
	page          *page
	withAddresses bool
	room, frames  int
}

// frameOutline is what the script finds in one frame.
type frameOutline struct {
	Title     string
	NextRef   Ref
	Addresses map[Ref]string
	// SignsOut reports that the frame offers to sign out, if only in a closed menu.
	SignsOut bool
	Lines    []struct {
		Text   string
		Anchor bool
		// Frame, counted from one, is set if the line stands for an inner frame.
		Frame int
	}
}

func (r *reader) readFrame(ctx context.Context, tree frameTree, outer *url.URL) error {
	d, err := r.page.enter(ctx, tree.Frame.ID)
	if err != nil {
		return err
	}
	d.address = cmp.Or(webAddress(tree.Frame.URL), outer) // a frame without an address of its own was written by the page around it
	var found frameOutline
	if err := d.get(ctx, &found, "outline", r.tab.nextRef, r.room, r.withAddresses); err != nil {
		return err
	}
	r.record(span{r.tab.nextRef, found.NextRef, d})
	if found.SignsOut {
		r.tab.noteSignIn(d)
	}
	maps.Copy(r.Addresses, found.Addresses)
	isMain := tree.Frame.ID == r.page.id
	if isMain {
		r.Title = found.Title
	}
	for _, line := range found.Lines {
		r.room -= len(line.Text)
	}
	for _, line := range found.Lines {
		if line.Anchor && isMain {
			r.Anchor = max(0, len(r.Lines)-1) // a target often comes just after its heading
		}
		if line.Frame == 0 {
			r.Lines = append(r.Lines, line.Text)
		} else if err := r.readInner(ctx, d, tree, line.Frame); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) record(s span) {
	if s.end > s.first {
		r.tab.nextRef = s.end
		r.tab.browser.mu.Lock()
		defer r.tab.browser.mu.Unlock()
		r.page.spans = append(r.page.spans, s)
	}
}

// readInner adds a frame's lines. A frame that is not ready does not spoil the page's outline.
func (r *reader) readInner(ctx context.Context, outer document, tree frameTree, number int) error {
	r.frames++
	if r.frames > maxFrames {
		r.Lines = append(r.Lines, "(a frame, left out: the page has too many)")
		return nil
	}
	inner, err := outer.innerFrame(ctx, tree, number)
	if err == nil {
		r.Lines = append(r.Lines, "(frame)")
		err = r.readFrame(ctx, inner, outer.address)
		r.Lines = append(r.Lines, "(end of frame)")
	}
	if _, refused := errors.AsType[*protocolError](err); refused {
		r.Lines = append(r.Lines, "(a frame that did not load)")
		return nil
	}
	return err
}

func (d document) innerFrame(ctx context.Context, tree frameTree, number int) (frameTree, error) {
	element, err := d.invoke(ctx, false, "frame", number)
	if err != nil {
		return frameTree{}, err
	}
	var described struct{ Node struct{ FrameID frameID } }
	if err := d.page.call(ctx, "DOM.describeNode", params{"objectId": element.ObjectID}, &described); err != nil {
		return frameTree{}, err
	}
	i := slices.IndexFunc(tree.ChildFrames, func(child frameTree) bool { return child.Frame.ID == described.Node.FrameID })
	if i < 0 || tree.ChildFrames[i].Frame.UnreachableURL != "" {
		return frameTree{}, &protocolError{"the frame has no content"}
	}
	return tree.ChildFrames[i], nil
}

// evaluation is the outcome of running a script.
type evaluation struct {
	Result           remoteValue
	ExceptionDetails *struct{ Exception remoteValue }
}

type remoteValue struct {
	ObjectID    objectID
	Value       json.RawMessage
	Description string
}

// err gives the script's own words if it has thrown a string.
func (e evaluation) err() error {
	if e.ExceptionDetails == nil {
		return nil
	}
	thrown := e.ExceptionDetails.Exception
	var words string
	if json.Unmarshal(thrown.Value, &words) != nil {
		words = "the page could not be read: " + quote(thrown.Description)
	}
	return errors.New(words)
}

// enter loads the script into a frame, in a world that the page's own scripts can neither see nor change.
func (p *page) enter(ctx context.Context, frame frameID) (document, error) {
	var world struct{ ExecutionContextID int }
	if err := p.call(ctx, "Page.createIsolatedWorld", params{"frameId": frame, "worldName": "roost"}, &world); err != nil {
		return document{}, err
	}
	var loaded evaluation
	if err := p.call(ctx, "Runtime.evaluate", params{"expression": outlineScript, "contextId": world.ExecutionContextID}, &loaded); err != nil {
		return document{}, err
	}
	return document{page: p, handle: loaded.Result.ObjectID}, loaded.err()
}

// invoke calls one of the script's functions.
func (d document) invoke(ctx context.Context, byValue bool, function string, args ...any) (remoteValue, error) {
	var outcome evaluation
	err := d.page.call(ctx, "Runtime.callFunctionOn", params{
		"objectId": d.handle, "returnByValue": byValue, "userGesture": true,
		"functionDeclaration": "function (name, args) { return this[name](...(args ?? [])) }",
		"arguments":           []params{{"value": function}, {"value": args}},
	}, &outcome)
	if err != nil {
		return remoteValue{}, err
	}
	return outcome.Result, outcome.err()
}

// get is invoke for a function that returns data.
func (d document) get(ctx context.Context, result any, function string, args ...any) error {
	returned, err := d.invoke(ctx, true, function, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal(returned.Value, result)
}

// documentOf finds the document that gave out a ref. Anyone may call it.
func (t *Tab) documentOf(ref Ref) (document, error) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, p := range t.pages {
		for _, s := range p.spans {
			if s.first <= ref && ref < s.end {
				return s.document, nil
			}
		}
	}
	return document{}, staleRef(ref)
}

func staleRef(ref Ref) error {
	return fmt.Errorf("the page has no element %d now: read it again, and use a number from that outline", ref)
}

// AddressOf is the address of the page or frame that holds an element, or nil if there is none. Anyone may call it.
func (t *Tab) AddressOf(ref Ref) *url.URL {
	d, _ := t.documentOf(ref) // the zero document has no address
	return d.address
}

// Address is that of the topmost page now, which may have moved on since it was read, or nil. Anyone may call it.
func (t *Tab) Address() *url.URL {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, p := range slices.Backward(t.pages) {
		if p.address != nil { // a pop-up without one was written by the page that opened it
			return p.address
		}
	}
	return nil
}

// FrameAddresses has AddressOf for every element that has been read. Anyone may call it.
func (t *Tab) FrameAddresses() []*url.URL {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	var addresses []*url.URL
	for _, p := range t.pages {
		for _, s := range p.spans {
			addresses = append(addresses, s.document.address)
		}
	}
	return addresses
}

// webAddress is where a frame with a URL got its content, or nil if that was not the web.
func webAddress(text string) *url.URL {
	address, err := url.Parse(strings.TrimPrefix(text, "blob:"))
	if err != nil || !OnTheWeb(address) {
		return nil
	}
	return address
}
