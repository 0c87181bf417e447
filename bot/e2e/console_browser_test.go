package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"roost/bot/api"
)

// browser is a tab with a profile of its own. An exception or a breach of the content policy fails the test.
type browser struct {
	*world
	ctx context.Context
}

// chromium is the one process that all the tabs are in, since starting one costs more than most tests.
type chromium struct {
	ctx  context.Context
	quit func()
}

var (
	// sharedChromium is set by the first test that needs it, and quit by TestMain.
	sharedChromium atomic.Pointer[chromium]
	startChromium  = sync.OnceValues(func() (*chromium, error) {
		// The shell is the same engine, without the windows that nobody sees here.
		path, err := exec.LookPath("chromium-headless-shell")
		if err != nil {
			path, err = exec.LookPath("chromium")
		}
		if err != nil {
			return nil, err
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
			chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, closeTab := chromedp.NewContext(ctx)
		c := &chromium{ctx, func() { closeTab(); quit() }}
		sharedChromium.Store(c)
		return c, chromedp.Do(ctx)
	})
)

func quitChromium() {
	if c := sharedChromium.Load(); c != nil {
		c.quit()
	}
}

func needChromium(t *testing.T) *chromium {
	if testing.Short() {
		t.Skip("browser tests are not short")
	}
	c, err := startChromium()
	if errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") != "true" {
		t.Skip("install chromium to run the browser tests")
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func newBrowser(w *world, c *chromium) *browser {
	ctx, cancel := context.WithTimeout(c.ctx, 5*time.Minute)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithNewBrowserContext())
	messages, logged := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(logged)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Source == "security" {
				w.Errorf("the browser says: %s", m)
			}
		}
	}()
	w.Cleanup(func() { closeTab(); cancel(); <-logged })
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: lastingToasts})
	w.check(err)
	return &browser{w, ctx}
}

// lastingToasts keeps each toast until a test clears them all, since a slow test would miss one that leaves after some seconds.
const lastingToasts = `{
	const remove = Element.prototype.remove;
	Element.prototype.remove = function () { if (!this.matches(".toast")) remove.call(this) };
}`

// console starts a gateway, and signs a browser in to it.
func console(t *testing.T, sections ...string) *browser {
	chromium := needChromium(t)
	b := newBrowser(newWorld(t, sections...).start(), chromium)
	b.open(roostJSON[api.Link](b.world, "console").URL)
	b.sees("h1", "Overview")
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

func (b *browser) open(url string) { b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url)) }

// download returns the file that the browser saves because of an action.
func (b *browser) download(action func()) (file string) {
	b.Helper()
	dir := b.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID, DownloadPath: dir,
	})
	b.check(err)
	action()
	b.until("the download is whole", func() bool {
		files, _ := filepath.Glob(filepath.Join(dir, "roost-*"))
		if len(files) == 1 && filepath.Ext(files[0]) != ".crdownload" {
			file = files[0]
		}
		return file != ""
	})
	return file
}

// eval runs a script, in which each %s stands for one of the texts.
func (b *browser) eval(script string, texts ...string) string {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+quoting(script, texts)+")"))
	b.check(err)
	return result
}

func quoting(script string, texts []string) string {
	var literals []any
	for _, text := range texts {
		literal, _ := json.Marshal(text)
		literals = append(literals, literal)
	}
	return fmt.Sprintf(script, literals...)
}

func (b *browser) await(condition string, texts ...string) {
	b.Helper()
	condition = quoting(condition, texts)
	poll := chromedp.Poll[chromedp.Void]("Boolean("+condition+")", chromedp.WithPollingTimeout(time.Minute))
	err := chromedp.Do(b.ctx, poll)
	// Just after a navigation, chromedp may still hold the context of the page before.
	for err != nil && strings.Contains(err.Error(), "Cannot find context") && b.ctx.Err() == nil {
		err = chromedp.Do(b.ctx, poll)
	}
	if err != nil {
		b.Fatalf("%s: %v; the page says:\n%s", condition, err, b.eval("document.body.innerText"))
	}
}

const holding = `[...document.querySelectorAll(%s)].find(e => e.textContent.includes(%s))`

// sees waits for an element that holds some text.
func (b *browser) sees(selector, text string) {
	b.Helper()
	b.await(holding, selector, text)
}

func (b *browser) misses(selector, text string) {
	b.Helper()
	b.await("!"+holding, selector, text)
}

// press works a link or a button by keyboard.
func (b *browser) press(label string) {
	b.Helper()
	b.await(takesFocus+"("+holding+")", "a, button:enabled", label)
	b.do(chromedp.KeyEvent("\r"))
}

// takesFocus is a function that focuses an element, in the same step that finds it, so that no redraw comes between.
// It fails while the element would ignore a key: behind a dialog, or at work on the last press.
const takesFocus = `(e => e && !e.closest("[aria-busy]") && (e.focus(), document.activeElement === e))`

// fill types at the end of a field. A carriage return is the Enter key.
func (b *browser) fill(name, keys string) {
	b.Helper()
	b.await(`(e => `+takesFocus+`(e) && (e.setSelectionRange(e.value.length, e.value.length), true))(document.querySelector(%s))`, "[name='"+name+"']")
	b.do(chromedp.KeyEvent(keys))
}

// choose picks the option that holds some text. Typing it would pick another if a second passed between two keys.
func (b *browser) choose(name, text string) {
	b.Helper()
	const picks = `(option => option && (option.selected = true, option.dispatchEvent(new Event("change", {bubbles: true}))))`
	b.await(picks+"("+holding+")", "[name='"+name+"'] option", text)
}

func (b *browser) visit(place string) { b.eval("location.hash = %s", "#/"+place) }
