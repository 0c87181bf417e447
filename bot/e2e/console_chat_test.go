package e2e

import (
	"bytes"
	"image"
	pngformat "image/png"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"roost/agents/model/modeltest"
)

// saidOnce waits until the chat has exactly one question, and one answer, that hold a text.
func (b *browser) saidOnce(text string) {
	b.Helper()
	b.sees(".theirs:not(.draft)", text)
	b.await(`[".mine", ".theirs"].every(s => [...document.querySelectorAll(s)].filter(e => e.textContent.includes(%s)).length === 1)`, text)
}

func TestConsoleChatLosesNothingThatWasTyped(t *testing.T) {
	b := relayedConsole(t)
	b.press("Chat")
	b.await(`document.activeElement.name === "text"`)

	b.relay.cut()
	b.fill("text", "while down\r")
	b.sees(".unsent", "Not sent")
	b.fill("text", "half typed")
	b.relay.restore()
	b.do(chromedp.Reload())
	b.sees(".mine", "while down")
	b.await(`document.querySelector("[name=text]").value.trim() === "half typed"`)
	b.press("Send again")
	b.saidOnce("while down")

	b.relay.set(linkDeaf)
	b.fill("text", "\r")
	b.saidOnce("half typed")
	b.misses(".unsent", "")
	b.relay.restore()

	release := b.holding("through a restart")
	b.fill("text", "through a restart\r")
	b.awaitAsked("through a restart", 1)
	b.fill("text", "still here")
	b.restart()
	release()
	b.saidOnce("through a restart")
	b.misses(".log .bad", "")
	b.await(`document.querySelector("[name=text]").value.trim() === "still here"`)
	if asked := len(b.asked("half typed")); asked != 1 {
		t.Errorf("a message whose answer was lost reached the model %d times", asked)
	}
}

func TestConsoleStopKeepsTheAnswerSoFar(t *testing.T) {
	b := console(t)
	b.model.Script(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: "Once upon a time", Pause: make(chan struct{})}
	})
	b.press("Chat")
	b.fill("text", "a story\r")
	b.sees(".draft", "Once upon a time")
	b.sees(".tree li:has(.busy)", "a story")
	b.doubleClick("Stop", func() { b.sees(".theirs:not(.draft)", "Once upon a time") })
	b.await(`/a story.*Once upon a time.*Stopped\./s.test(document.querySelector(".log").innerText)`)
	b.do(chromedp.Reload())
	b.sees(".theirs:not(.draft)", "Once upon a time")
	b.sees(".mine", "a story")
	b.contains(b.roost("sessions", "show", "main/terminal/main"), "Once upon a time", "Stopped on request")
}

func TestConsoleChatHasFilesAndEarlierConversations(t *testing.T) {
	b := console(t)
	var picture bytes.Buffer
	b.check(pngformat.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30))))
	files := []string{b.write("sent/菜单, 2.txt", "饺子 on Friday"), b.write("sent/cat.png", picture.String())}
	b.model.Script(func(modeltest.Request) modeltest.Reply { return says("I have looked.") })
	b.press("Chat")
	b.sees("[name=files]", "")
	b.do(chromedp.SetUploadFiles("[name=files]", files))
	b.await(`document.querySelectorAll(".composer .chip button").length === 2`)
	b.fill("text", "what is for dinner?\r")
	b.sees(".theirs", "I have looked.")
	if asked := b.asked("饺子 on Friday"); len(asked) != 1 || len(asked[0].Last().Images) != 1 {
		t.Fatalf("the model was not given the text and the picture once: %+v", asked)
	}
	b.await(`document.querySelector(".mine img")?.naturalWidth === 40`)
	b.sees(".mine button", "菜单, 2.txt")
	b.misses(".mine", "Attached")

	b.model.Script(obey)
	b.press("New chat")
	b.sees(".empty", "Say something")
	b.fill("text", typed(call("write", "path", "list.txt", "content", "flour")))
	b.sees(".theirs", "results:")
	b.fill("text", typed(call("message", "files", []string{"list.txt"})))
	b.sees(".files.made button", "list.txt")
	b.lacks(b.model.Requests()[1].Messages[0].Content, "dinner")
	b.wantStatus(b.fetch("POST /api/chat/file", `{"agent": "main", "path": "list.txt"}`), http.StatusOK, "flour")

	b.press("what is for dinner?")
	b.sees(".theirs", "I have looked.")
	b.fill("text", "/new\r")
	b.misses(".theirs", "I have looked.")
	b.press("Show earlier messages")
	b.sees(".theirs", "I have looked.")
	b.sees(".log", "began afresh")
}

func TestChatFilesStayWithinTheirLimits(t *testing.T) {
	w := newWorld(t).start()
	for _, path := range []string{w.write(".env", "KEY=marker"), "../../../state/token", "", "missing.txt"} {
		w.wantStatus(w.fetch("POST /api/chat/file", `{"agent": "main", "path": "`+path+`"}`), http.StatusUnprocessableEntity)
	}
	w.wantStatus(w.fetch("POST /api/chat/upload?name=big", string(make([]byte, 20<<20+1))), http.StatusRequestEntityTooLarge, "20 MiB")
	w.absent("state/outbox/*")
	w.wantStatus(w.fetch("POST /api/chat", `{"attachments": [{"kind": "file", "ref": "/../../token"}]}`), http.StatusOK, "can't read")
}

func TestAChatMessageWithAnIDIsTakenOnce(t *testing.T) {
	w := newWorld(t).start()
	const message = `{"id": "abc", "text": "just once"}`
	w.wantStatus(w.fetch("POST /api/chat", message), http.StatusOK, `"accepted"`, "echo: just once")
	repeat := w.fetch("POST /api/chat", message)
	w.wantStatus(repeat, http.StatusOK, `"accepted"`)
	w.lacks(repeat.body, "echo")
	if asked := len(w.asked("just once")); asked != 1 {
		t.Errorf("the model was asked %d times", asked)
	}
}
