package config_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"roost/config"
)

// Each case changes one thing in the example.
func TestMistakesAreNamedAndPlaced(t *testing.T) {
	for _, c := range []struct{ right, wrong, want string }{
		{"dmPolicy:", "dmPolcy:", `channels.telegram.dmPolcy: unknown key; did you mean "dmPolicy"?`},
		{"baseUrl:", "base_url:", `did you mean "baseUrl"?`},
		{"dmPolicy: pairing", "dmPolicy: closed", "use pairing, allowlist, open or disabled"},
		{"default: family", "default: famly", `there is no agent "famly"; did you mean "family"?`},
		{"accountId: office", "accountId: ofice", `did you mean "office"?`},
		{", accountId: office", "", "accountId must name one: home or office"},
		{"teamId: T0000001", "teamId: ", "is empty"},
		{"teamId: T0000001", "roles: [1]", "roles need the guildId"},
		{"accountId: office", "accountId: *", `put quotes around "*"`},
		{"[700000003]", "[7.00E+08]", "is not a telegram id"},
		{"[700000003]", `["@ana"]`, "/whoami"},
		{"[700000003]", `["*"]`, "dmPolicy: open"},
		{"telegram:700000002", "700000002", "lacks its platform"},
		{"telegram:700000002", "telegram:700000001", "already one of ana's ids"},
		{"{role: member}", "{role: owner}", "cannot make owners"},
		{"Europe/Lisbon", "Lisbon", "not a time zone"},
		{"2000000}", "2M}", "not a whole number"},
		{"2000000}", "0}", "more than zero"},
		{"input: 0,", "input: $2,", "not an amount"},
		{"requireMention: false", "requireMention: never", "not true or false"},
		{"model: local/qwen3", "model: qwen3", "lacks its provider"},
		{"model: local/qwen3", "model: locl/qwen3", `did you mean "local"?`},
		{"http://127.0.0.1:11434/v1", "localhost:11434", "expected a URL"},
		{"listen: 127.0.0.1:18800", "listen: 18800", "not an address"},
		{"    reviewer:", "    Reviewer:", "lowercase"},
		{"    reviewer:", "    family:", "already set on line"},
		{"You keep", "${WHO} keep", "WHO is not set"},
		{"You keep", "Rule: keep", "not valid YAML"},
		{`"${OPENAI_API_KEY}"`, "${OPENAI_API_KEY}", `put quotes around "${VARIABLES}"`},
		{"      apiKey: unused", "\tapiKey: unused", "not tabs"},
		{"      apiKey: unused", "     apiKey: unused", "not valid YAML"},
		{"apiKey: unused", `apiKey: "C:\Users"`, "single quotes"},
		{"apiKey: unused", "apiKey: “unused”", "curly"},
		{"Summarise today's plans.", "Summarise #general for us.", `would end at the "#"`},
		{`"${HOME_BOT_TOKEN}"`, "‘${HOME_BOT_TOKEN}’", "curly"},
		{"  profile: assistant", "\u00a0\u00a0profile: assistant", "non-breaking"},
		{"  profile: assistant", "  profile:\u00a0assistant", "non-breaking"},
		{"apiKey: unused", "apiKey:\u00a0unused", "non-breaking"},
		{"apiKey: unused", "apiKey: unused\u200b", "invisible"},
		{"baseUrl: http", "baseUrl:\u00a0http", "non-breaking"},
		{"models:", "```yaml\nmodels:", "remove the lines with ```"},
		{"household", "caf\xe9", "save the file as UTF-8"},
		{"gateway:", "---\ngateway:", "second document"},
	} {
		text := example(t)
		before, _, _ := strings.Cut(text, c.right)
		home := homeWith(t, strings.Replace(text, c.right, c.wrong, 1), exampleVariables)
		_, err := config.Load(home)
		wantError(t, err, c.want)
		wantError(t, err, config.Problem{File: home.ConfigFile, Line: strings.Count(before, "\n") + 1}.String()+": ")
		if problems, _ := errors.AsType[config.Problems](err); len(problems) != 1 {
			t.Errorf("%s is one mistake, but gave: %v", c.wrong, err)
		}
	}
}

func TestProseMayHoldAnyTypography(t *testing.T) {
	const prose = "“Bonjour”\u00a0! It’s 5\u00a0km."
	same(t, load(t, "agents:\n  defaults:\n    prompt: "+prose, "").Agents.Defaults.Prompt, prose)
}

func TestIDsThatCanMatchNothingAreWarnedOf(t *testing.T) {
	for right, wrong := range map[string]string{
		`{"-1001000000001"`: `{"1001000000001"`,
		"kind: group":       "kind: direct",
		"teamId: T0000001":  "teamId: acme",
	} {
		same(t, len(load(t, strings.Replace(example(t), right, wrong, 1), exampleVariables).Warnings()), 1)
	}
}

func TestNoErrorShowsASecret(t *testing.T) {
	const token = "123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw"
	for _, c := range []struct{ file, dotenv, secret string }{
		{file: "gateway: {token:hunter2}"},
		{file: "gateway: {token=hunter2}"},
		{file: "gateway: {token hunter2}"},
		{file: "gateway:\n  token hunter2"},
		{file: "gateway:\n  token: \"hunter2"},
		{file: "gateway: {token: [hunter2]}"},
		{file: "gateway: {token: '${sk-hunter2}'}"},
		{file: "channels: {telegram: hunter2}"},
		{file: "channels: {telegram: {apiRoot: 'htps://me:hunter2@example.com'}}"},
		{file: "channels: {telegram: {botToken: hunter2, accounts: {a: , b: }}}"},
		{file: "gateway: {listen: '${T}'}", dotenv: "T=my-hunter2"},
		{file: "channels: {telegram: {allowFrom: ['${T}']}}", dotenv: "T=my-hunter2"},
		{file: "channels: {telegram: {allowFrom: ['" + token + "']}}", secret: token[7:]},
		{file: "channels: {telegram: {accounts: {'" + token + "': }}}", secret: token[7:]},
		{dotenv: "T=\"hunter2"},
		{dotenv: "sk-hunter2"},
		{dotenv: "hunter2"},
	} {
		_, err := config.Load(homeWith(t, c.file, c.dotenv))
		if err == nil || strings.Contains(err.Error(), cmp.Or(c.secret, "hunter2")) {
			t.Errorf("%s%s gave: %v", c.file, c.dotenv, err)
		}
	}
}

func TestMistakesInTheEnvFile(t *testing.T) {
	for line, want := range map[string]string{
		"B":        ".env:4: expected NAME=value",
		`B="open`:  ".env:4: expected NAME=value",
		"set B=1":  ".env:4: expected NAME=value",
		"B=“text”": ".env:4: the quotes are curly",
	} {
		_, err := config.Load(homeWith(t, "", "# keys\nA='two\nlines'\n"+line+"\nC=1\n"))
		wantError(t, err, want)
	}
}

func TestAHugeFileIsRefused(t *testing.T) {
	_, err := config.Parse(homeWith(t, "", ""), make([]byte, 17<<20))
	wantError(t, err, "larger than 16 MiB")
}
