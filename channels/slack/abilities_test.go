package slack_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
)

func (s *scene) awaitAck() string {
	s.Helper()
	return s.server.Transcript().Await(s, "an ack", func(a channeltest.Activity) bool { return len(a.Acks) > 0 }).Acks[0]
}

func TestABareCommandAsksForHelp(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.server.Invoke(inChannel("", ""))
	s.heardExactly("/help")
}

func TestACommandWhereTheBotIsNotSaysSo(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.server.EmitEnvelope("slash_commands", `{"trigger_id":"1.2.a","user_id":"U1","channel_id":"C404","text":"new"}`)
	if shown, heard := s.awaitAck(), s.sink.Now().Messages; !strings.Contains(shown, "/invite") || len(heard) > 0 {
		t.Errorf("showed %q and stored %+v", shown, heard)
	}
}

func TestAGuestsPressIsNotStaffs(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{NeedStaff: true})
	s.server.MarkGuest("U2")
	s.listen()
	out := s.outgoing(s.hear(inChannel("", "may I?")).Address, "key")
	out.Buttons = []channels.Button{{Label: "Yes", Command: "/approve 1"}}
	s.send(out)
	s.server.Press("U2", s.posts()[0], "Yes")
	if m := s.sink.AwaitMessage(t, "/approve 1"); m.Sender.ID != "U2" || m.Sender.Staff {
		t.Errorf("pressed by %+v", m.Sender)
	}
}

func TestOnlySlacksOwnFilesAreDownloaded(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") }))
	defer elsewhere.Close()
	s := newScene(t, slack.Options{})
	s.listen()
	u := dm("two files")
	u.Files = []channeltest.File{{Name: "locked.txt"}, {Name: "linked.txt"}}
	attached := s.hear(u).Attachments
	s.server.LockFile(attached[0].Ref)
	s.server.MoveFile(attached[1].Ref, elsewhere.URL)
	for _, a := range attached {
		var content strings.Builder
		wantFailure(t, s.bot.Download(t.Context(), a, &content), channels.Refused, "download")
		if content.Len() > 0 {
			t.Errorf("%s came as %q", a.Name, &content)
		}
	}
}

func TestExamineWantsExactlyTheManifestsScopes(t *testing.T) {
	t.Parallel()
	var manifest struct {
		OAuth struct{ Scopes struct{ Bot []string } } `yaml:"oauth_config"`
	}
	source, err := os.ReadFile("../../docs/slack-manifest.yaml")
	if err == nil {
		err = yaml.Unmarshal(source, &manifest)
	}
	if err != nil {
		t.Fatal(err)
	}
	scopes := manifest.OAuth.Scopes.Bot
	if len(scopes) == 0 {
		t.Fatal("the manifest has no scopes")
	}
	s := newScene(t, slack.Options{})
	for i, scope := range scopes {
		s.server.Grant(slices.Delete(slices.Clone(scopes), i, i+1)...)
		if findings, err := s.bot.Examine(t.Context()); err != nil || len(findings) != 1 || !strings.Contains(findings[0].Fix, scope) {
			t.Errorf("without %s: %+v, %v", scope, findings, err)
		}
	}
}

func TestOnlyNeededScopesAreFaults(t *testing.T) {
	t.Parallel()
	for needStaff, want := range map[bool][]string{false: {"files:read", "im:history"}, true: {"files:read", "im:history", "users:read"}} {
		s := newScene(t, slack.Options{NeedStaff: needStaff})
		s.server.Grant("app_mentions:read", "channels:history", "chat:write", "groups:history", "mpim:history")
		findings, err := s.bot.Examine(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		faults := slices.DeleteFunc(findings, func(f channels.Finding) bool { return f.Optional })
		names := func(f channels.Finding, scope string) bool { return strings.Contains(f.Problem, scope) }
		if !slices.EqualFunc(faults, want, names) {
			t.Errorf("with NeedStaff %t, the faults are %+v", needStaff, faults)
		}
	}
}

func TestAForwardIsRecoveredFromHistory(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	stop := s.listen()
	s.hear(dm("before"))
	stop()
	u := dm("her words")
	u.ForwardedFrom, u.File = "Carla", "notes.txt"
	s.server.Say(u)
	s.server.ExpireRetries()
	s.listen()
	if m := s.sink.AwaitMessage(t, "her words"); m.ForwardedFrom != "Carla" || len(m.Attachments) != 1 || m.Attachments[0].Ref == "" {
		t.Errorf("recovered %+v", m)
	}
}
