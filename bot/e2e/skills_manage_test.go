package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"roost/channels/channeltest"
)

func TestSkillsAreAddedUpdatedAndRemovedUnderARunningGateway(t *testing.T) {
	w := newWorld(t).start()
	file := w.write("downloads/kitchen/soup/SKILL.md", "---\ndescription: Makes soup.\n---\n")
	w.write("downloads/kitchen/tea/SKILL.md", "---\ndescription: Makes tea.\n---\n")
	source := filepath.Join(w.home, "downloads")
	w.contains(w.roost("skills", "add", source, "--dry-run"), "soup: Makes soup.", "tea: Makes tea.")
	w.absent("skills/*")
	w.contains(w.roost("skills", "add", source, "soup"), "Installed: 1")
	w.refuses("skills add "+source+" soup", "is there already")
	w.refuses("skills add "+source+" soop", `did you mean "soup"`)
	w.ask(ben, "first")
	w.contains(w.asked("first")[0].System, "soup: Makes soup.")
	w.lacks(w.asked("first")[0].System, "tea:")

	w.contains(w.roost("skills", "update"), "Up to date: soup")
	w.check(os.WriteFile(file, []byte("---\ndescription: Makes broth.\n---\n"), 0o600))
	w.contains(w.roost("skills", "update"), "changed SKILL.md")
	w.ask(ben, "second")
	w.contains(w.asked("second")[0].System, "soup: Makes broth.")
	w.roost("config", "undo")
	w.contains(w.read("skills/soup/SKILL.md"), "Makes soup.")
	w.contains(w.roost("skills", "update"), "changed SKILL.md")

	w.contains(w.roost("skills", "add", source, "soup", "--agent", "main"), "two skills are called soup")
	w.contains(w.roost("check"), "two skills are called soup")
	w.refuses("skills remove soup", "give the folder's path")
	w.roost("skills", "remove", "soup", "--agent", "main")
	w.write("skills/soup/notes.md", "mine")
	w.refuses("skills remove soup", "edited here")
	w.roost("skills", "remove", "soup", "--yes")
	w.contains(w.roost("skills", "list"), "There are no skills")
	w.contains(w.roost("config", "undo"), "skills/soup")
	w.contains(w.read("skills/soup/notes.md"), "mine")
}

func TestASkillIsOfferedOnlyWhereItCanWorkOrWhenItIsNamed(t *testing.T) {
	w := newWorld(t, `tools: {profile: coding, exec: {env: {SET_KEY: abc}}, roles: {member: {deny: [exec]}}}`).start()
	for name, header := range map[string]string{
		"shell":   "metadata: {openclaw: {requires: {bins: [sh], env: [SET_KEY]}}}",
		"program": "metadata: {openclaw: {requires: {bins: [no-such-program]}}}",
		"secret":  "metadata: {openclaw: {requires: {env: [MODEL_KEY]}}}", // the gateway has it, but commands do not
		"search":  "metadata: {roost: {requires: {tools: [web_search]}}}",
		"deploy":  "disable-model-invocation: true",
	} {
		w.write("skills/"+name+"/SKILL.md", "---\ndescription: Does it.\n"+header+"\n---\n")
	}
	w.ask(ana, "owner")
	w.contains(w.asked("owner")[0].System, "shell/SKILL.md")
	w.lacks(w.asked("owner")[0].System, "program/SKILL.md", "secret/SKILL.md", "search/SKILL.md", "deploy")
	w.ask(ben, "member")
	w.lacks(w.asked("member")[0].System, "SKILL.md")
	w.ask(ben, "/deploy with $shell please")
	w.contains(w.asked("please")[0].System, "skills/deploy/SKILL.md now", "cannot be used here: it needs to run commands")

	report, _ := w.try("doctor")
	w.contains(report, "program is not offered: commands cannot find the program no-such-program", "set tools.exec.env.MODEL_KEY", "it needs the tool web_search", "2 of 5")
	w.contains(w.roost("skills", "list"), "only when a person writes /deploy", "not offered: commands do not get the variable MODEL_KEY")
}

func TestAForwardInvokesNoSkill(t *testing.T) {
	w := newWorld(t)
	w.write("skills/deploy/SKILL.md", "---\ndescription: Deploys.\ndisable-model-invocation: true\n---\n")
	w.start().exchange(w.tg, channeltest.Utterance{From: ana, ForwardedFrom: "Mallory", Text: "their $deploy"})
	w.lacks(w.systemFor("their $deploy"), "skill deploy")
	w.ask(ana, "my $deploy")
	w.contains(w.systemFor("my $deploy"), "skill deploy")
}
