package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"roost/bot"
	"roost/bot/admin"
	"roost/bot/api"
	"roost/bot/local"
)

var errUnanswered = errors.New("the message was not answered; `roost trace` shows why")

func (a *app) chatCommand() *cobra.Command {
	var prompt local.Prompt
	cmd := command("chat [MESSAGE]", "Talk to an agent in the terminal, or send one message (- reads it from standard input)",
		cobra.ArbitraryArgs, func(ctx context.Context, args []string) error {
			prompt.Text = strings.Join(args, " ")
			if prompt.Text == "-" {
				text, err := io.ReadAll(a.in)
				if err != nil {
					return err
				}
				prompt.Text = string(text)
			}
			return a.withGateway(ctx, bot.TerminalOnly, func(client *api.Client) error {
				if err := refuseAgentAsMessage(ctx, client, prompt, args); err != nil {
					return err
				}
				t := &terminal{app: a, client: client, prompt: prompt, lines: sync.OnceValue(func() <-chan string { return readLines(a.in) })}
				defer t.stopIfInterrupted(ctx)
				if len(args) > 0 {
					return t.send(ctx, prompt.Text)
				}
				return t.converse(ctx)
			})
		})
	textFlag(cmd, &prompt.Agent, "agent", "the agent to talk to (default: the default agent)")
	textFlag(cmd, &prompt.Session, "session", "a name for a conversation apart from the usual one")
	textFlag(cmd, &prompt.Team, "team", "talk to this team's lead")
	cmd.MarkFlagsMutuallyExclusive("team", "agent")
	cmd.MarkFlagsMutuallyExclusive("team", "session")
	return cmd
}

// refuseAgentAsMessage catches `roost chat work "..."`, which would put the message in another agent's history.
func refuseAgentAsMessage(ctx context.Context, client *api.Client, prompt local.Prompt, args []string) error {
	if prompt.Agent != "" || prompt.Team != "" || len(args) == 0 || len(args) > 2 || strings.Contains(args[0], " ") {
		return nil
	}
	agents, err := api.Call(ctx, client, admin.Agents.List, admin.None{})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(agents, func(agent admin.AgentInfo) bool { return string(agent.ID) == args[0] }) {
		return fmt.Errorf("%s is an agent: talk to it with `roost chat --agent %[1]s`, or give --agent to send the word itself", args[0])
	}
	return nil
}

type terminal struct {
	*app
	client *api.Client
	prompt local.Prompt

	lines func() <-chan string
	// typing reports that converse reads on while a message is open.
	typing   bool
	printing sync.Mutex
	// interrupted reports that an interrupt left a message unanswered.
	interrupted bool
}

// send prints the replies to one message. Notices go to standard error, so that a script gets only the answer.
func (t *terminal) send(ctx context.Context, text string) error {
	failed := false
	prompt := t.prompt
	prompt.Text = text
	err := t.client.Chat(ctx, prompt, func(event local.Event) error {
		failed = event.Failed
		if err := t.print(event); err != nil || !event.Question || t.typing {
			return err
		}
		return t.answer(ctx)
	})
	switch {
	case ctx.Err() != nil:
		t.printing.Lock()
		defer t.printing.Unlock()
		t.interrupted = true
		return errors.New("interrupted")
	case err == nil && failed:
		return errUnanswered
	}
	return err
}

func (t *terminal) print(event local.Event) error {
	t.printing.Lock()
	defer t.printing.Unlock()
	if event.Interim || event.Failed {
		_, err := fmt.Fprintln(t.errOut, printable(event.Text))
		return err
	}
	return show(t.app, event, func(p *page, s local.Event) { p.line("%s", s.Text) })
}

// answer gives a sub-agent's question the next line of input, if there is one.
func (t *terminal) answer(ctx context.Context) error {
	prompt := t.prompt
	select {
	case line := <-t.lines():
		prompt.Text = cmp.Or(line, "Nobody is there to answer. Do what you can without, and say what is missing.")
	case <-ctx.Done():
		return ctx.Err()
	}
	return t.client.Chat(ctx, prompt, func(local.Event) error { return nil })
}

// converse sends each line. At a keyboard the next need not wait, so that /stop and /approve get through.
func (t *terminal) converse(ctx context.Context) error {
	var open sync.WaitGroup
	defer open.Wait()
	showPrompt := func() {}
	t.typing = t.interactive()
	if t.typing {
		fmt.Fprintln(t.errOut, "Type a message, or /help. Ctrl-D ends the chat.")
		showPrompt = func() { fmt.Fprint(t.errOut, "\n> ") }
	}
	showPrompt()
	lines := t.lines()
	for {
		var line string
		select {
		case <-ctx.Done():
			return nil
		case next, more := <-lines:
			if !more || next == "/quit" || next == "/exit" {
				return nil
			}
			line = next
		}
		switch {
		case line == "":
			showPrompt()
		case t.typing:
			open.Go(func() {
				if err := t.send(ctx, line); err != nil && ctx.Err() == nil {
					fmt.Fprintln(t.errOut, "roost:", printable(err.Error()))
				}
				showPrompt()
			})
		default:
			if err := t.send(ctx, line); err != nil {
				return err
			}
		}
	}
}

// stopIfInterrupted makes Ctrl-C mean /stop, since nobody is left to read the answer.
func (t *terminal) stopIfInterrupted(ctx context.Context) {
	if !t.interrupted {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	t.prompt.Text = "/stop"
	if err := t.client.Chat(ctx, t.prompt, func(local.Event) error { return nil }); err != nil {
		fmt.Fprintln(t.errOut, "roost: could not stop the turn:", err)
	}
}

// readLines reads ahead by one line, so that waiting for input can be given up.
func readLines(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		reader := bufio.NewReader(in)
		for {
			line, err := reader.ReadString('\n')
			if line != "" {
				lines <- strings.TrimSpace(line)
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}
