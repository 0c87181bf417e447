package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"roost/channels"
	"roost/store"
)

// sample is a fenced block of a page.
type sample struct{ kind, text string }

// forEachPage gives each page of the manual, with its samples, a test of its own.
func forEachPage(t *testing.T, test func(t *testing.T, page string, samples []sample)) {
	t.Parallel()
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) { test(t, page, samplesIn(string(text))) })
	}
}

func samplesIn(text string) (samples []sample) {
	for _, block := range regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		samples = append(samples, sample{block[1], block[2]})
	}
	return samples
}

// What the pages speak of without defining it.
const (
	pageAgents   = `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, family: {}, work: {}, desk: {}, billing: {}}}`
	pageChannels = `channels: {telegram: {botToken: "${TG}"}, slack: {botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}"}}`
)

func TestEveryConfigSampleIsValid(t *testing.T) {
	forEachPage(t, func(t *testing.T, _ string, samples []sample) {
		w := newWorld(t)
		w.env = append(w.env, "ROOST_MODEL=ollama/qwen3", "BRAVE_API_KEY=key", "OPENROUTER_API_KEY=key", "OPENAI_API_KEY=key")
		for _, s := range samples {
			for _, variable := range regexp.MustCompile(`\$\{(\w+)}`).FindAllStringSubmatch(s.text, -1) {
				w.env = append(w.env, variable[1]+"=whsec_"+strings.Repeat("QUJD", 8)+strings.ReplaceAll(variable[1], "_", "")[:4])
			}
			switch s.kind {
			case "yaml":
				sections := []string{s.text}
				for _, section := range []string{pageAgents, pageChannels} {
					if name, _, _ := strings.Cut(section, " "); !strings.Contains("\n"+s.text, "\n"+name) {
						sections = append(sections, section)
					}
				}
				w.configure(sections...)
				w.roost("check")
			case "yaml template":
				w.configure()
				w.roost("team", "launch", w.write("sample.yaml", s.text), "--goal", "a goal")
			case "yaml cases":
				w.configure(pageAgents)
				w.write("mail/first.txt", "An order.")
				w.roost("compare", w.write("sample.yaml", s.text))
			}
		}
	})
}

// Commands that a test cannot run as written: they need root, Docker or a toolchain, or never end.
var notRunHere = regexp.MustCompile(`^(go |npm |cd bot/|CGO_ENABLED|sudo |docker |shasum |tar |roost( demo)? *(#|$))`)

func TestEveryCommandSampleRuns(t *testing.T) {
	forEachPage(t, func(t *testing.T, page string, samples []sample) {
		var lines []string
		for _, s := range samples {
			for line := range strings.Lines(strings.ReplaceAll(s.text, "\\\n", "")) {
				if s.kind == "sh" && strings.TrimSpace(line) != "" && !notRunHere.MatchString(strings.TrimSpace(line)) {
					lines = append(lines, strings.TrimSpace(line))
				}
			}
		}
		if len(lines) == 0 {
			return
		}
		// A page that adds an agent, or an owner, must not find one there.
		agents := pageAgents
		if strings.Contains(strings.Join(lines, "\n"), "agents add") {
			agents = usual[1]
		}
		w := newWorld(t, agents, `people: {ben: {ids: ["telegram:700000002"]}}`).start()
		w.ask(ben, "hello")
		docs, _ := filepath.Abs("../../docs")
		w.check(os.Symlink(docs, filepath.Join(filepath.Dir(w.home), "docs")))
		for _, line := range lines {
			staged := w.stage(line)
			if strings.Contains(staged, "https://") {
				t.Fatalf("%s: %s\nwould leave this machine: give it a stand-in in stage", page, line)
			}
			shell := exec.Command("sh", "-ec", staged)
			shell.Dir, shell.Env = filepath.Dir(w.home), append(w.env, "PATH="+filepath.Dir(os.Getenv(binaryVariable))+":"+os.Getenv("PATH"))
			shell.Stdin = strings.NewReader("yes\n")
			if out, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%s: %s\n%v: %s", page, line, err, out)
			}
		}
	})
}

// stage brings about what a command takes for granted, and fills in its placeholders.
func (w *world) stage(line string) string {
	emptyHome := func() {
		w.stop(syscall.SIGTERM)
		w.check(os.RemoveAll(w.home))
		if w.hasDatabase() {
			w.nameDatabase()
		}
	}
	switch {
	case strings.Contains(line, "pair approve CODE"):
		w.ask(map[bool]channels.UserID{false: kid, true: ana}[strings.Contains(line, "--owner")], "let me in")
		return strings.Replace(line, "CODE", roostJSON[[]store.Pairing](w, "pair", "list")[0].Code, 1)
	case strings.Contains(line, "pair deny CODE"):
		w.ask(stranger, "let me in")
		return strings.Replace(line, "CODE", roostJSON[[]store.Pairing](w, "pair", "list")[0].Code, 1)
	case strings.HasPrefix(line, "roost sessions"):
		return strings.ReplaceAll(line, string(ana), string(ben))
	case strings.Contains(line, "--repo shop"):
		return "git init -q shop; git -C shop -c user.name=Ana -c user.email=ana@example.com commit -q --allow-empty -m Start; " + line
	case strings.HasPrefix(line, "roost skills add https://"):
		w.write("../published/skills/internal-comms/SKILL.md", "---\ndescription: Writes announcements.\n---\n")
		publish := "git init -q published; git -C published add .; git -C published -c user.name=Ana -c user.email=ana@example.com commit -qm Start; "
		return publish + strings.Replace(line, strings.Fields(line)[3], "file://$PWD/published", 1)
	case strings.HasPrefix(line, "roost salvage"):
		w.onlyInFile("the rest damages the file")
		w.check(os.Truncate(filepath.Join(w.home, "state", "roost.db"), 16<<10))
	case strings.HasPrefix(line, "roost restore") && w.gateway != nil:
		emptyHome()
	case strings.Contains(line, "import openclaw") && w.gateway != nil:
		emptyHome()
		w.env = append(w.env, "HOME="+filepath.Dir(w.home))
		w.write("../.openclaw/openclaw.json", `{agents: {defaults: {model: "ollama/qwen3"}}}`)
	}
	if w.gateway != nil {
		url, _ := w.api()
		line = strings.ReplaceAll(line, "http://127.0.0.1:18800", url)
	}
	return line
}
