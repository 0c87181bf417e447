package channeltest

import (
	"context"
	"slices"

	"roost/channels"
)

// These clauses begin with a message that arrives normally, since an adapter
// may be able to catch up only in the chats that it knows.
func connectionClauses() []clause {
	return []clause{
		{"what is not stored comes again", repeatsWhatWasNotStored},
		{"redelivery keeps address and id", redeliversAlike},
		{"catches up after a stop", catchesUpAfterStop},
		{"catches up after a cut", catchesUpAfterCut},
		{"a deaf connection ends Listen", noticesDeafness},
		{"an ended context ends every call", obeysContext},
		{"examines its set-up", examines},
	}
}

func repeatsWhatWasNotStored(c *trial) {
	c.listen()
	c.hear(direct("before"))
	c.sink.FailNext()
	c.service.Say(direct("precious"))
	c.sink.Await(c, "the store to fail", func(in Intake) bool { return in.Failures == 1 })
	c.service.Say(direct("after"))
	c.sink.AwaitMessage(c, "precious")
	c.sink.AwaitMessage(c, "after")
}

func redeliversAlike(c *trial) {
	c.listen()
	u := inGroup("only once")
	u.Mention = true
	c.service.Redeliver(c.hear(u).ID)
	c.service.Say(inGroup("after"))
	// The sink drops a copy only if its address and id are the original's.
	c.heardExactly("only once", "after")
}

func catchesUpAfterStop(c *trial) {
	stop := c.listen()
	c.hear(direct("before"))
	stop()
	c.service.Say(direct("missed first"))
	c.service.Say(direct("missed second"))
	c.listen()
	c.service.Say(direct("after"))
	c.heardExactly("before", "missed first", "missed second", "after")
}

func catchesUpAfterCut(c *trial) {
	c.listen()
	c.hear(inGroup("before"))
	c.service.Disconnect()
	c.service.Say(inGroup("missed"))
	c.heardExactly("before", "missed")
}

func noticesDeafness(c *trial) {
	ended := make(chan error, 1)
	c.connect(c.listenOnce(ended))
	c.hear(direct("before"))
	c.service.Deafen()
	c.service.Say(direct("unheard"))
	c.failsAs(channels.Transient, c.outcome(ended))
	c.listen()
	c.heardExactly("before", "unheard")
}

func obeysContext(c *trial) {
	at, _ := c.service.Say(direct("hello"))
	ctx, cancel := context.WithCancel(c.Context())
	cancel()
	_, identifyErr := c.channel.Identify(ctx)
	_, sendErr := c.channel.Send(ctx, c.queue(at, "too late")[0])
	for name, err := range map[string]error{"Identify": identifyErr, "Send": sendErr} {
		c.checkSecrets(err)
		if err == nil {
			c.Errorf("%s succeeded after its context had ended", name)
		}
	}
	stop := c.connect(func(ctx context.Context) { c.checkSecrets(c.channel.Listen(ctx, &c.sink)) })
	stop()
}

func isVague(f channels.Finding) bool { return f.Problem == "" || f.Fix == "" }

func examines(c *trial) {
	examiner := able[channels.Examiner](c)
	c.connect(c.listenOnce(make(chan error, 1)))
	if findings, err := examiner.Examine(c.Context()); c.checked(err) != nil || len(findings) != c.findings {
		c.Errorf("a sound set-up gave %+v, %v", findings, err)
	}
	c.service.Misconfigure()
	if findings, err := examiner.Examine(c.Context()); c.checked(err) != nil || len(findings) != c.findings+1 || slices.ContainsFunc(findings, isVague) {
		c.Errorf("one mistake gave %+v, %v", findings, err)
	}
	c.hear(direct("undisturbed"))
}
