package editing_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"roost/bot/admin"
	"roost/bot/bottest"
	"roost/bot/editing"
	"roost/channels"
	"roost/config/settings"
	"roost/internal/invalid"
	"roost/store"
)

type rig struct {
	*bottest.Gateway
	t *testing.T
}

func newRig(t *testing.T) rig {
	return rig{bottest.Start(t, "# Our house\nagents: {defaults: {model: local/echo}}"), t}
}

func setting(path, value string) editing.Edit {
	encoded, _ := json.Marshal(value)
	return editing.Edit{Changes: []settings.Change{{Path: settings.ParsePath(path), Value: encoded}}}
}

func (r rig) set(path, value string) editing.Saved {
	r.t.Helper()
	saved, err := r.Editing.Save(r.t.Context(), setting(path, value))
	r.Check(err)
	return saved
}

func (r rig) undo(id int64) error {
	_, err := r.Editing.Undo(r.t.Context(), editing.EditRef{ID: id})
	return err
}

func (r rig) refused(err error, want string) {
	r.t.Helper()
	if !invalid.Is(err) || !strings.Contains(err.Error(), want) {
		r.t.Errorf("got %v, want a refusal with %q", err, want)
	}
}

func (r rig) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.Home.Dir, name))
	return string(data)
}

func TestEditsAreUndoneInOrderAndOnce(t *testing.T) {
	r := newRig(t)
	original := r.read("roost.yaml")
	first := r.set("models.providers.local.apiKey", "first-key")
	second := r.set("models.providers.local.apiKey", "second-key")
	_, err := r.Admin.Agents.Add(t.Context(), admin.NewAgent{ID: "work"})
	r.Check(err)
	if strings.Contains(r.read("roost.yaml"), "-key") || fmt.Sprint(second.Edit.Changed) != "[models.providers.local.apiKey]" {
		t.Errorf("the edit of %v left\n%s", second.Edit.Changed, r.read("roost.yaml"))
	}

	r.refused(r.undo(first.Edit.ID), "changed since")
	r.Check(r.undo(0))
	r.Check(r.undo(second.Edit.ID))
	r.refused(r.undo(second.Edit.ID), "undone already")
	if key := r.Config().Models.Providers["local"].APIKey.Reveal(); key != "first-key" || strings.Contains(r.read(".env"), "second-key") {
		t.Errorf("the key in force is %q, and .env has %q", key, r.read(".env"))
	}
	r.Check(r.undo(first.Edit.ID))
	if r.read("roost.yaml") != original || r.read(".env") != "" {
		t.Errorf("undoing everything left\n%s\n%s", r.read("roost.yaml"), r.read(".env"))
	}
}

func TestNothingOverwritesAChangeByHand(t *testing.T) {
	r := newRig(t)
	saved := r.set("gateway.banner", "one")
	r.WriteConfig("agents: {defaults: {model: local/other}}")
	byHand := r.read("roost.yaml")

	stale := setting("gateway.banner", "two")
	stale.Version = saved.Version
	_, err := r.Editing.Save(t.Context(), stale)
	r.refused(err, "has changed since you opened it")
	r.refused(r.undo(saved.Edit.ID), "changed since")
	if r.read("roost.yaml") != byHand {
		t.Error("the file was written")
	}
}

func TestAWorkingGatewayRefusesWhatItCouldNotRun(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "")
	r := newRig(t)
	_, err := r.Editing.Save(t.Context(), setting("agents.defaults.model", "anthropic/claude"))
	r.refused(err, "needs a key")
	if strings.Contains(r.read("roost.yaml"), "anthropic") {
		t.Error("the file was written")
	}
}

func TestOldEditsAreForgottenWithTheirSecrets(t *testing.T) {
	r := newRig(t)
	r.set("models.providers.local.apiKey", "leaked-key")
	r.set("models.providers.local.apiKey", "current-key")
	for i := range 20 {
		r.set("gateway.banner", fmt.Sprint(i))
	}
	records, err := r.Editing.History(t.Context(), editing.None{})
	if env := r.read(".env"); err != nil || len(records) != 20 || strings.Contains(env, "leaked") || !strings.Contains(env, "current") {
		t.Errorf("%d records, %v, and .env has %q", len(records), err, env)
	}
}

func TestKnowledgeStaysInItsFolderAndComesBack(t *testing.T) {
	r := newRig(t)
	add := func(name, text string, replace bool) error {
		upload := editing.Upload{KnowledgeRef: editing.KnowledgeRef{Agent: "main", Name: name}, Data: []byte(text), Replace: replace}
		_, err := r.Editing.AddKnowledge(t.Context(), upload)
		return err
	}
	r.Check(add("家/menu.md", "soup", false))
	r.refused(add("家/menu.md", "stew", false), "already has")
	r.Check(os.Symlink(r.Home.Dir, filepath.Join(r.Home.AgentDir("main"), "knowledge", "link")))
	for _, name := range []string{"", ".", "../SOUL.md", "/etc/x", ".hidden", "a\x00", "link/roost.yaml", "link", "家", "家/menu.md/x"} {
		r.refused(add(name, "x", true), "")
	}
	r.Check(add("家/menu.md", "stew", true))
	_, err := r.Editing.RemoveKnowledge(t.Context(), editing.KnowledgeRef{Agent: "main", Name: "家/menu.md"})
	r.Check(err)
	for _, want := range []string{"stew", "soup", ""} {
		r.Check(r.undo(0))
		if got := r.read("agents/main/knowledge/家/menu.md"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyTheSkillsThatWereSeenAreInstalled(t *testing.T) {
	r := newRig(t)
	request := editing.SkillSource{Agent: "main", Source: t.TempDir()}
	plan := func(body string) editing.SkillPlan {
		r.Check(os.WriteFile(filepath.Join(request.Source, "SKILL.md"), []byte("---\nname: tea\ndescription: Make tea\n---\n"+body), 0o600))
		planned, err := r.Editing.AddSkills(t.Context(), editing.SkillSource{Agent: "main", Source: request.Source})
		r.Check(err)
		return planned
	}
	request.Digest = plan("Boil").Digest
	current := plan("Steep")
	_, err := r.Editing.AddSkills(t.Context(), request)
	r.refused(err, "changed since you looked")

	request.Digest = current.Digest
	_, err = r.Editing.AddSkills(t.Context(), request)
	r.Check(err)
	_, err = r.Editing.RemoveSkill(t.Context(), editing.SkillRef{Agent: "main", Name: "tea"})
	r.Check(err)
	r.Check(r.undo(0))
	if !strings.Contains(r.read("agents/main/skills/tea/SKILL.md"), "Steep") {
		t.Error("undoing the removal did not bring the skill back")
	}
}

func TestAnOwnerEditsInChat(t *testing.T) {
	r := newRig(t)
	r.set("models.providers.local.preset", "ollama") // whose models have a price, of zero
	for _, step := range [][2]string{
		{"/config", "/config model"},
		{"/config budget $3", "agents.entries.main.budget"},
		{"/config budget 3", "already says that"},
		{"/config budget lots", "not an amount"},
		{"/config agent main", "already one of that name"},
		{"/config person ben member", "Write it like"},
		{"/config person ben member telegram:7", "people.ben"},
		{"/config undo", "Undid the change to `people.ben"},
	} {
		if got, err := r.Ask(step[0]); err != nil || !strings.Contains(got, step[1]) {
			t.Errorf("%s was answered with %q, %v; want %q", step[0], got, err, step[1])
		}
	}
	if c := r.Config(); c.Agents.Entries["main"].Budget.DollarsPerDay != 3 || len(c.People) != 0 {
		t.Errorf("the config is\n%s", r.read("roost.yaml"))
	}
}

func TestReadingFollowsChangesByHand(t *testing.T) {
	r := newRig(t)
	write := func(name, text string) { r.Check(os.WriteFile(filepath.Join(r.Home.Dir, name), []byte(text), 0o600)) }
	want := func(prompt string) {
		t.Helper()
		read, err := r.Editing.Read(t.Context(), editing.Query{})
		if err != nil || !strings.Contains(string(read.Effective), prompt) {
			t.Errorf("got %s and %v, want %q", read.Effective, err, prompt)
		}
	}
	r.set("agents.defaults.prompt", "Be brief")
	want("Be brief")
	write(".env", "MOOD=merry")
	want("Be brief")
	write("roost.yaml", strings.Replace(r.read("roost.yaml"), "Be brief", `"Be ${MOOD}"`, 1))
	want("Be merry")
	write(".env", "MOOD=solemn")
	want("Be solemn")
}

func TestARevocationIsUndoneUnlessItWasGivenAgain(t *testing.T) {
	r := newRig(t)
	permit := store.Permit{Agent: "main", Target: store.Target{Site: "example.com"}}
	zoe := store.Pairing{Address: channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: "default"}, Chat: "7", User: "7"}, Name: "Zoe"}
	give := func(tx *store.Tx) error {
		_, err := tx.ApprovePairing(zoe, tx.Now())
		return errors.Join(err, tx.AddGrant(permit))
	}
	revoke := func() (edits [2]int64) {
		t.Helper()
		grants, err := r.Admin.Grants.List(t.Context(), admin.GrantQuery{})
		r.Check(err)
		if len(grants) != 1 || grants[0].Permit != permit {
			t.Fatalf("the grants are %+v", grants)
		}
		grant, err := r.Admin.Grants.Revoke(t.Context(), admin.Ref{ID: grants[0].ID})
		r.Check(err)
		pairings, err := r.Admin.Pairings.Revoke(t.Context(), admin.PairingRevocation{Who: "telegram:7"})
		r.Check(err)
		return [2]int64{grant.Edit.ID, pairings[0].Edit.ID}
	}
	saved := r.set("gateway.banner", "one")
	r.Check(r.Editing.Store.Update(give))
	for _, edit := range revoke() {
		r.Check(r.undo(edit))
	}
	edits := revoke() // which fails unless both are back
	r.Check(r.undo(saved.Edit.ID))

	r.Check(r.Editing.Store.Update(give))
	for _, edit := range edits {
		r.refused(r.undo(edit), "changed since")
	}
}

func TestTheBriefConfigComesToTheWholeOne(t *testing.T) {
	r := rig{bottest.Start(t, `agents: {default: a, defaults: {model: local/echo, prompt: Be kind}, entries: {a: {}, b: {prompt: "", budget: {stepsPerTurn: 3}}}}`), t}
	var read [2]struct {
		Agents struct {
			Defaults map[string]any
			Entries  map[string]map[string]any
		}
	}
	for i := range read {
		got, err := r.Editing.Read(t.Context(), editing.Query{Brief: i == 1})
		r.Check(errors.Join(err, json.Unmarshal(got.Effective, &read[i])))
	}
	whole, brief := read[0].Agents, read[1].Agents
	for id, want := range whole.Entries {
		got := maps.Clone(brief.Defaults)
		maps.Copy(got, brief.Entries[id])
		maps.DeleteFunc(got, func(_ string, value any) bool { return value == nil })
		if !reflect.DeepEqual(got, want) || brief.Entries[id]["model"] != nil {
			t.Errorf("%s is briefly %v, which comes to\n%v, want\n%v", id, brief.Entries[id], got, want)
		}
	}
}
