package e2e

import (
	"flag"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"roost/bot/admin"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

var (
	campaignSeed  = flag.Uint64("campaign.seed", 1, "chooses the campaign's work, its faults and their timing")
	campaignKills = flag.Int("campaign.kills", 12, "how often the campaign kills the gateway")
)

// campaign puts work and faults to one home. The seed fixes what happens and after how
// long; where that finds the gateway is up to the machine.
type campaign struct {
	*world
	*rand.Rand
	evidence
	services map[channels.Platform]channeltest.Service
	unsteady *unsteadyModel
	faults   map[string]int
	// nearTroubles are those of the gateway's own machine and network.
	nearTroubles []trouble
}

// trouble is a fault that passes by itself.
type trouble struct {
	name  string
	cuts  int // how many of Telegram's answers it may keep from the gateway
	cause func()
}

func newCampaign(w *world) *campaign {
	c := &campaign{
		world: w, Rand: rand.New(rand.NewPCG(*campaignSeed, 0)), unsteady: newUnsteadyModel(*campaignSeed), faults: map[string]int{},
		services: map[channels.Platform]channeltest.Service{channels.Telegram: w.tg, channels.Slack: w.slack, channels.Discord: w.discord},
	}
	c.addMatrix()
	w.model.Script(c.unsteady.answer)
	w.slack.Unthrottle()
	w.discord.Unthrottle()
	w.write("workspaces/main/"+effectsFile, effectsEnd)
	return c
}

func TestCampaign(t *testing.T) {
	w := newWorld(t, campaignConfig()...).onlyInFile("TestCampaignOnThreeNodes has that")
	c := newCampaign(w)
	c.nearTroubles = []trouble{{"full-disk", 0, c.fillDisk}}
	w.start().log.await(t, "msg=connected", len(c.services))
	c.introduce()
	for kill := range *campaignKills {
		c.live(kill)
		c.kill()
		c.restart(kill)
	}
	c.settle()
	w.stop(syscall.SIGTERM)
	c.report(c.judge())
}

// introduce has everyone say something, since Slack and Discord cannot recover the first message of a chat that the bot has never seen.
func (c *campaign) introduce() {
	for _, who := range campaignSpeakers() {
		c.send(who, plainChat)
	}
	c.settle()
}

func (c *campaign) report(v verdict) {
	c.Logf("seed %d: %d kills, %d messages, %d side effects; faults %v, and of the model %v",
		*campaignSeed, *campaignKills, len(c.errands), len(c.effects), c.faults, c.unsteady.tally())
	c.Logf("%d violations; %d repeats and %d previews left in Telegram's window; %d messages and %d other items set aside",
		len(v.violations), v.repeats, v.previews, v.setAside, len(c.aside)-v.setAside)
	for _, violation := range v.violations {
		c.Error(violation)
	}
}

// live gives the gateway work and trouble. Most lives are short; one in twenty-five is long enough for previews, jobs, deafness and suspects.
func (c *campaign) live(number int) {
	span := c.upTo(400 * time.Millisecond)
	if number%25 == 5 {
		c.catchUp()
		span = 2*time.Second + c.upTo(time.Second)
	}
	c.workFor(span)
}

func (c *campaign) workFor(span time.Duration) {
	for span > 0 {
		if c.IntN(4) == 0 {
			c.trouble()
		}
		c.work()
		gap := min(span, c.upTo(200*time.Millisecond))
		if span -= gap; span == 0 {
			gap = c.upTo(20 * time.Millisecond) // while that message is on its way through
		}
		<-time.After(gap)
	}
}

// catchUp keeps a slow machine from falling ever further behind, which would leave the faults nothing new to strike.
func (c *campaign) catchUp() {
	const few = 15
	c.until("the backlog is small", func() bool {
		<-time.After(500 * time.Millisecond)
		return roostJSON[admin.Status](c.world, "status").Items < few
	})
}

func (c *campaign) upTo(most time.Duration) time.Duration {
	return time.Duration(c.Int64N(int64(most)))
}

func (c *campaign) work() {
	speakers := campaignSpeakers()
	who, kind := speakers[c.IntN(len(speakers))], campaignMix[c.IntN(len(campaignMix))]
	if c.IntN(30) == 0 {
		kind = slowStream
	}
	if who.user == teamLeader {
		// What is said to a team at work steers it, and is owed no answer of its own.
		if kind = teamwork; c.waits(who) {
			return
		}
	}
	c.send(who, kind)
}

func (c *campaign) send(who speaker, kind errandKind) {
	e := errand{number: len(c.errands) + 1, kind: kind, from: who}
	at, _ := c.services[who.platform].Say(channeltest.Utterance{From: who.user, Group: who.group, Mention: who.group != "", Text: e.String()})
	e.place = place{who.platform, at.Chat, at.Thread}
	c.errands = append(c.errands, e)
}

// waits reports that someone's last message has had no reply.
func (c *campaign) waits(who speaker) bool {
	sent, replied := 0, map[string]bool{}
	var at place
	for _, e := range c.errands {
		if e.from == who {
			sent, at = sent+1, e.place
		}
	}
	for _, post := range c.services[who.platform].Transcript().Now().Posts {
		if post.Chat == at.chat && !isPreview(post) {
			replied[post.Text] = true
		}
	}
	return len(replied) < sent
}

func (c *campaign) trouble() {
	platform := campaignPlatforms[c.IntN(len(campaignPlatforms))]
	service := c.services[platform]
	fail := service.FailSends
	if c.IntN(5) == 0 {
		fail = service.FailEdits
	}
	troubles := append([]trouble{
		{"429", 0, func() { fail(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: time.Second}) }},
		{"502", 0, func() { fail(channeltest.Fault{Kind: channeltest.Outage}) }},
		{"lost-response", 1, func() { fail(channeltest.Fault{Kind: channeltest.LostResponse}) }},
		{"cut-socket", 1, service.Disconnect},
		{"hung-socket", 0, service.Deafen},
	}, c.nearTroubles...)
	trouble := troubles[c.IntN(len(troubles))]
	c.faults[trouble.name]++
	if platform == channels.Telegram {
		c.cuts += trouble.cuts
	}
	trouble.cause()
}

// fillDisk fails the gateway's writes for a moment: all, or those past some point, which tears a commit.
func (c *campaign) fillDisk() {
	var roomy unix.Rlimit
	pid := c.gateway.Process.Pid
	c.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &roomy))
	c.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: c.Uint64N(2) * c.Uint64N(1<<20), Max: roomy.Max}, nil))
	c.work()
	<-time.After(c.upTo(300 * time.Millisecond))
	c.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &roomy, nil))
}

func (c *campaign) kill() {
	gateway := c.gateway
	c.stop(syscall.SIGKILL)
	if !strings.Contains(gateway.ProcessState.String(), "killed") {
		c.Fatalf("the gateway ended by itself: %s", gateway.ProcessState)
	}
	c.noteKill(c.tg.Transcript().Now().Posts)
}

func (c *campaign) restart(number int) {
	c.work() // while it is down
	c.refillDiscord(number)
	if c.IntN(10) == 0 {
		c.faults["kill-at-start"]++
		c.gateway = c.command("run")
		c.check(c.gateway.Start())
		<-time.After(c.upTo(40 * time.Millisecond))
		c.kill()
	}
	c.start()
}

// refillDiscord stands in for time: real restarts are far enough apart for Discord's allowance of sessions to refill.
func (c *campaign) refillDiscord(kill int) {
	if kill%40 != 39 {
		return
	}
	discord := channels.Account{Platform: channels.Discord, ID: "default"}
	c.inStore(func(s *store.Store) error {
		return s.Update(func(tx *store.Tx) error { return tx.SetCursors(discord, channels.Cursors{"identifies": ""}) })
	})
}

// settle waits until the gateway has nothing left to do and nothing is missing, or else for long enough.
func (c *campaign) settle() {
	for deadline := time.Now().Add(60 * time.Second); ; <-time.After(250 * time.Millisecond) {
		status := roostJSON[admin.Status](c.world, "status")
		c.aside = roostJSON[[]admin.DeadLetter](c.world, "aside", "list", "--limit", "100000")
		c.effects = strings.Fields(strings.TrimSuffix(c.readIfWritten("workspaces/main/"+effectsFile), effectsEnd))
		c.shown = map[channels.Platform][]channeltest.Post{}
		for platform, service := range c.services {
			c.shown[platform] = service.Transcript().Now().Posts
		}
		if status.Items+status.Replies == 0 && !c.judge().has(lost) {
			return
		}
		if time.Now().After(deadline) {
			c.Errorf("the gateway did not settle: %+v", status)
			return
		}
	}
}

func TestRestartsCannotUseUpDiscordsSessions(t *testing.T) {
	const burst = 100
	if *campaignKills <= burst {
		t.Skip("needs -campaign.kills above ", burst)
	}
	w, began := newWorld(t, campaignConfig()...), time.Now()
	for range *campaignKills {
		before := strings.Count(w.log.String(), "account=discord")
		w.start().log.await(t, "account=discord", before+1) // connected, or waiting to
		w.stop(syscall.SIGKILL)
	}
	sessions, most := w.discord.Handshakes().Identifies, burst+int(time.Since(began)/(2*time.Minute))
	if t.Logf("%d kills, %d sessions", *campaignKills, sessions); sessions < burst || sessions > most {
		t.Errorf("want %d to %d sessions", burst, most)
	}
}
