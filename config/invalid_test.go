package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
)

func errorOf[T any](_ T, err error) error { return err }

func TestAskingWronglyIsTheCallersFault(t *testing.T) {
	c := load(t, `channels: {telegram: {groups: {"-1": {}}}}`, "")
	bot := channels.Account{Platform: channels.Telegram, ID: config.DefaultAccount}
	hourly := config.Schedule{Cron: "@hourly"}
	edit := func(change func(*config.Document) error) error { return errorOf(config.Edit(c.Home, change)) }
	absent := config.Home{Dir: c.Home.Dir, ConfigFile: filepath.Join(c.Home.Dir, "absent.yaml")}
	for name, err := range map[string]error{
		"agent":       errorOf(c.Agents.Find("nobody")),
		"platform":    errorOf(c.FindAccount("irc", "")),
		"account":     errorOf(c.FindAccount(channels.Telegram, "other")),
		"profile":     errorOf(c.FindProfile("none")),
		"name":        config.CheckName("No Good"),
		"job's name":  config.JobID("12").CheckName(),
		"model":       c.CheckModel("nowhere/model"),
		"destination": errorOf(c.ResolveDestination(config.Destination{Channel: channels.Telegram})),
		"schedule":    c.ResolveJob(&config.JobSpec{Schedule: config.Schedule{Cron: "soon"}}),
		"zone":        c.ResolveJob(&config.JobSpec{Schedule: config.Schedule{Cron: "@hourly", Zone: "Mars/Base"}}),
		"job's agent": c.ResolveJob(&config.JobSpec{Schedule: hourly, Work: config.Work{Agent: "nobody", Text: "hi"}}),
		"job's work":  c.ResolveJob(&config.JobSpec{Schedule: hourly}),
		"duration":    new(config.Duration).UnmarshalText([]byte("long")),
		"syntax":      errorOf(config.Parse(c.Home, []byte("a: [b"))),
		"named file":  errorOf(config.Load(absent)),
		"no token":    c.Ready(),
		"template":    errorOf(c.ParseTemplate("t.yaml", nil)),
		"variable":    config.SetVariables(c.Home, map[string]string{"A B": "c"}),
		"conflict":    config.ReplaceText(c.Home, c.Home.ConfigFile, "what it never said", ""),
		"bad value":   edit(func(d *config.Document) error { return d.Set("nowhere", "gateway", "listen") }),
		"no such key": edit(func(d *config.Document) error { return d.Delete("bindings", "0") }),
		"listed group": edit(func(d *config.Document) error {
			return d.AdmitGroup(c, channels.Message{Address: channels.Address{Account: bot, Chat: "-1"}})
		}),
	} {
		if !invalid.Is(err) {
			t.Errorf("%s: %v is not marked as the caller's fault", name, err)
		}
	}
}

func TestAnUnreadableFileIsNotTheCallersFault(t *testing.T) {
	home := homeWith(t, "", "")
	must(t, os.Mkdir(home.ConfigFile, 0o700))
	for _, err := range []error{
		errorOf(config.Load(home)),
		errorOf(config.Edit(home, func(*config.Document) error { return nil })),
		config.ReplaceText(home, home.ConfigFile, "", "text"),
	} {
		if err == nil || invalid.Is(err) {
			t.Errorf("got %v, want an unmarked error", err)
		}
	}
}
