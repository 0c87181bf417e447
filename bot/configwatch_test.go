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

func TestAnEditWhileTheGatewayStartsIsPutInForce(t *testing.T) {
	const text = "models: {providers: {local: {baseUrl: 'http://127.0.0.1:1'}}}\nagents: {defaults: {model: local/echo}}\n"
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home := config.HomeAt(t.TempDir())
	check(os.WriteFile(home.ConfigFile, []byte(text), 0o600))
	c, err := config.Load(home)
	check(err)
	check(os.WriteFile(home.ConfigFile, []byte(text+"# edited\n"), 0o600))
	g, err := Open(c, slog.New(slog.DiscardHandler))
	check(err)
	defer func() { check(g.Close()) }()

	check(g.Start(Serving))
	for timeout := time.After(time.Minute); ; {
		changed := g.Changed()
		if g.Config() != c {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			t.Fatal("the config was not reloaded")
		}
	}
}
