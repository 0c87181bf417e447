package channeltest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"roost/channels"
)

func sendingClauses() []clause {
	return []clause{
		{"writes to a person by id alone", opensDirectChat},
		{"quotes when asked", quotesWhenAsked},
		{"a long answer arrives whole", sendsLongAnswer},
		{"text never pings", neverPings},
		{"an outage is transient", classifies(Fault{Kind: Outage}, channels.Transient)},
		{"a rate limit is throttled", classifies(Fault{Kind: RateLimit, RetryAfter: 7 * time.Second}, channels.Throttled)},
		{"a vanished chat is refused", classifies(Fault{Kind: ChatGone}, channels.Refused)},
		{"a lost response loses nothing", survivesLostResponse},
		{"an attempt that never arrived is resent", resendsAfterOutage},
		{"typing shows", showsTyping},
	}
}

func opensDirectChat(c *trial) {
	at, _ := c.service.Say(direct("hello"))
	person := channels.AddressOf(at.Account, at.Peer())
	if post := c.send(c.queue(person, "a reminder")[0]); post.Chat != at.Chat {
		c.Errorf("the post went to chat %s, want %s", post.Chat, at.Chat)
	}
}

func quotesWhenAsked(c *trial) {
	at, id := c.service.Say(inGroup("a question"))
	out := c.queue(at, "an answer")[0]
	out.ReplyTo = id
	if post := c.send(out); post.Thread != at.Thread || quotes(at) && post.ReplyTo != id {
		c.Errorf("the answer to %s at %s is %+v", id, at, post)
	}
}

// longAnswer is over every platform's limit. A reader must find all of landmarks, in order.
func longAnswer() (markdown string, landmarks []string) {
	var b strings.Builder
	b.WriteString("# Findings\n\nMind the <angle> & brackets, **bold words** and `a<b>&c`.\n\n")
	b.WriteString("| Bird | Wingspan |\n|---|---|\n| 猫头鹰 | 95cm |\n| heron | 180cm |\n\n")
	landmarks = []string{"Findings", "<angle> & brackets", "bold words", "a<b>&c", "Wingspan", "猫头鹰", "95cm", "heron", "180cm"}
	for i := range 30 {
		sentence := fmt.Sprintf("第%02d段：鸟儿回巢了👨‍👩‍👧🦉", i)
		fmt.Fprintf(&b, "%s and *then* the evening settles over the quiet roost.\n\n", sentence)
		landmarks = append(landmarks, sentence)
	}
	b.WriteString("```go\n")
	for i := range 70 {
		line := fmt.Sprintf("if n < %02d && m > 0 { send(<-queue) }", i)
		b.WriteString(line + "\n")
		landmarks = append(landmarks, line)
	}
	b.WriteString("```\n\nThe end.")
	return b.String(), append(landmarks, "The end.")
}

func sendsLongAnswer(c *trial) {
	at, _ := c.service.Say(direct("tell me everything"))
	markdown, landmarks := longAnswer()
	queued := c.queue(at, markdown)
	if len(queued) < 2 {
		c.Errorf("%d bytes were not split", len(markdown))
	}
	pace := c.channel.Pace().Direct
	limiter := rate.NewLimiter(rate.Every(pace.Every), pace.Burst)
	var seen string
	for _, out := range queued {
		if err := limiter.Wait(c.Context()); err != nil {
			c.Fatalf("pace %+v: %v", pace, err)
		}
		seen += c.send(out).Text + "\n"
	}
	for _, landmark := range landmarks {
		_, rest, found := strings.Cut(seen, landmark)
		if !found {
			c.Fatalf("%q is missing or out of order in what remains:\n%s", landmark, seen)
		}
		seen = rest
	}
	if did := c.service.Transcript().Now(); len(did.Refusals) > 0 || did.Throttled > 0 {
		c.Errorf("refusals %q, and %d sends over the rate", did.Refusals, did.Throttled)
	}
}

const everyPing = "@everyone @here <!channel> <!here> <!subteam^S1> <@&42> <@700000002> `<!everyone>` " +
	"[look](!channel) [Ben](tg://user?id=700000002)"

func neverPings(c *trial) {
	at, id := c.service.Say(inGroup("call them all"))
	out := c.queue(at, everyPing)[0]
	out.ReplyTo = id
	c.checkSilent(c.send(out))
}

// checkSilent is for a post of everyPing.
func (c *trial) checkSilent(post Post) {
	c.Helper()
	if post.Pinged || !strings.Contains(post.Text, "everyone") || !strings.Contains(post.Text, "channel") {
		c.Errorf("want the words and no ping: %+v", post)
	}
}

// fail has one attempt meet fault, and returns what was attempted and how it failed.
func (c *trial) fail(fault Fault) (channels.Outgoing, *channels.Failure) {
	c.Helper()
	at, _ := c.service.Say(direct("hello"))
	out := c.queue(at, "an answer")[0]
	c.service.FailSends(fault)
	_, err := c.attempt(out)
	if err == nil {
		c.Fatal("Send succeeded: it must make one attempt only")
	}
	return out, channels.Classify(err)
}

func classifies(fault Fault, want channels.FailureKind) func(*trial) {
	return func(c *trial) {
		if _, failure := c.fail(fault); failure.Kind != want || failure.RetryAfter != fault.RetryAfter {
			c.Errorf("%v: kind %d after %v, want kind %d after %v", failure, failure.Kind, failure.RetryAfter, want, fault.RetryAfter)
		}
		if posts := c.service.Transcript().Now().Posts; len(posts) > 0 {
			c.Errorf("a failed send posted %+v", posts)
		}
	}
}

func survivesLostResponse(c *trial) {
	copies := 1
	if c.repeats {
		copies = 2
	}
	c.resendAfter(Fault{Kind: LostResponse}, copies)
}

func resendsAfterOutage(c *trial) { c.resendAfter(Fault{Kind: Outage}, 1) }

func (c *trial) resendAfter(fault Fault, copies int) {
	out, failure := c.fail(fault)
	if failure.Kind != channels.Transient {
		c.Fatalf("%v: kind %d, want transient", failure, failure.Kind)
	}
	out.MaybeSent = true
	c.send(out)
	if posts := c.service.Transcript().Now().Posts; len(posts) != copies {
		c.Errorf("want %d copies, got %+v", copies, posts)
	}
}

func showsTyping(c *trial) {
	typist := able[channels.Typist](c)
	at, id := c.service.Say(direct("think about it"))
	typist.Type(c.Context(), at, id)
	c.service.Transcript().Await(c, "typing", func(a Activity) bool { return slices.Contains(a.Typing, at.Chat) })
}
