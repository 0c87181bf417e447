package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"time"
)

// maxPopups is how many pages a tab may have open above its first.
const maxPopups = 3

const noteNewWindow = "This opened in a new window. Go back to close it."

// frameID names a frame. A page has the id of its main frame.
type frameID string

// event has the fields of all the events that matter here.
type event struct {
	SessionID  sessionID
	TargetInfo struct{ TargetID, OpenerID frameID }
	FrameID    frameID
	Frame      struct {
		ID  frameID
		URL string
	}
	// Type is that of a request, or of a dialog.
	Type      string
	RequestID string
	Request   struct{ URL, URLFragment, Method string }
	Response  struct{ Status int }
	ErrorText string

	URL, Message, DefaultPrompt string

	GUID, SuggestedFilename, State string
	ReceivedBytes, TotalBytes      float64
}

func (b *Browser) onEvent(m message) {
	var e event
	_ = json.Unmarshal(m.Params, &e) // other events use some of these names for other types
	b.mu.Lock()
	defer b.mu.Unlock()
	switch m.Method {
	case "Target.attachedToTarget":
		b.attach(e)
	case "Target.detachedFromTarget":
		if p := b.pages[e.SessionID]; p != nil {
			p.remove(errPageClosed)
		}
	case "Browser.downloadWillBegin":
		b.beginDownload(e)
	case "Browser.downloadProgress":
		b.trackDownload(e)
	default:
		if p := b.pages[m.Session]; p != nil {
			p.onEvent(m.Method, e)
		}
	}
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// attach sets up a new page, and puts a pop-up on top of the tab that opened it.
func (b *Browser) attach(e event) {
	p := &page{browser: b, id: e.TargetInfo.TargetID, session: e.SessionID, requests: map[string]bool{}, lastActive: time.Now()}
	p.life, p.end = context.WithCancelCause(context.Background())
	b.pages[p.session] = p
	p.send("Page.enable", nil)
	p.send("Inspector.enable", nil)
	p.send("Network.enable", params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})
	p.send("Fetch.enable", params{"patterns": []params{{"resourceType": "Document"}}})
	p.send("Page.setInterceptFileChooserDialog", params{"enabled": true})
	p.send("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	p.send("Runtime.runIfWaitingForDebugger", nil)
	if e.TargetInfo.OpenerID == "" {
		return
	}
	opener := b.pageByID(e.TargetInfo.OpenerID)
	switch {
	case opener == nil || opener.tab == nil:
		p.close(errPageClosed)
	case len(opener.tab.pages) > maxPopups:
		opener.tab.note("A pop-up was blocked: too many are open. Go back to close one.")
		p.close(errPageClosed)
	default:
		opener.tab.push(p)
		opener.tab.note(noteNewWindow)
	}
}

func (b *Browser) pageByID(id frameID) *page {
	for _, p := range b.pages {
		if p.id == id {
			return p
		}
	}
	return nil
}

func (p *page) onEvent(method string, e event) {
	inMainFrame := e.FrameID == p.id
	switch method {
	case "Page.frameStartedLoading":
		p.loading = p.loading || inMainFrame
		p.lastActive = time.Now()
	case "Page.frameStoppedLoading":
		p.loading = p.loading && !inMainFrame
		p.lastActive = time.Now()
	case "Page.frameNavigated":
		if e.Frame.ID == p.id {
			p.navigated = true
			p.address = cmp.Or(webAddress(e.Frame.URL), p.address)
		}
	case "Network.requestWillBeSent":
		p.beginRequest(e)
		p.watchForSignIn(e)
	case "Network.responseReceived":
		if e.RequestID == p.mainRequest {
			p.status = e.Response.Status
		}
	case "Network.loadingFinished", "Network.loadingFailed":
		p.endRequest(e)
	case "Fetch.requestPaused":
		p.screen(e)
	case "Page.javascriptDialogOpening":
		p.answerDialog(e)
	case "Page.fileChooserOpened":
		p.tab.note("The page asked for a file, but this browser cannot upload.")
	case "Inspector.targetCrashed":
		p.tab.note("A page crashed, and was closed.")
		p.close(errCrashed)
	}
}

func (p *page) beginRequest(e event) {
	const mostTracked = 1000
	if e.Type == "Document" && e.FrameID == p.id {
		p.mainRequest = e.RequestID
		clear(p.requests) // those of the page that is being left may never end
	}
	if slices.Contains([]string{"Document", "Script", "Stylesheet", "XHR", "Fetch"}, e.Type) && len(p.requests) < mostTracked {
		p.requests[e.RequestID] = true
		p.lastActive = time.Now()
	}
}

func (p *page) endRequest(e event) {
	if e.RequestID == p.mainRequest && e.ErrorText != "" {
		p.failure = e.ErrorText
	}
	if p.requests[e.RequestID] {
		delete(p.requests, e.RequestID)
		p.lastActive = time.Now()
	}
}

// screen decides on the request for a page or a frame, and on each of its redirects.
func (p *page) screen(e event) {
	address, err := url.Parse(e.Request.URL)
	switch {
	case err != nil || !OnTheWeb(address):
		p.tab.note("The page tried to open an address that is not http or https, which was refused.")
	case e.FrameID == p.id && p.tab != nil && p.tab.rules.Stops != nil && p.tab.rules.Stops(address):
		p.tab.stopped = address
	default:
		p.send("Fetch.continueRequest", params{"requestId": e.RequestID})
		return
	}
	p.send("Fetch.failRequest", params{"requestId": e.RequestID, "errorReason": "Aborted"})
}

// answerDialog answers at once, since an open dialog stops its page.
func (p *page) answerDialog(e event) {
	var rules Rules
	if p.tab != nil {
		rules = p.tab.rules
	}
	answer := params{"accept": true}
	switch {
	case e.Type == "beforeunload":
	case e.Type == "alert":
		p.tab.note("The page said: " + quote(e.Message))
	case !rules.Accept:
		answer["accept"] = false
		hint := "accept: true"
		if e.Type == "prompt" {
			hint += " and the answer as text"
		}
		p.tab.note("The page asked " + quote(e.Message) + ", and got Cancel. For OK, repeat the step with " + hint + ".")
	default:
		answer["promptText"] = e.DefaultPrompt
		if asker, err := url.Parse(e.URL); err == nil && rules.AnswerFor != nil && asker.Host == rules.AnswerFor.Host {
			answer["promptText"] = rules.Answer
		}
		p.tab.note("The page asked " + quote(e.Message) + ", and got OK.")
	}
	p.send("Page.handleJavaScriptDialog", answer)
}

// OnTheWeb reports whether an address is one that a tab may open.
func OnTheWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}
