package channeltest

import (
	"fmt"
	"strings"

	"roost/channels"
)

func listeningClauses() []clause {
	return []clause{
		{"identifies itself", identifies},
		{"direct message", hearsDirectMessage},
		{"group message", hearsGroupMessage},
		{"thread", hearsThread},
		{"mention", hearsMention},
		{"reply to the bot", hearsReply},
		{"attachment", hearsAttachment},
		{"bots are ignored", ignoresBots},
		{"order is kept", keepsOrder},
	}
}

func identifies(c *trial) {
	if me, err := c.channel.Identify(c.Context()); err != nil || me.ID == "" || me.Name == "" {
		c.Errorf("Identify = %+v, %v", me, err)
	}
}

func hearsDirectMessage(c *trial) {
	c.listen()
	m := c.hear(direct("is 1 < 2 && 3 > 2? 你好 🦉"))
	if at := m.Address; at.Platform == "" || at.ID != "" || at.Chat == "" || at.User != m.Sender.ID || at.Thread != "" {
		c.Errorf("address %#v: want a platform, a chat and the sender, and no account or thread", at)
	}
	// A stand-in may put the digits into an id of its platform's shape.
	if !strings.Contains(string(m.Sender.ID), string(ana)) || m.Sender.Name != "Ana" {
		c.Errorf("sender %+v, want Ana, %s", m.Sender, ana)
	}
	if m.Sent.IsZero() || len(m.Attachments) > 0 || m.Quote != (channels.Quote{}) {
		c.Errorf("want a time, and no attachment or quote: %+v", m)
	}
	c.answerLands(m)
}

func hearsGroupMessage(c *trial) {
	c.listen()
	first := c.hear(inGroup("who has the keys?"))
	second := c.hear(Utterance{From: ben, Name: "Ben", Group: family, Text: "I do"})
	if first.Address.Direct() || first.Addressed {
		c.Errorf("talk among people is neither direct nor addressed: %+v", first)
	}
	if first.Address.Chat != second.Address.Chat || first.Sender.ID == second.Sender.ID || second.Sender.Name != "Ben" {
		c.Errorf("want two people in one chat: %+v and %+v", first, second)
	}
	c.answerLands(first)
}

func hearsThread(c *trial) {
	c.listen()
	outside := c.hear(inGroup("outside"))
	m := c.hear(inThread("within"))
	if m.Address.Chat != outside.Address.Chat || m.Address.Thread == "" || m.Address.Thread == outside.Address.Thread || m.Addressed {
		c.Errorf("want an unaddressed message in its own thread of chat %s: %+v", outside.Address.Chat, m)
	}
	c.answerLands(m)
}

func hearsMention(c *trial) {
	c.listen()
	u := inGroup("what is for dinner?")
	u.Mention = true
	if m := c.hear(u); !m.Addressed {
		c.Errorf("a mention is not addressed: %+v", m)
	}
	c.hear(inGroup("never mind"))
	c.heardExactly("what is for dinner?", "never mind")
}

func hearsReply(c *trial) {
	c.listen()
	group := c.hear(inGroup("good evening")).Address
	group.Thread = ""
	u := inGroup("what time?")
	u.ReplyTo = c.send(c.queue(group, "dinner is soon")[0]).ID
	m := c.hear(u)
	if !m.Addressed {
		c.Errorf("a reply to the bot is not addressed: %+v", m)
	}
	if quotes(group) && (m.Quote.Text != "dinner is soon" || m.Quote.Author == "") {
		c.Errorf("quote %+v, want the bot's post", m.Quote)
	}
}

func hearsAttachment(c *trial) {
	c.listen()
	u := direct("please read this")
	u.File = "report.pdf"
	if got := c.hear(u).Attachments; len(got) != 1 || got[0].Kind != channels.File || got[0].Name != u.File {
		c.Errorf("attachments %+v, want the file %s", got, u.File)
	}

	u.Text = ""
	c.service.Say(u)
	intake := c.sink.Await(c, "a file with no words", func(in Intake) bool { return len(in.Messages) == 2 })
	if m := intake.Messages[1]; m.Text != "" || len(m.Attachments) != 1 {
		c.Errorf("a file with no words came as %+v", m)
	}
}

func ignoresBots(c *trial) {
	c.listen()
	c.answerLands(c.hear(inGroup("before")))
	c.service.Say(Utterance{From: ben, Name: "Robot", Group: family, Text: "beep", Mention: true, FromBot: true})
	c.service.Say(inGroup("after"))
	c.heardExactly("before", "after")
}

func keepsOrder(c *trial) {
	c.listen()
	var texts []string
	for i := range 30 {
		texts = append(texts, fmt.Sprintf("message %02d", i))
		c.service.Say(direct(texts[i]))
	}
	c.heardExactly(texts...)
}
