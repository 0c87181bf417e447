package e2e

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels/channeltest"
	"roost/channels/telegram/telegramtest"
	"roost/config/proxytest"
)

// hide returns a URL for a server at which only the proxy finds it: a request that
// goes around the proxy reaches the proxy's own port, which refuses it.
func hide(w *world, proxy *proxytest.Server, server string) string {
	address, err := url.Parse(server)
	w.check(err)
	proxy.Route(address.Host, address.Host)
	proxy.Route(proxy.Address(), address.Host)
	address.Host = proxy.Address()
	return address.String()
}

func TestPlatformsAndModelsAreReachedThroughTheirProxies(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"http", "socks5"} {
		t.Run(scheme, func(t *testing.T) {
			w := newWorld(t)
			proxies := map[string]*proxytest.Server{}
			var dotenv strings.Builder
			for name, server := range map[string]string{"MODEL": w.model.URL(), "TG": w.tg.URL(), "SLACK": w.slack.URL(), "DISCORD": w.discord.URL()} {
				proxies[name] = proxytest.New(t)
				fmt.Fprintf(&dotenv, "%s_HIDDEN=%s\n%[1]s_VIA=%[3]s\n", name, hide(w, proxies[name], server), proxies[name].URL(scheme))
			}
			w.write(".env", dotenv.String())
			w.configure(
				`models: {providers: {local: {baseUrl: "${MODEL_HIDDEN}", proxy: "${MODEL_VIA}"}}}`,
				`people: {ana: {role: owner, ids: ["telegram:700000001", "slack:700000001", "discord:700000001"]}}`,
				`channels:
  telegram: {botToken: "${TG}", apiRoot: "${TG_HIDDEN}", proxy: "${TG_VIA}"}
  slack: {botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}", apiRoot: "${SLACK_HIDDEN}", proxy: "${SLACK_VIA}"}
  discord: {token: "${DISCORD}", apiRoot: "${DISCORD_HIDDEN}", proxy: "${DISCORD_VIA}"}`)
			w.start().log.await(t, "msg=connected", 3)
			for _, service := range []channeltest.Service{w.tg, w.slack, w.discord} {
				w.contains(w.exchange(service, channeltest.Utterance{From: ana, Text: "from afar"}).Text, "from afar")
			}
			// These two give the address of their socket, which is not hidden.
			for name, server := range map[string]string{"SLACK": w.slack.URL(), "DISCORD": w.discord.URL()} {
				if !slices.Contains(proxies[name].Asked(), strings.TrimPrefix(server, "http://")) {
					t.Errorf("the socket of %s went around its proxy, which saw %v", name, proxies[name].Asked())
				}
			}
			report, _ := w.try("doctor")
			w.contains(report, "signs in as")
			w.lacks(report, "Proxy Authentication Required")
			w.lacks(report+w.log.String(), proxytest.Password, url.QueryEscape(proxytest.Password))
		})
	}
}

func TestAReloadAppliesANewProxy(t *testing.T) {
	w := newWorld(t).start()
	w.contains(w.ask(ana, "direct"), "direct")
	forBot, forModel := proxytest.New(t, w.tg.URL()), proxytest.New(t, w.model.URL())
	w.reconfigure(
		fmt.Sprintf(`models: {providers: {local: {baseUrl: "${MODEL}", proxy: %q}}}`, forModel.URL("http")),
		fmt.Sprintf(`channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, proxy: %q}}`, forBot.URL("socks5")))
	w.contains(w.ask(ana, "proxied"), "proxied")
	if len(forBot.Asked()) == 0 || len(forModel.Asked()) == 0 {
		t.Errorf("the bot's proxy saw %v, and the model's %v", forBot.Asked(), forModel.Asked())
	}
}

func TestInitChecksItsAnswersThroughTheProxyInDotEnv(t *testing.T) {
	w := newWorld(t)
	proxy := proxytest.New(t)
	// Only the lower-case name is exempt from the proxy variables.
	remote := func(server string) string {
		address, err := url.Parse(server)
		w.check(err)
		proxy.Route("LOCALHOST:"+address.Port(), address.Host)
		return strings.Replace(server, "127.0.0.1", "LOCALHOST", 1)
	}
	w.write("roost.yaml", usual[2])
	w.write(".env", "all_proxy="+proxy.URL("socks5")+"\nTELEGRAM_API_ROOT="+remote(w.tg.URL()))
	wizard := w.command("init")
	wizard.Stdin = strings.NewReader(fmt.Sprintf("other\n%s\n\necho\n%s\n\n\n\n", remote(w.model.URL()), telegramtest.Token))
	w.model.Script(modeltest.Echo)
	screen, err := wizard.CombinedOutput()
	w.contains(string(screen), "Connected as", "Done.")
	w.check(err)
	if asked := slices.Compact(proxy.Asked()); len(asked) != 2 {
		t.Errorf("the proxy was asked for %v, and not for the model and then Telegram", asked)
	}
}

func TestDoctorNamesAProxyThatRefusesItsPassword(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"http", "socks5"} {
		t.Run(scheme, func(t *testing.T) {
			w := newWorld(t,
				`models: {providers: {local: {baseUrl: "${MODEL}", proxy: "${VIA}"}}, retryFor: 0s}`,
				`channels:
  telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", proxy: "${VIA}"}
  slack: {botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}", apiRoot: "${SLACK_ROOT}", proxy: "${VIA}"}
  discord: {token: "${DISCORD}", apiRoot: "${DISCORD_ROOT}", proxy: "${VIA}"}`)
			w.write(".env", "VIA="+scheme+"://roost:wrong-password@"+proxytest.New(t).Address())
			report, _ := w.try("doctor")
			cause := map[string]string{"http": "proxy", "socks5": "socks connect"}[scheme]
			for _, subject := range []string{"telegram/default", "slack/default", "discord/default", "local/echo"} {
				if !regexp.MustCompile(`(?i)fault +` + subject + `: .*` + cause).MatchString(report) {
					t.Errorf("the proxy is not given as the cause for %s:\n%s", subject, report)
				}
			}
			w.lacks(report, "wrong-password")
		})
	}
}
