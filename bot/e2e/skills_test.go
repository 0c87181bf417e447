package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// writeSkills gives the agents 26 skills with descriptions of the usual length, one of them about origami.
func (w *world) writeSkills() {
	filler := strings.Repeat("Use it when someone asks for help with this kind of work, and follow each of its steps. ", 4)
	for i := range 25 {
		w.write(fmt.Sprintf("skills/craft-%d/SKILL.md", i), fmt.Sprintf("---\ndescription: Craft number %d. %s\n---\n", i, filler))
	}
	w.write("skills/folding/SKILL.md", "---\ndescription: Makes origami cranes.\n---\nStart with a square.")
}

func TestSkillsAreListedOrSearchedAsTheServersWindowAllows(t *testing.T) {
	for window, searched := range map[int]bool{4096: true, 32768: false} {
		t.Run(fmt.Sprint(window), func(t *testing.T) {
			w := newWorld(t)
			mux := http.NewServeMux()
			mux.Handle("/", w.model)
			mux.HandleFunc("GET /api/ps", func(out http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(out, `{"models": [{"name": "echo:latest", "context_length": %d}]}`, window)
			})
			ollama := httptest.NewServer(mux)
			defer ollama.Close()
			w.configure(fmt.Sprintf(`models: {providers: {local: {preset: ollama, baseUrl: "%s/v1"}}}`, ollama.URL))
			w.writeSkills()
			w.start()

			w.contains(w.ask(ana, "hi"), "echo: hi")
			greeting := w.asked("hi")[0].Body
			if !searched {
				w.contains(greeting, "origami")
				w.lacks(greeting, "skill_search")
				return
			}
			w.contains(greeting, "folding", "skill_search")
			w.lacks(greeting, "origami")
			found := w.ask(ana, call("skill_search", "query", "origami"))
			w.contains(found, "skills/folding/SKILL.md")
			w.lacks(found, "craft-")
			w.contains(w.ask(ana, call("read", "path", w.home+"/skills/folding/SKILL.md")), "Start with a square")
			w.lacks(w.ask(kid, call("skill_search", "query", "origami")), "folding")
		})
	}
}
