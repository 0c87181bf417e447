package discord_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord"
	"roost/channels/discord/discordtest"
)

func TestInterruptionsLoseNothing(t *testing.T) {
	t.Parallel()
	resumed := discordtest.Handshakes{Identifies: 1, Resumes: 1}
	fresh := discordtest.Handshakes{Identifies: 2}
	interrupt := func(with discordtest.Rebuff) func(*stage) { return func(s *stage) { s.Interrupt(with) } }
	rebuffResume := func(with discordtest.Rebuff) func(*stage) {
		return func(s *stage) {
			s.RebuffHandshakes(with)
			s.Disconnect()
		}
	}
	for name, c := range map[string]struct {
		mishap func(*stage)
		want   discordtest.Handshakes
	}{
		"cut":                       {(*stage).Disconnect, resumed},
		"deaf":                      {(*stage).Deafen, resumed},
		"asked to reconnect":        {interrupt(discordtest.Reconnect), resumed},
		"closed with 4000":          {interrupt(4000), resumed},
		"session expired":           {(*stage).ExpireSession, fresh},
		"session revoked":           {interrupt(discordtest.InvalidSession), fresh},
		"session timed out":         {interrupt(4009), fresh},
		"resume closed with 4007":   {rebuffResume(4007), fresh},
		"resume deadlocked by op 7": {rebuffResume(discordtest.Reconnect), fresh},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.supervise(newBot(s.Server, 3*discordtest.Heartbeat))
			s.hear(in(general, "before"))
			c.mishap(s)
			s.Say(in(general, "during"))
			s.Transcript().Await(t, "a second connection", func(a channeltest.Activity) bool { return a.Connections == 2 })
			s.Say(in(general, "after"))
			s.heard("before", "during", "after")
			s.shook(c.want)
		})
	}
}

func TestWatchdogAbandonsADeadlockedIdentify(t *testing.T) {
	s := newStage(t)
	s.RebuffHandshakes(discordtest.HeartbeatAck)
	err := newBot(s.Server, 300*time.Millisecond).Listen(t.Context(), &s.sink)
	if failure := channels.Classify(err); failure.Kind != channels.Transient || !strings.Contains(err.Error(), "handshake") {
		t.Errorf("Listen returned %v, want a transient failure of the handshake", err)
	}
}

func TestFatalCloseCodesNameTheFix(t *testing.T) {
	s := newStage(t)
	for code, fix := range map[discordtest.Rebuff]string{
		4004: "Reset Token", 4010: "fewer", 4011: "fewer", 4012: "upgrade", 4013: "upgrade", 4014: "Message Content Intent",
	} {
		s.RebuffHandshakes(code)
		wantMisconfigured(t, newBot(s.Server, 0).Listen(t.Context(), &s.sink), fix)
	}
}

func TestBadSettingsCostNoIdentify(t *testing.T) {
	s := newStage(t)
	const token = "a-wrong-token"
	for fix, root := range map[string]string{"Reset Token": s.URL() + "/", "apiRoot": "not a url"} {
		err := discord.New(discord.Options{Token: token, APIRoot: root}).Listen(t.Context(), &s.sink)
		if wantMisconfigured(t, err, fix); strings.Contains(err.Error(), token) {
			t.Errorf("the token is in %q", err)
		}
	}
	if cursors, _ := s.sink.Cursors(); len(cursors) > 0 {
		t.Errorf("marks %v, want none", cursors)
	}
}

func wantMisconfigured(t *testing.T, err error, fix string) {
	t.Helper()
	if failure := channels.Classify(err); failure.Kind != channels.Misconfigured || !strings.Contains(failure.Error(), fix) {
		t.Errorf("got %v (kind %d), want a misconfiguration that mentions %q", err, failure.Kind, fix)
	}
}

// crasher ends Listen as soon as it has connected.
type crasher struct {
	*channeltest.Sink
	crash context.CancelFunc
}

func (c crasher) Alive() { c.crash() }

func TestCrashLoopStopsAtTheIdentifyBudget(t *testing.T) {
	t.Parallel()
	for name, rebuffs := range map[string]int{"sessions start": 0, "every identify is refused": 1000} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.Unthrottle()
			s.RebuffHandshakes(slices.Repeat([]discordtest.Rebuff{discordtest.InvalidSession}, rebuffs)...)
			var last *channels.Failure
			for range 150 {
				ctx, crash := context.WithCancel(t.Context())
				last = channels.Classify(newBot(s.Server, 0).Listen(ctx, crasher{&s.sink, crash}))
				crash()
			}
			s.shook(discordtest.Handshakes{Identifies: 100})
			// The wait for each further identify must keep a day's total under 1,000.
			if least := 24 * time.Hour / 900; last.Kind != channels.Throttled || last.RetryAfter < least {
				t.Errorf("the last start gave %v, want a wait of at least %s", last, least)
			}
		})
	}
}

func TestClockSetBackDoesNotLockTheBotOut(t *testing.T) {
	s := newStage(t)
	nextYear := time.Now().AddDate(1, 0, 0).Format(time.RFC3339)
	if err := s.sink.Accept(nil, channels.Cursors{"identifies": nextYear}); err != nil {
		t.Fatal(err)
	}
	wait := channels.Classify(newBot(s.Server, 0).Listen(t.Context(), &s.sink)).RetryAfter
	if cursors, _ := s.sink.Cursors(); wait <= 0 || wait > 2*time.Minute || cursors["identifies"] == nextYear {
		t.Errorf("waits %s with marks %v, want at most two minutes and a corrected mark", wait, cursors)
	}
}

func TestFirstDMSurvivesAFailedStore(t *testing.T) {
	s := newStage(t)
	s.start()
	s.sink.FailNext()
	s.hear(dm(ana, "precious"))
	if failures := s.sink.Now().Failures; failures != 1 {
		t.Errorf("the store failed %d times, want once", failures)
	}
}
