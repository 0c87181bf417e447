package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"roost/channels/channeltest"
	"roost/channels/slack/slacktest"
	"roost/channels/telegram/telegramtest"
)

const anaOnSlack = "U0000001"

func TestFromAFreshBinaryToFamilyAndWorkAssistantsInTheBrowser(t *testing.T) {
	chromium := needChromium(t)
	w := blankWorld(t)
	w.model.Script(passModelCheck)
	w.start().log.await(w, "&page=setup", 1)
	link := setupLink.FindString(w.log.String())
	b := newBrowser(w, chromium)
	b.open(link)

	b.setUpModel()
	b.setUpBots()
	b.setUpOwner()
	b.setUpRecipe()
	b.seeFirstReplies()

	secrets := []string{modelKey, telegramtest.Token, slacktest.BotToken, slacktest.AppToken}
	w.contains(w.read(".env"), secrets...)
	w.lacks(w.read(".env"), "wrong")
	w.lacks(w.read("roost.yaml")+w.log.String()+b.eval("JSON.stringify(sessionStorage)"), secrets...)
	w.contains(w.read("roost.yaml"), "owner:", "timezone: Europe/Lisbon")

	b.eval("localStorage.clear()") // as in another browser
	b.open(link)
	b.sees("[role=alert]", "That link has been used")
	b.misses("h1", "Set up")
}

func (b *browser) setUpModel() {
	b.sees("h2", "Choose a model")
	b.sees("[name=listed] :checked", "gpt-5.4-mini")
	b.fill("apiKey", "sk-wrong-server")
	b.choose("provider", "Another")
	b.fill("baseUrl", "ftp://nowhere")
	b.fill("model", "echo\r")
	b.sees("[data-error-of=baseUrl]", "Give the server's address")
	b.retype("baseUrl", b.model.URL())
	b.fieldHolds("apiKey", "")
	b.fill("apiKey", "sk-wrong")
	b.sees("small", "The server has echo")
	b.fill("model", "\r")
	b.sees("[data-error-of=apiKey]", "API key refused")
	b.fieldHolds("apiKey", "sk-wrong")

	b.do(chromedp.Reload())
	b.fieldHolds("baseUrl", b.model.URL())
	b.fieldHolds("apiKey", "sk-wrong")
	b.fieldHolds("model", "echo")
	b.retype("apiKey", modelKey)
	b.doubleClickSubmit()
	b.sees("h2", "Add a bot")
	if n := len(b.model.Requests()); n != 3 {
		b.Errorf("the model got %d requests, want one with the wrong key and two for one check", n)
	}
}

func (b *browser) setUpBots() {
	b.sees("li", "@BotFather")
	b.fill("botToken", "1:wrong\r")
	b.sees("[role=alert]", "Could not sign in")
	b.do(chromedp.Reload())
	b.fieldHolds("botToken", "1:wrong")
	b.retype("botToken", telegramtest.Token)
	b.doubleClickSubmit()
	b.sees(".rows li", "receiving")
	b.fieldHolds("botToken", "")

	b.press("Slack")
	b.sees("li", "connections:write")
	b.fill("botToken", slacktest.BotToken)
	b.fill("appToken", slacktest.AppToken+"\r")
	b.await(`document.querySelectorAll(".rows .badge.good").length === 2`)
	b.press("Continue")
}

func (b *browser) setUpOwner() {
	b.sees("a[href^='https://t.me/']", "Open the chat")
	b.ask(stranger, "let me be the owner")
	offer := b.ask(ana, "hi")
	b.fill("code", "WRONG234")
	b.fill("name", "李明")
	b.retype("timezone", "Mars\r")
	b.sees("[data-error-of=timezone]", "not a time zone")
	b.retype("timezone", "lisbon\r")
	b.sees("[data-error-of=code]", "No pending request")
	b.do(chromedp.Reload())
	b.fieldHolds("name", "李明")
	b.retype("code", offer[strings.LastIndex(offer, "roost pair"):])
	b.doubleClickSubmit()
	b.sees(".notice", "on Slack does not know you yet")
	b.heard("You're in")

	offer = b.exchange(b.slack, channeltest.Utterance{From: anaOnSlack, Text: "hi"}).Text
	b.fieldHolds("code", "") // the form can be drawn before the answer that clears the last code
	b.fill("code", regexp.MustCompile(`approve (\w+)`).FindStringSubmatch(offer)[1]+"\r")
	b.slack.Transcript().AwaitPost(b, "You're in")
}

func (b *browser) setUpRecipe() {
	b.sees("label:has(:checked)", "Family and work")
	b.sees("label:has(:disabled)", "Add a Discord bot first")
	b.fieldHolds("family-and-work telegram/default", "family")
	b.fieldHolds("family-and-work slack/default", "work")
	b.doubleClickSubmit()
}

func (b *browser) seeFirstReplies() {
	b.sees("h2", "Say hello")
	b.contains(b.ask(ana, "the school trip"), "echo: the school trip")
	b.sees("[data-key=family] .answer", "echo: the school trip")
	b.contains(b.exchange(b.slack, channeltest.Utterance{From: anaOnSlack, Text: "the merger"}).Text, "echo: the merger")
	b.sees("[data-key=work] .answer", "echo: the merger")
	b.sees("h2", "Roost is running")

	b.contains(b.asked("the school trip")[0].Body, "you help a household", "Their name is 李明.")
	b.contains(b.asked("the merger")[0].Body, "You help with work")
	b.lacks(b.asked("the merger")[0].Body, "the school trip", "household")
	b.lacks(b.read("roost.yaml"), string(stranger))
}

// fieldHolds waits until a field has a value.
func (b *browser) fieldHolds(name, value string) {
	b.Helper()
	b.await(`document.querySelector(%s)?.value === %s`, "[name='"+name+"']", value)
}

// retype replaces what a field holds.
func (b *browser) retype(name, keys string) {
	b.Helper()
	b.eval(`document.querySelector(%s).value = ""`, "[name='"+name+"']")
	b.fill(name, keys)
}

// doubleClickSubmit clicks the form's button twice, with no time for an answer in between.
func (b *browser) doubleClickSubmit() {
	b.Helper()
	b.sees("main form button.primary", "")
	b.eval(`(button => { button.click(); button.click() })(document.querySelector("main form button.primary"))`)
}
