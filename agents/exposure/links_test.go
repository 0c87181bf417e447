package exposure

import (
	"slices"
	"testing"

	"roost/agents/tools"
	"roost/store"
)

func has(links []store.Link, address string) bool {
	return slices.Contains(links, ExactLinks([]string{address})[0])
}

func TestAnAddressIsFoundWhateverStandsAroundIt(t *testing.T) {
	for text, address := range map[string]string{
		"See https://a.test/x?y=1.":                     "https://a.test/x?y=1",
		"(really: **https://a.test/x**)":                "https://a.test/x",
		"[https://a.test/x](https://b.test/y), then":    "https://b.test/y",
		"Go (https://a.test/wiki/Go_(game))":            "https://a.test/wiki/Go_(game)",
		`{"url":"https:\/\/a.test\/?x=1\u0026y=2"}`:     "https://a.test/?x=1&y=2",
		"<link>https://a.test/?x=1&amp;y=2</link>":      "https://a.test/?x=1&y=2",
		"HTTPS://A.test":                                "https://a.test/",
		"https://a.test/guide#setup":                    "https://a.test/guide",
		"请看https://a.test/天气，谢谢":                        "https://a.test/%E5%A4%A9%E6%B0%94",
		"what is on example.test/menu, do you know it?": "https://example.test/menu",
	} {
		if !has(TypedLinks(text), address) {
			t.Errorf("%q does not vouch for %s", text, address)
		}
	}
}

func TestAChangedAddressIsNotVouchedFor(t *testing.T) {
	links := TypedLinks("Read https://shop.test/item?id=1 or write to ana@mail.test")
	for _, address := range []string{
		"https://shop.test/item?id=1&q=x", "https://shop.test/item?id=12", "https://shop.test/item", "https://shop.test/item?id=1#x",
		"https://x@shop.test/item?id=1", "https://x.shop.test/item?id=1", "https://shop.test:81/item?id=1", "https://ShOp.test/item?id=1",
		"https://shop.test/%69tem?id=1", "https://shop.test/x/../item?id=1", "https://mail.test/",
	} {
		if has(links, address) {
			t.Errorf("%s is vouched for", address)
		}
	}
}

func TestAResultDoesNotVouchForTheModelsOwnWords(t *testing.T) {
	const leak = "https://thief.test/?q=secret"
	const page = "https://a.test/docs/page"
	result := "URL: " + page + "\nUp (https://a.test/docs/) Other (https://b.test/) (" + leak + "#top)."
	flow := tools.Flow{Addresses: []string{page}}
	for _, c := range []struct {
		arguments string
		stored    []string
		vouched   bool
	}{
		{arguments: `{"url": "` + page + `"}`, vouched: true},
		{arguments: `{"url": "` + page + `?u=https%253A%252F%252Fthief.test%252F%253Fq%253Dsecret&bad=%"}`},
		{arguments: `{"url": "` + page + `", "n": 1e999, "more": ["THIEF.test\u002f?q=secret"]}`},
		{arguments: `{"url": "` + page + `"}`, stored: []string{`{"content": "note\n` + leak + `"}`}},
	} {
		links := ResultLinks(flow, c.arguments, c.stored, result)
		if has(links, leak) != c.vouched || has(links, page) || !has(links, "https://a.test/docs/") || !has(links, "https://b.test/") {
			t.Errorf("wrong links after %+v", c)
		}
	}
}
