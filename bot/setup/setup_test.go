package setup_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot"
	"roost/bot/admin"
	"roost/bot/setup"
	"roost/channels"
	"roost/channels/discord/discordtest"
	"roost/channels/matrix/matrixtest"
	"roost/channels/slack/slacktest"
	"roost/channels/telegram/telegramtest"
	"roost/config"
	"roost/internal/invalid"
)

const secondToken = "987654321:second-bot-token-marker"

// home is a gateway that has not been started, with stand-ins for a model and for the platforms.
type home struct {
	*setup.Service
	t       *testing.T
	gateway *bot.Gateway
	model   *modeltest.Server
}

func newHome(t *testing.T, yaml string) *home {
	t.Helper()
	h := &home{t: t, model: modeltest.New(t)}
	dir := config.HomeAt(t.TempDir())
	h.check(os.WriteFile(dir.ConfigFile, []byte(yaml), 0o600))
	h.check(config.SetVariables(dir, map[string]string{
		"TELEGRAM_API_ROOT": twoTelegramBots(t), "SLACK_API_ROOT": slacktest.New(t).URL(), "DISCORD_API_ROOT": discordtest.New(t).URL(),
	}))
	c, err := config.Load(dir)
	h.check(err)
	h.gateway, err = bot.Open(c, slog.New(slog.DiscardHandler))
	h.check(err)
	t.Cleanup(func() { h.check(h.gateway.Close()) })
	h.Service = h.gateway.Setup
	return h
}

// twoTelegramBots serves two stand-ins at one address, as Telegram serves all bots.
func twoTelegramBots(t *testing.T) string {
	first, _ := url.Parse(telegramtest.New(t).URL())
	second, _ := url.Parse(telegramtest.NewWithToken(t, secondToken).URL())
	server := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(first)
		if strings.Contains(r.In.URL.Path, secondToken) {
			r.Out.URL.Host = second.Host
		}
	}})
	t.Cleanup(server.Close)
	return server.URL
}

func (h *home) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) refused(err error, wanted string) {
	h.t.Helper()
	if !invalid.Is(err) || !strings.Contains(err.Error(), wanted) {
		h.t.Errorf("got %v, want a refusal that says %q", err, wanted)
	}
}

func (h *home) config() *config.Config { return h.gateway.Config() }

func (h *home) chooseModel(address, key string) error {
	_, err := h.ChooseModel(h.t.Context(), setup.ModelChoice{Server: setup.Server{Provider: "other", BaseURL: address, APIKey: key}, Model: "echo"})
	return err
}

func (h *home) addBot(platform channels.Platform, tokens ...string) setup.Bot {
	h.t.Helper()
	added, err := h.AddBot(h.t.Context(), setup.NewBot{Platform: platform, Values: tokens})
	h.check(err)
	return added
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryProviderAndPlatformIsDescribed(t *testing.T) {
	h := newHome(t, "")
	choices, err := h.Choices(t.Context(), admin.None{})
	h.check(err)
	same(t, len(choices.Providers), len(config.Presets())+1)
	same(t, len(choices.Platforms), len(config.Platforms()))
	for _, guide := range choices.Platforms {
		if len(guide.Steps) == 0 || len(guide.Fields) == 0 || config.WayTo(guide.Platform, channels.Identity{Name: "pip"}).Text == "" {
			t.Errorf("the guide to %s is not whole: %+v", guide.Platform, guide)
		}
	}
	for _, provider := range choices.Providers {
		if !provider.NeedsKey {
			continue
		}
		if models, err := h.Models(t.Context(), setup.Server{Provider: provider.ID}); err != nil || len(models) == 0 {
			t.Errorf("%s has no models to choose from: %v", provider.ID, err)
		}
	}
}

func TestAModelThatFailsLeavesNothingBehind(t *testing.T) {
	h := newHome(t, "")
	h.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusUnauthorized} })
	h.refused(h.chooseModel(h.model.URL(), "sk-wrong"), "API key refused")
	variables, err := os.ReadFile(h.config().Home.EnvFile())
	h.check(err)
	same(t, strings.Contains(string(variables), "sk-wrong"), false)
	same(t, h.config().Blank(), true)

	_, err = h.AddBot(t.Context(), setup.NewBot{Platform: channels.Telegram, Values: []string{telegramtest.Token}})
	h.refused(err, "choose a model first")
}

func TestAnAddressIsTakenAsPeopleTypeIt(t *testing.T) {
	h := newHome(t, "")
	host := strings.TrimSuffix(strings.TrimPrefix(h.model.URL(), "http://"), "/v1")
	for _, typed := range []string{host, " http://" + host + "/ ", host + "/v1/chat/completions"} {
		h.check(h.chooseModel(typed, ""))
		same(t, h.config().Models.Providers["other"].BaseURL, h.model.URL())
		models, err := h.Models(t.Context(), setup.Server{Provider: "other", BaseURL: typed})
		h.check(err)
		same(t, len(models), 1)
	}
}

func TestASavedKeyGoesOnlyToItsOwnServer(t *testing.T) {
	h := newHome(t, "")
	h.check(h.chooseModel(h.model.URL(), " “sk-first” "))
	h.check(h.chooseModel(h.model.URL(), ""))
	same(t, h.config().Models.Providers["other"].APIKey.Reveal(), "sk-first")

	elsewhere := modeltest.New(t)
	h.check(h.chooseModel(elsewhere.URL(), ""))
	same(t, elsewhere.Requests()[0].Header.Get("Authorization"), "")
	same(t, h.config().Models.Providers["other"].APIKey.Reveal(), "")
}

func TestASecondBotJoinsTheFirstAndARepeatAddsNothing(t *testing.T) {
	h := newHome(t, "")
	h.check(h.chooseModel(h.model.URL(), ""))
	first := h.addBot(channels.Telegram, telegramtest.Token)
	second := h.addBot(channels.Telegram, secondToken)
	same(t, h.addBot(channels.Telegram, telegramtest.Token).Account, first.Account)
	same(t, h.addBot(channels.Telegram, secondToken).Account, second.Account)

	tokens := map[channels.Account]string{}
	for _, account := range h.config().Accounts() {
		tokens[account.Account] = account.Token.Reveal()
	}
	same(t, len(tokens), 2)
	same(t, tokens[first.Account], telegramtest.Token)
	same(t, tokens[second.Account], secondToken)

	recipe := h.recipe("family-and-work")
	_, err := h.ApplyRecipe(t.Context(), setup.RecipeChoice{Recipe: recipe.ID, Bots: recipe.Bots})
	h.check(err)
	progress, err := h.Progress(t.Context(), admin.None{})
	h.check(err)
	for _, state := range progress.Bots {
		same(t, state.Agent, map[channels.Account]config.AgentID{first.Account: "family", second.Account: "work"}[state.Account])
	}
}

func TestALaterBotGetsItsAgentAndAdmitsNobody(t *testing.T) {
	h := newHome(t, pricedModel+`channels: {telegram: {botToken: "`+telegramtest.Token+`", allowFrom: [5]}}`+"\n")
	h.check(h.apply("family-and-work"))
	added, err := h.AddBot(t.Context(), setup.NewBot{Platform: channels.Telegram, Values: []string{secondToken}, Agent: "work"})
	h.check(err)
	last := h.config().Bindings[len(h.config().Bindings)-1]
	same(t, last.Agent, "work")
	same(t, last.Match.Account, added.ID)
	for _, account := range h.config().Accounts() {
		same(t, len(account.AllowFrom) == 0, account.Account == added.Account)
	}
}

func TestALaterMatrixBotDoesNotInheritThePassword(t *testing.T) {
	h := newHome(t, pricedModel)
	first, second := matrixtest.StandIn(t), matrixtest.StandIn(t)
	second.Register(t, "other", "Other") // so that the two bots' tokens differ
	h.addBot(channels.Matrix, first.URL, first.Register(t, "pip", "Pip").AccessToken, matrixtest.Password)
	added := h.addBot(channels.Matrix, second.URL, second.Register(t, "dot", "Dot").AccessToken)
	same(t, len(h.config().Accounts()), 2)
	for _, account := range h.config().Accounts() {
		same(t, account.Password == "", account.Account == added.Account)
		same(t, account.APIRoot == second.URL, account.Account == added.Account)
	}
}

func TestAnOwnerCannotTakeSomeoneElsesName(t *testing.T) {
	h := newHome(t, `people: {ben: {ids: ["telegram:700000002"]}}`)
	_, err := h.BecomeOwner(t.Context(), setup.Claim{Code: "ABCDEFGH", Name: "Ben"})
	h.refused(err, "not an owner")
}

func TestProgressLeavesOutAnAddressWithASecretInIt(t *testing.T) {
	for address, shown := range map[string]bool{
		"http://127.0.0.1:1/v1":                      true,
		"http://ana:sesame@127.0.0.1:1/v1":           false,
		"http://127.0.0.1:1/k3y0123456789abcdef0/v1": false,
	} {
		h := newHome(t, `{models: {providers: {other: {baseUrl: "`+address+`"}}}, agents: {defaults: {model: other/echo}}}`)
		progress, err := h.Progress(t.Context(), admin.None{})
		h.check(err)
		if (progress.Model.BaseURL != "") != shown {
			t.Errorf("%s is shown as %q", address, progress.Model.BaseURL)
		}
	}
}

func TestARefusedTokenIsBlamedOnItsField(t *testing.T) {
	h := newHome(t, "")
	h.check(h.chooseModel(h.model.URL(), ""))
	_, err := h.AddBot(t.Context(), setup.NewBot{Platform: channels.Telegram, Values: []string{"1:wrong"}})
	h.refused(err, "could not sign in")
	same(t, invalid.Field(err), "botToken")
}
