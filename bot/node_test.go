package bot

import (
	"errors"
	"log/slog"
	"os"
	"testing"

	"roost/bot/cluster"
	"roost/config"
	"roost/store/storetest"
)

func TestOnlyAValidConfigCanBeAnotherThanTheClusters(t *testing.T) {
	home := config.HomeAt(t.TempDir())
	save := func(text string) (digest string) {
		if err := os.WriteFile(home.ConfigFile, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return config.Files{Config: text}.Digest()
	}
	save("gateway: {banner: first}")
	c, err := config.Load(home)
	if err != nil {
		t.Fatal(err)
	}
	g := assemble(storetest.OpenShared(t, 1)[0], c, slog.New(slog.DiscardHandler))
	if err := g.open(); err != nil {
		t.Fatal(err)
	}
	work := nodeWork{g}

	clusters := save("gateway: {banner: second}")
	save("gateway: {banner: [")
	if err := work.AdoptConfig(clusters); !errors.Is(err, cluster.ErrMidEdit) {
		t.Errorf("an invalid file gave %v", err)
	}
	save("gateway: {banner: third}")
	if err := work.AdoptConfig(clusters); err == nil || errors.Is(err, cluster.ErrMidEdit) {
		t.Errorf("another valid file gave %v", err)
	}
	save("gateway: {banner: second}")
	if err := work.AdoptConfig(clusters); err != nil || g.Config().Gateway.Banner != "second" {
		t.Errorf("the cluster's file gave %v, and the banner %q", err, g.Config().Gateway.Banner)
	}
}

func TestANodeThatOpensDuringAnEditTakesTheClustersConfig(t *testing.T) {
	home := config.HomeAt(t.TempDir())
	stores := storetest.OpenShared(t, 2)
	halfWritten := saveAndLoad(t, home, "")
	running := assemble(stores[0], saveAndLoad(t, home, workingConfig), slog.New(slog.DiscardHandler))
	startAtTerminal(t, running)

	opening := assemble(stores[1], halfWritten, slog.New(slog.DiscardHandler))
	check(t, opening.open())
	if got := opening.Config().Files().Config; got != workingConfig {
		t.Errorf("its config is %q", got)
	}
}

func TestANodeAtATerminalFollowsTheFiles(t *testing.T) {
	home := config.HomeAt(t.TempDir())
	first := saveAndLoad(t, home, workingConfig)
	g := assemble(storetest.OpenShared(t, 1)[0], first, slog.New(slog.DiscardHandler))
	startAtTerminal(t, g)
	edited := saveAndLoad(t, home, workingConfig+"# edited\n")
	awaitConfig(t, g, edited)
	if digest, err := g.node.ConfigDigest(); digest != edited.Digest() {
		t.Errorf("the cluster has another config: %v", err)
	}
}

func startAtTerminal(t *testing.T, g *Gateway) {
	t.Helper()
	check(t, g.open())
	check(t, g.Start(TerminalOnly))
	t.Cleanup(func() { check(t, g.Close()) })
}
