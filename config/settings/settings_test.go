package settings_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"roost/config"
	"roost/config/settings"
	"roost/internal/invalid"
)

func open(t *testing.T, text, env string) (*settings.File, config.Home) {
	t.Helper()
	home := config.HomeAt(t.TempDir())
	if err := os.WriteFile(home.EnvFile(), []byte(env), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := settings.Open(home, text)
	if err != nil {
		t.Fatal(err)
	}
	return file, home
}

// changes reads lines such as `set a.b "value"`.
func changes(lines string) []settings.Change {
	var all []settings.Change
	for line := range strings.SplitSeq(lines, "\n") {
		words := append(strings.SplitN(line, " ", 3), "")
		all = append(all, settings.Change{Action: settings.Action(words[0]), Path: settings.ParsePath(words[1]), Value: json.RawMessage(words[2])})
	}
	return all
}

func TestAChangeDoesOnlyWhatItSays(t *testing.T) {
	for name, c := range map[string]struct{ before, env, changes, after string }{
		"a list keeps the comments of its other items": {
			before:  "channels:\n  telegram:\n    allowFrom:\n      - 1 # Mum\n      - 2 # Dad\n",
			changes: `set channels.telegram.allowFrom ["1", "3"]`,
			after:   "channels:\n  telegram:\n    allowFrom:\n      - 1 # Mum\n      - \"3\"\n",
		},
		"a second agent takes no chat from the first": {
			changes: `create agents.entries.work {"budget": {"dollarsPerDay": "2.5"}, "prompt": "Costs ${5}"}`,
			after:   "agents:\n  default: main\n  entries:\n    main: {}\n    work:\n      prompt: \"Costs $${5}\"\n      budget:\n        dollarsPerDay: 2.5\n",
		},
		"a value keeps the variables that it had": {
			before: "gateway:\n  banner: \"In ${CITY}\"\n", env: "CITY=Porto",
			changes: `set gateway.banner "Now in ${CITY}, ${HOME}"`,
			after:   "gateway:\n  banner: \"Now in ${CITY}, $${HOME}\"\n",
		},
		"a model stays short until it has fallbacks": {
			before:  "agents:\n  defaults:\n    model: ollama/a # local\n  entries:\n    x: {}\n",
			changes: "set agents.defaults.model.primary \"ollama/b\"\nset agents.entries.x.model.fallbacks [\"ollama/c\"]",
			after:   "agents:\n  defaults:\n    model: ollama/b # local\n  entries:\n    x:\n      model:\n        primary: ollama/b\n        fallbacks: [ollama/c]\n",
		},
		"an inherited map is copied before it is added to": {
			before:  "agents:\n  defaults:\n    mcp: {servers: {a: {command: a}}}\n  entries:\n    x: {}\n",
			changes: `create agents.entries.x.mcp.servers.b {"command": "b"}`,
			after:   "agents:\n  defaults:\n    mcp: {servers: {a: {command: a}}}\n  entries:\n    x:\n      mcp:\n        servers: {a: {command: a}, b: {command: b}}\n",
		},
		"a section goes with its last key, but an entry stays": {
			before:  "agents:\n  entries:\n    x:\n      budget:\n        dollarsPerDay: 1\n",
			changes: "remove agents.entries.x.budget.dollarsPerDay",
			after:   "agents:\n  entries:\n    x: {}\n",
		},
		"a second bot leaves the first as it was, and admits nobody": {
			before: "channels:\n  telegram:\n    botToken: \"${A}\"\n    allowFrom: [1]\nbindings:\n  - {agentId: main, match: {channel: telegram}}\n",
			env:    "A=1:a\nB=2:b", changes: `create channels.telegram.accounts.work {"botToken": "${B}"}`,
			after: "channels:\n  telegram:\n    botToken: \"${A}\"\n    allowFrom: [1]\n    accounts:\n      default: {}\n      work:\n" +
				"        botToken: \"${B}\"\n        allowFrom: []\nbindings:\n  - {agentId: main, match: {channel: telegram, accountId: default}}\n",
		},
		"a bot from the environment survives another platform's": {
			env: "TELEGRAM_BOT_TOKEN=1:a\nD=d", changes: `create channels.discord {"token": "${D}"}`,
			after: "channels:\n  telegram:\n    botToken: \"${TELEGRAM_BOT_TOKEN}\"\n  discord:\n    token: \"${D}\"\n",
		},
		"a key that is a variable is found by its value": {
			before: "channels:\n  telegram:\n    groups:\n      ${G}:\n        users: [1]\n", env: "G=-5", changes: "set channels.telegram.groups.-5.requireMention false",
			after: "channels:\n  telegram:\n    groups:\n      ${G}:\n        users: [1]\n        requireMention: false\n",
		},
		"a platform goes with its last bot": {
			before: "channels:\n  telegram:\n    accounts:\n      a: {botToken: x}\n", changes: "remove channels.telegram.accounts.a", after: "channels: {}\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			file, _ := open(t, c.before, c.env)
			draft, err := file.Apply(changes(c.changes))
			if err != nil || draft.Text != c.after {
				t.Errorf("got %v and\n%s\nwant\n%s", err, draft.Text, c.after)
			}
		})
	}
}

func TestAWrongChangeSaysWhy(t *testing.T) {
	file, _ := open(t, "people:\n  ana: {role: owner}\ngateway: {token: open-sesame}\n", "MY_KEY=hunter2hunter2")
	for change, want := range map[string]string{
		`set agents.defualts.model "x"`:           `did you mean "defaults"`,
		`set people.ana.role "boss"`:              "not a role",
		`create people.ana {}`:                    "already",
		`append people.ana.role "x"`:              "not a list",
		`remove people.ben`:                       "does not have it",
		`set bindings.first {}`:                   "numbers",
		`set people.ana.prompt`:                   "needs a value",
		`rename people.ana "x"`:                   "not an action",
		`set gateway.proxy "[secret]"`:            "no secret to keep",
		`set gateway.banner "<secret-9>"`:         "stands for no secret",
		`set gateway.banner "It is <secret-1>"`:   "would show a secret",
		`set gateway.banner "hunter2hunter2"`:     "would show a secret",
		`set gateway.maxConcurrent "<secret-1>"`:  "not a whole number",
		`set gateway.maxConcurrent "open-sesame"`: "not a whole number",
	} {
		_, err := file.Apply(changes(change))
		if !invalid.Is(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s: got %v, want %q", change, err, want)
		}
	}
	if _, err := file.Rewrite("gateway: {banner: \"${MY_KEY}\"}"); err == nil || !strings.Contains(err.Error(), "would show a secret") {
		t.Errorf("a secret's variable in the banner: %v", err)
	}
}

func TestNewSecretsGoToFreshVariables(t *testing.T) {
	const before = "channels:\n  telegram:\n    botToken: \"${ROOST_SAVED_TELEGRAM_BOT_TOKEN}\" # ours\ngateway: {token: open-sesame}\n"
	const token = "2:it's ${odd}"
	file, home := open(t, before, "ROOST_SAVED_TELEGRAM_BOT_TOKEN=1:old")
	byPath, err := file.Apply(changes(fmt.Sprintf("set channels.telegram.botToken %q", " "+token+"\n")))
	if err != nil {
		t.Fatal(err)
	}
	asText, err := file.Rewrite(strings.Replace(file.Text(), "${ROOST_SAVED_TELEGRAM_BOT_TOKEN}", "2:it's $${odd}", 1))
	want := config.Draft{Text: strings.Replace(before, "TOKEN}", "TOKEN_2}", 1), Variables: map[string]string{"ROOST_SAVED_TELEGRAM_BOT_TOKEN_2": token}}
	if err != nil || !reflect.DeepEqual(byPath, want) || !reflect.DeepEqual(asText, want) {
		t.Fatalf("by path: %v\nas text: %v, %v", byPath, asText, err)
	}
	if c, err := want.Load(home); err != nil || c.Accounts()[0].Token.Reveal() != token {
		t.Errorf("the draft does not load with its token: %v", err)
	}
}

func TestNoSecretIsShown(t *testing.T) {
	const server = "agents:\n  defaults:\n    mcp:\n      servers:\n        s:\n          "
	valid := []string{
		"gateway:\n  token: hush\n",
		"gateway: {token: 'hush''s', banner: hello}\r\n",
		"gateway:\n  token: \"hu\\x73h hush\"\n",
		"gateway:\n  token: >-\n    hush\n    hush again\n",
		"gateway:\n  token: \"${UNSET:-hush}\"\n",
		"gateway:\n  banner: 你好\n  proxy: http://me:hush@proxy.local:3128\n",
		"# old token: hush-hush\n",
		"# hush1234567890abcdef\n",
		"gateway:\n  banner: \"${FROM_FILE_KEY}\" # was hush-in-env\n",
		"gateway: {banner: &a hush-hush, token: *a}\n",
		"channels:\n  telegram: &t {botToken: hush, enabled: false}\n  slack: {<<: *t}\n",
		server + "command: x\n          env: {A: hush}\n          args: [--key, hush1234567890abcdef]\n",
		server + "url: https://example.com/hush\n          headers:\n            X: Bearer hush\n",
		"cron:\n  jobs:\n    j: {every: 1h, prompt: p, watch: \"https://me:hush-hush@example.com\"}\n",
		"cron:\n  jobs:\n    j: {every: 1h, prompt: p, watch: \"https://example.com/?a=1&api_key=hush\"}\n",
		"cron:\n  jobs:\n    j: {every: 1h, prompt: p, check: \"curl -u me:hush -H 'X-Token: hush2' --password 'hush hush' x\"}\n",
		"models: {providers: {p: {baseUrl: \"https://a:hush@example.com/v1\"}}}\n",
		"agents: {defaults: {params: {extraBody: {api_key: hush}}}}\n",
		"profiles: {p: {command: [tool, --api-key, hush, -p, \"{prompt}\"]}}\n",
		"# args: [--password, hush]\n# - --token\n# - hush2\n# PGPASSWORD=hush3 https://a:hush4@example.com\n",
		server + "command: x\n          args: [--password, hush, --db-pass=hush two, -p, hush3, -phush44, -u, \"a:hush5\"]\n",
		server + "command: x\n          args:\n            - --password\n            - \"hush\\\" and, hush\"\n",
		server + "command: x\n          args: [-e, DB_PASSWORD=hush, --header, \"Authorization: Bearer hush2\", ana, hush123]\n",
		server + "command: x\n          args: [\"redis://:hush@db\", \"Server=db;Password=hush2;\", \"a:hush3@tcp(db)/shop\"]\n",
		server + "command: x\n          args: [--token, \"${SHORT}\", \"--key=${UNSET:-hush2}\", \"https://a:${SHORT}@db\"]\n",
		server + "command: sh\n          args: [-c, tool --secret hush --verbose]\n",
	}
	broken := []string{
		"channels:\n  telegram:\n    botTokn: hush-hush\n",
		"chanels:\n  telegram:\n    botToken: hush\n",
		"gateway:\n  token: [hush]\n",
		"gateway:\n  token:hush-hush\n",
		"gateway:\n  token=hush\n  banner: x\n",
		"gateway:\n  token: \"hush\n",
		"gateway:\n  token: hush-hush\n  maxConcurrent: hush-hush\n",
		server + "env: A=hush\n",
		"gateway: {token:hush}\n",
		server + "command: x\n          env: {A=hush}\n",
		server + "comand: x\n          args: [--password, hush]\n",
		server + "args:\n            - -p\n            - hush\n\tbroken\n",
		"models:\n  providers:\n    p:\n      baseUrl: https://a:hush@example.com\n\tbroken\n",
		server + "env:\n            A: hush\n\tbroken\n",
	}
	for i, text := range append(valid, broken...) {
		file, _ := open(t, text, "FROM_FILE_KEY=hush-in-env\nSHORT=hush")
		c, err := file.Load()
		shown := fmt.Sprint(file.Text(), err, settings.Differences(text, "{}\n"))
		if (err == nil) != (i < len(valid)) {
			t.Errorf("%q: loading gave %v", text, err)
		}
		if err == nil {
			shown += fmt.Sprint(file.Values(), file.ConcealValues(c.Values()))
			draft, err := file.Rewrite(file.Text())
			if err != nil || draft.Text != text {
				t.Errorf("%q came back as %q, %v", text, draft.Text, err)
			}
		}
		if strings.Contains(shown, "hush") || strings.Count(file.Text(), "\n") != strings.Count(text, "\n") {
			t.Errorf("%q is shown as %q", text, shown)
		}
	}
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	const text = "agents:\n  defaults:\n    prompt: 'The secret: production is on Tuesdays'\n    budget: {tokensPerDay: 20000000}\n" +
		"gateway:\n  token: \"${T}\" # token: from the vault\n"
	file, _ := open(t, text+"tools: {exec: {env: {MODE: production}}}\n", "T=open-sesame")
	if got := file.Text(); got != text+"tools: {exec: {env: {MODE: <secret-1>}}}\n" {
		t.Errorf("got\n%s", got)
	}
}

func TestAPathReadsAsItIsWritten(t *testing.T) {
	want := settings.Path{"hooks", "ci", "match", "pull.state", "0"}
	if got := settings.ParsePath("hooks.ci.match[pull.state][0]"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	if got := settings.ParsePath("bindings.2.match").String(); got != "bindings[2].match" {
		t.Errorf("got %q", got)
	}
}

func TestAnEditCannotBringASecretIntoSight(t *testing.T) {
	const server = "    mcp: {servers: {db: {command: db, env: {PIN: plum-tree}}}}\n"
	file, _ := open(t, "agents:\n  defaults:\n    model: ollama/a\n"+server, "")
	refused := func(what string, err error) {
		if err == nil || !strings.Contains(err.Error(), "<secret-1> would show its secret") || strings.Contains(err.Error(), "plum-tree") {
			t.Errorf("%s gave %v", what, err)
		}
	}
	_, err := file.Rewrite(strings.Replace(file.Text(), "    mcp:", "    # mcp:", 1))
	refused("commenting the line out", err)
	_, err = file.Rewrite(file.Text() + "    budget: {dollarsPerDay: <secret-1>}\n")
	refused("a copy that an error would quote", err)
	_, err = file.Apply(changes(`set agents.defaults.prompt "Say <secret-1>"`))
	refused("a copy in a prompt", err)

	draft, err := file.Rewrite(strings.Replace(file.Text(), "{db:", "{shop:", 1))
	if err != nil || strings.Contains(draft.Text, "plum-tree") {
		t.Errorf("renaming the server gave %v and\n%s", err, draft.Text)
	}
}

func TestAProgramsArgumentsShowNoSecretOfAVariable(t *testing.T) {
	file, _ := open(t, `agents: {defaults: {mcp: {servers: {db: {command: db, args: ["${DATABASE}", "${DB_PASS}", "${TABLE}"]}}}}}`,
		"DATABASE=postgres://ana:sesame@127.0.0.1/shop\nDB_PASS=plum-tree\nTABLE=customers")
	c, err := file.Load()
	if err != nil {
		t.Fatal(err)
	}
	if shown := fmt.Sprint(file.ConcealValues(c.Values())); !strings.Contains(shown, "[${DATABASE} ${DB_PASS} ${TABLE}]") {
		t.Errorf("the values are %s", shown)
	}
}

func TestWhatRunsAndWhereIsShown(t *testing.T) {
	const text = `agents: {defaults: {mcp: {servers: {s: {command: docker, args: [run, -i, --rm, -p, "8080:80", -u, "1000:1000", -e, GITHUB_TOKEN, ` +
		`mcp/git, --key, /etc/tls.pem, --no-auth, --dir, "@scope/server@1.2", "https://example.com/?page=2"]}}}}}` + "\n"
	if file, _ := open(t, text, ""); file.Text() != text {
		t.Errorf("got\n%s", file.Text())
	}
}

func TestSecretsInArgumentsAndAddressesGoToVariables(t *testing.T) {
	const args = "agents.defaults.mcp.servers.db.args"
	file, home := open(t, "agents: {defaults: {mcp: {servers: {db: {command: db, args: [--password, plum]}}}}}\n", "")
	for change, want := range map[string]string{
		`set ` + args + ` ["-v", "--password", "<secret-1>"]`:        "[-v --password plum] map[]",
		`set ` + args + ` ["<secret-1>"]`:                            "[plum] map[ROOST_SAVED_DEFAULTS_MCP_DB_ARGS_0:plum]",
		`remove ` + args + `.0`:                                      "[plum] map[ROOST_SAVED_DEFAULTS_MCP_DB_ARGS_0:plum]",
		`set ` + args + ` ["--token=plum's tree"]`:                   "[--token=plum's tree] map[ROOST_SAVED_DEFAULTS_MCP_DB_ARGS_0:plum's tree]",
		`set ` + args + ` ["db://db:db@db/db", "-p", "<secret-1>"]`:  "[db://db:db@db/db -p plum] map[ROOST_SAVED_DEFAULTS_MCP_DB_ARGS_0:db]",
		`set models.providers.p.baseUrl "https://a:plum2@127.0.0.1"`: "[--password plum] map[ROOST_SAVED_P_BASE_URL:plum2]",
	} {
		draft, err := file.Apply(changes(change))
		if err != nil {
			t.Errorf("%s: %v", change, err)
			continue
		}
		c, err := draft.Load(home)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.Agents.Entries["main"].MCP.Servers["db"].Args, " ", draft.Variables); got != want {
			t.Errorf("%s gave %s, want %s", change, got, want)
		}
		var env strings.Builder
		for name, value := range draft.Variables {
			fmt.Fprintf(&env, "%s=%q\n", name, value)
		}
		saved, _ := open(t, draft.Text, env.String())
		if shown := fmt.Sprint(saved.Text(), saved.Values(), saved.ConcealValues(c.Values())); strings.Contains(shown, "plum") || strings.Contains(shown, ":db@") {
			t.Errorf("after %s, the file is shown as %s", change, shown)
		}
	}
	if _, err := file.Apply(changes(`set ` + args + ` ["--dir=/<secret-1>"]`)); err == nil || !strings.Contains(err.Error(), "would show") {
		t.Errorf("a secret in a path gave %v", err)
	}
}

func TestMendingAFileShowsOnlyWhatWasNoSecret(t *testing.T) {
	const notYAML = "gateway:\n  token: plum\n\tbanner: hello\nagents:\n  defaults:\n    prompt: The key is patience\n"
	const misspelt = "gateway:\n  token: plum\n  baner: hello there\n"
	for text, mend := range map[string]*strings.Replacer{notYAML: strings.NewReplacer("\t", "  "), misspelt: strings.NewReplacer("baner", "banner")} {
		file, _ := open(t, text, "MY_KEY=plum-plum-plum")
		mended := mend.Replace(file.Text())
		if draft, err := file.Rewrite(mended); err != nil || !strings.Contains(draft.Text, "banner: hello") {
			t.Errorf("mending %q gave %v and\n%s", mended, err, draft.Text)
		}
		for _, revealing := range []string{
			mended + "# it was <secret-1>\n",
			mended + "cron: {retries: <secret-1>}\n",
			strings.Replace(mended, "token:", "listen:", 1),
			mended + "people: {ana: {prompt: \"${MY_KEY}\"}}\n",
		} {
			if _, err := file.Rewrite(revealing); err == nil || !strings.Contains(err.Error(), "would show") || strings.Contains(err.Error(), "plum") {
				t.Errorf("%q gave %v", revealing, err)
			}
		}
	}
}

func TestAReportLosesSecretsButKeepsIDs(t *testing.T) {
	const id = "job1234567890abcdef"
	file, _ := open(t, "gateway: {proxy: \"http://a:plum-tree@proxy\"}\ncron: {jobs: {"+id+": {every: 1h, prompt: p, check: db --password pit}}}\n", "")
	got := file.Redact(id + ": `db --password pit` fell into a pit: plum-tree was refused")
	if want := id + ": `db --password [secret]` fell into a pit: [secret] was refused"; got != want {
		t.Errorf("got %q", got)
	}
}
