package config_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"roost/channels"
	"roost/config"
)

const exampleVariables = `# keys
OPENAI_API_KEY=sk-hidden
HOME_BOT_TOKEN=1:hidden
OFFICE_BOT_TOKEN="2:hidden"
export SLACK_BOT_TOKEN=xoxb-hidden
SLACK_APP_TOKEN='xapp-hidden'
DISCORD_BOT_TOKEN=d.hidden # the bot
ROOST_TOKEN=t-hidden
`

func example(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/roost.yaml")
	must(t, err)
	return string(text)
}

func load(t testing.TB, file, dotenv string) *config.Config {
	t.Helper()
	c, err := config.Load(homeWith(t, file, dotenv))
	must(t, err)
	return c
}

func TestExample(t *testing.T) {
	c := load(t, example(t), exampleVariables)
	must(t, c.Ready())
	same(t, len(c.Warnings()), 0)
	var accounts []string
	for _, a := range c.Accounts() {
		accounts = append(accounts, a.String()+" "+a.Token.Reveal())
	}
	same(t, accounts, []string{"telegram/home 1:hidden", "telegram/office 2:hidden", "slack/default xoxb-hidden", "discord/default d.hidden"})
	same(t, c.Agents.IDs(), []config.AgentID{"family", "researcher", "reviewer", "work"})
	same(t, c.Models.Providers["openai"].BaseURL, "https://api.openai.com/v1")
	same(t, c.Bindings[1].Match.Account, config.DefaultAccount)
	same(t, c.ZoneOf("ana").String(), "Europe/Lisbon")

	asJSON, err := json.Marshal(c)
	must(t, err)
	if printed := fmt.Sprintf("%s %+v %#v", asJSON, c, c.Accounts()); strings.Contains(printed, "hidden") {
		t.Errorf("a printed config shows a secret: %s", printed)
	}
}

func TestFilesLoadHoweverTheyWereSaved(t *testing.T) {
	want := load(t, example(t), exampleVariables)
	replacing := func(old, with string) func(string) (string, error) {
		return func(text string) (string, error) { return strings.ReplaceAll(text, old, with), nil }
	}
	for name, save := range map[string]func(string) (string, error){
		"CRLF":            replacing("\n", "\r\n"),
		"trailing spaces": replacing("\n", " \t\n"),
		"BOM":             unicode.UTF8BOM.NewEncoder().String,
		"UTF-16":          unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		"UTF-16BE":        unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		t.Run(name, func(t *testing.T) {
			file, _ := save(strings.ReplaceAll(example(t), "\n\n", "\n"))
			dotenv, _ := save(exampleVariables)
			got := load(t, file, dotenv)
			same(t, got.Accounts(), want.Accounts())
			same(t, got.Agents, want.Agents)
			same(t, got.Bindings, want.Bindings)
		})
	}
}

func TestIDsLoseNoDigit(t *testing.T) {
	c := load(t, `
channels:
  discord: {allowFrom: [18446744073709551617, "007", 010], guilds: {900000000000000001: {}}}
  slack: {allowFrom: U1}
bindings:
  - {agentId: main, match: {channel: discord, guildId: 900000000000000001, roles: 900000000000000003}}
  - {agentId: main, match: {channel: slack, peer: {kind: channel, id: C1:thread:1700000000.000100}}}
`, "")
	slack, discord := c.Accounts()[0], c.Accounts()[1]
	same(t, slack.AllowFrom, []channels.UserID{"U1"})
	same(t, discord.AllowFrom, []channels.UserID{"18446744073709551617", "007", "010"})
	same(t, discord.Guilds, map[channels.GuildID]config.Guild{"900000000000000001": {}})
	same(t, c.Bindings[0].Match.String(), "discord/default guild 900000000000000001 role 900000000000000003")
	same(t, c.Bindings[1].Match.String(), "slack/default group:C1:thread:1700000000.000100")
}

func TestInheritance(t *testing.T) {
	c := load(t, `
agents:
  entries:
    plain:
    own: &own {model: ollama/c, budget: {stepsPerTurn: 3}, tools: {deny: [write]}}
    merged:
      <<: *own
      model: ollama/d
  defaults:
    model: {primary: ollama/a, fallbacks: [ollama/b]}
    budget: {tokensPerDay: 1_000}
    tools: {deny: [exec], allow: [read]}
channels:
  telegram:
    accounts:
      heir:
      own: {dmPolicy: disabled, paceSends: true, allowFrom: []}
    dmPolicy: allowlist
    paceSends: no
    allowFrom: [tg:1]
`, "")
	plain, own, merged := c.Agents.Entries["plain"], c.Agents.Entries["own"], c.Agents.Entries["merged"]
	same(t, plain.Model.All(), []config.ModelRef{"ollama/a", "ollama/b"})
	same(t, own.Model.All(), []config.ModelRef{"ollama/c"})
	same(t, merged.Model.All(), []config.ModelRef{"ollama/d"})
	same(t, plain.Tools.ToolFilter, config.ToolFilter{Allow: []config.ToolPattern{"read"}, Deny: []config.ToolPattern{"exec"}})
	same(t, own.Tools.ToolFilter, config.ToolFilter{Allow: []config.ToolPattern{"read"}, Deny: []config.ToolPattern{"write"}})
	same(t, []int{own.Budget.TokensPerDay, own.Budget.StepsPerTurn, merged.Budget.StepsPerTurn}, []int{1000, 3, 3})
	for i, want := range []string{"allowlist false [1]", "disabled true []"} {
		a := c.Accounts()[i]
		same(t, fmt.Sprint(a.DMPolicy, " ", a.Paced, a.AllowFrom), want)
	}
}

func TestVariables(t *testing.T) {
	for written, want := range map[string]string{
		"${A}/${B}": "file/process", "${C:-else}": "else", "${A:-else}": "file", "${EMPTY:-else}": "else", "${HASH}": "#1",
		"$${A} $A": "${A} $A", "${A": "${A", "$${ ${A}": "${ file", "${NESTED}": "${A}",
	} {
		t.Setenv("B", "process")
		c := load(t, "agents: {defaults: {prompt: '"+written+"'}}", "A=file\nB=file\nNESTED='${A}'\nEMPTY=  # to do\nHASH='#1'")
		same(t, c.Agents.Defaults.Prompt, want)
	}
	same(t, os.Getenv("NESTED"), "")
}

func TestNoFile(t *testing.T) {
	home := homeWith(t, "", "")
	c, err := config.Load(home)
	must(t, err)
	same(t, c.Blank(), true)
	wantError(t, c.Ready(), "ROOST_MODEL")

	t.Setenv("OPENAI_API_KEY", "sk-1")
	t.Setenv("TELEGRAM_BOT_TOKEN", "1:a\n")
	t.Setenv("SLACK_BOT_TOKEN", "xoxb-1")
	c, err = config.Load(home)
	must(t, err)
	same(t, c.Blank(), false)
	wantError(t, c.Ready(), "SLACK_APP_TOKEN")

	t.Setenv("SLACK_APP_TOKEN", "xapp-1")
	c, err = config.Load(home)
	must(t, err)
	must(t, c.Ready())
	same(t, c.Agents.Entries[c.Agents.Default].Model.Primary, config.DefaultModel)
	same(t, len(c.Accounts()), 2)
	same(t, c.Accounts()[0].Token.Reveal(), "1:a")

	home.ConfigFile += ".mistyped"
	_, err = config.Load(home)
	wantError(t, err, "roost.yaml.mistyped")
}

func TestUnsetTokens(t *testing.T) {
	const file = "channels:\n  telegram:\n    botToken: shared\n    accounts:\n      a:\n      b: {botToken: '${B_TOKEN}', enabled: %v}"
	c := load(t, fmt.Sprintf(file, true), "ROOST_MODEL=ollama/a")
	wantError(t, c.Ready(), "roost.yaml:6: channels.telegram.accounts.b.botToken: B_TOKEN is not set")
	same(t, c.Accounts()[1].Token.Reveal(), "")
	must(t, load(t, fmt.Sprintf(file, false), "ROOST_MODEL=ollama/a").Ready())
}

func TestAKeyFromTheEnvironmentGoesOnlyToItsOwnService(t *testing.T) {
	c := load(t, "models: {providers: {openai: {baseUrl: 'http://127.0.0.1:1/v1/'}}}", "OPENAI_API_KEY=sk-1")
	same(t, c.Models.Providers["openai"].APIKey.Reveal(), "")
	same(t, c.Models.Providers["openai"].BaseURL, "http://127.0.0.1:1/v1")
}

func BenchmarkParse(b *testing.B) {
	for _, bindings := range []int{1_000, 10_000} {
		agents := bindings / 10
		text := []byte("channels: {telegram: {}}\nagents:\n  defaults: {model: ollama/a}\n  entries:\n")
		for i := range agents {
			text = fmt.Appendf(text, "    a%d: {prompt: Hello.}\n", i)
		}
		text = append(text, "bindings:\n"...)
		for i := range bindings {
			text = fmt.Appendf(text, "  - {agentId: a%d, match: {channel: telegram, peer: {kind: group, id: -%d}}}\n", i%agents, i+1)
		}
		b.Run(fmt.Sprint(bindings), func(b *testing.B) {
			home := homeWith(b, "", "")
			for b.Loop() {
				_, err := config.Parse(home, text)
				must(b, err)
			}
		})
	}
}
