package bot

import (
	"log/slog"
	"os"
	"testing"
	"time"

	"roost/config"
)

func TestNoPartOfAConfigPassesForAnAddition(t *testing.T) {
	const whole = "people:\n  ann:\n    role: owner\n  bob:\n    role: owner\ncron:\n  retries: 12\n"
	inForce := config.Files{Config: whole, Env: "TOKEN=abc\n"}
	for end := range len(whole) - 1 {
		if onlyAdds(config.Files{Config: whole[:end], Env: inForce.Env}, inForce) {
			t.Errorf("%q passes", whole[:end])
		}
	}
	if onlyAdds(config.Files{Config: whole, Env: "TOKEN=a"}, inForce) {
		t.Error("half of .env passes")
	}
	if !onlyAdds(config.Files{Config: "# mine\n" + whole + "hooks: {}\n", Env: inForce.Env}, inForce) {
		t.Error("an addition must wait")
	}
}

func TestOnlyAnotherTextStartsTheWaitOver(t *testing.T) {
	var pending pendingChange
	start := time.Now()
	for _, step := range []struct {
		file        string
		after, want time.Duration
	}{{"", 0, settleTime}, {"a", time.Second, settleTime}, {"a", 2 * time.Second, settleTime - time.Second}, {"a", time.Second + settleTime, 0}} {
		if got := pending.wait(config.Files{Config: step.file}, start.Add(step.after)); got != step.want {
			t.Errorf("%+v: must wait %v", step, got)
		}
	}
}

const workingConfig = "models: {providers: {local: {baseUrl: 'http://127.0.0.1:1'}}}\nagents: {defaults: {model: local/echo}}\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saveAndLoad(t *testing.T, home config.Home, text string) *config.Config {
	t.Helper()
	check(t, os.WriteFile(home.ConfigFile, []byte(text), 0o600))
	c, err := config.Load(home)
	check(t, err)
	return c
}

func awaitConfig(t *testing.T, g *Gateway, want *config.Config) {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		changed := g.Changed()
		if g.Config().Digest() == want.Digest() {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			t.Fatal("the config was not reloaded")
		}
	}
}

func TestAnEditWhileTheGatewayStartsIsPutInForce(t *testing.T) {
	home := config.HomeAt(t.TempDir())
	first := saveAndLoad(t, home, workingConfig)
	edited := saveAndLoad(t, home, workingConfig+"# edited\n")
	g, err := Open(first, slog.New(slog.DiscardHandler))
	check(t, err)
	defer func() { check(t, g.Close()) }()

	check(t, g.Start(Serving))
	awaitConfig(t, g, edited)
}

func TestAPollFindsEachEditOnce(t *testing.T) {
	var polled lastPoll
	for _, step := range []struct {
		what, file, inForce string
		want                bool
	}{
		{"no edit", "a", "a", false},
		{"an edit that another node has announced, undone", "a", "b", true},
		{"an invalid edit", "c", "b", true},
		{"the same again", "c", "b", false},
	} {
		if got := polled.findsEdit(config.Files{Config: step.file}, config.Files{Config: step.inForce}); got != step.want {
			t.Errorf("%s gave %v", step.what, got)
		}
	}
}
