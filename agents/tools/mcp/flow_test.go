package mcp

import (
	"slices"
	"strings"
	"testing"
)

func TestWhereAReadOnlyCallCanCarryData(t *testing.T) {
	const asks = "the tool"
	flowOf := spec{}.flowOf("look", listedTool{readOnly: true})
	for arguments, want := range map[string]string{
		`{"query": "from:ana@shop.example report.pdf", "path": "docs/a.md"}`:        "",
		`{"uri": "file:///notes/a.md", "also": "memo://insights"}`:                  "",
		`{"query": "what are HTTP: status codes", "site": "wiki"}`:                  "",
		`{"url": "https://a.example/x."}`:                                           "https://a.example/x.",
		`{"url": "https://a.example/x SECRET"}`:                                     "https://a.example/x https://a.example/x SECRET",
		`{"task": "read https://a.example/x, then (HTTP://b.example/y) too"}`:       "https://a.example/x HTTP://b.example/y",
		`{"task": "read https://a.example/x!?!"}`:                                   "https://a.example/x!?",
		`{"n": 1e999, "options": {"imageUrls": ["a.example/?q=1"]}}`:                "https://a.example/?q=1",
		`{"domain": "SECRET.a.example"}`:                                            "https://SECRET.a.example",
		`{"query": "refused by http://localhost:3000 and postgres://127.0.0.1/db"}`: "",
		`{"task": "get http://localhost@a.example/x and http://134744072/y"}`:       "http://localhost@a.example/x http://134744072/y",
		`{"task": "get http:///a.example"}`:                                         asks,
		`{"url": "https:a.example"}`:                                                asks,
		`{"url": "https://a.example/%zz"}`:                                          asks,
		`{"repository": "git://a.example/SECRET"}`:                                  asks,
	} {
		flow := flowOf(nil, arguments)
		got := strings.Join(slices.Compact(slices.Concat(flow.Mentions, flow.Addresses)), " ")
		if flow.Target.Tool != "" {
			got = asks
		}
		if got != want {
			t.Errorf("%s goes to %q, want %q", arguments, got, want)
		}
	}
}
