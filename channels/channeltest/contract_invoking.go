package channeltest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"roost/channels"
)

func invokingClauses() []clause {
	return []clause{
		{"a press in a direct chat", hearsPress(direct("may I?"))},
		{"a press in a group", hearsPress(inGroup("may I?"))},
		{"a press in a thread", hearsPress(inThread("may I?"))},
		{"a command in a direct chat", hearsCommand(direct("hello"))},
		{"a command in a group", hearsCommand(inGroup("hello"))},
		{"a command in a thread", hearsCommand(inThread("hello"))},
		{"a press that is not stored is not acknowledged", acknowledgesOnlyWhatIsStored},
		{"commands are registered", registers},
	}
}

// offer posts as many buttons as a message may have, each with the longest command.
func (c *trial) offer(at channels.Address) (Post, []channels.Button) {
	c.Helper()
	out := c.queue(at, "choose")[0]
	for i := range 10 {
		command := fmt.Sprintf("/approve %d <&> ", i)
		out.Buttons = append(out.Buttons, channels.Button{Label: fmt.Sprint("Choice ", i), Command: command + strings.Repeat("x", 64-len(command))})
	}
	out.Buttons[0].Label = strings.Repeat("long ", 40)
	post := c.send(out)
	if len(post.Buttons) != len(out.Buttons) || post.Text != "choose" {
		c.Fatalf("want ten buttons: %+v", post)
	}
	return post, out.Buttons
}

func invocations(in Intake) []channels.Message {
	return slices.DeleteFunc(slices.Clone(in.Messages), func(m channels.Message) bool { return m.Kind != channels.Invoked })
}

// invoked waits for a command and its acknowledgement, the nth of each, and
// checks that it is described like a message that the same person wrote.
func (c *trial) invoked(n int, text string, at channels.Address, like channels.Message) {
	c.Helper()
	if c.lacks[Interactions] {
		c.sink.Await(c, "a press", func(in Intake) bool { return len(invocations(in)) >= n })
	} else {
		c.service.Transcript().Await(c, "an acknowledgement", func(a Activity) bool { return len(a.Acks) == n })
	}
	all := invocations(c.sink.Now())
	if len(all) != n {
		c.Fatalf("%d acknowledged, but stored %+v", n, all)
	}
	m := all[n-1]
	want := channels.Message{
		Address: at, ID: m.ID, Bot: like.Bot, Sender: like.Sender, Guild: like.Guild, Team: like.Team,
		Text: text, Addressed: true, Kind: channels.Invoked, Sent: m.Sent,
	}
	if m.ChatTitle != "" { // an invocation need not have one
		want.ChatTitle = like.ChatTitle
	}
	if !reflect.DeepEqual(m, want) || m.ID == "" || m.Sent.Before(like.Sent) {
		c.Errorf("got  %#v\nwant %#v", m, want)
	}
}

func hearsPress(u Utterance) func(*trial) {
	return func(c *trial) {
		c.listen()
		presser := c.hear(u)
		if u.Thread == "" {
			presser.Address.Thread = ""
		}
		post, buttons := c.offer(presser.Address)
		for n := 1; n <= 2; n++ { // a second press is a message of its own
			c.service.Press(u.From, post, "Choice 9")
			c.invoked(n, buttons[9].Command, presser.Address, presser)
		}
		c.answerLands(presser)
	}
}

func hearsCommand(u Utterance) func(*trial) {
	return func(c *trial) {
		c.needs(Interactions)
		if !c.lacks[CommandMenu] {
			c.register(channels.Command{Name: "status", Help: "Show the status"})
		}
		c.listen()
		typed := c.hear(u)
		for i, text := range []string{"/status", "/status of <a> & 你好"} {
			u.Text = text
			at := c.service.Invoke(u)
			if at.Parent() != typed.Address.Parent() || at.Platform != channels.Slack && at != typed.Address {
				c.Errorf("invoked at %#v, want %#v", at, typed.Address)
			}
			c.invoked(i+1, text, at, typed)
			c.answerLands(channels.Message{Address: at})
		}
	}
}

func acknowledgesOnlyWhatIsStored(c *trial) {
	ended := make(chan error, 1)
	c.connect(c.listenOnce(ended))
	post, _ := c.offer(c.hear(direct("may I?")).Address)
	c.sink.FailNext()
	c.service.Press(ana, post, "Choice 1")
	c.failsAs(channels.Transient, c.outcome(ended))
	if acks := c.service.Transcript().Now().Acks; len(acks) > 0 {
		c.Errorf("acknowledged %q", acks)
	}
}

func (c *trial) register(commands ...channels.Command) {
	c.Helper()
	if err := c.checked(able[channels.Registrar](c).Register(c.Context(), commands)); err != nil {
		c.Fatalf("Register: %v", err)
	}
	if menu := c.service.Transcript().Now().Commands; !slices.Equal(menu, commands) {
		c.Errorf("the menu is %+v, want %+v", menu, commands)
	}
}

func registers(c *trial) {
	c.needs(CommandMenu)
	c.register(channels.Command{Name: "new", Help: "Start afresh"}, channels.Command{Name: "stop", Help: strings.Repeat("é", 100)})
	c.register(channels.Command{Name: "help", Help: "List the commands"})
	c.register()
}
