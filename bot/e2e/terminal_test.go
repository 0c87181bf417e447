package e2e

import (
	"strings"
	"testing"

	"roost/bot/admin"
	"roost/bot/local"
)

func TestAnAnswerToAClosedTerminalStaysInItsSession(t *testing.T) {
	w := newWorld(t).start()
	release := w.holding("slow")
	chat := w.command("chat", "slow question")
	w.check(chat.Start())
	w.awaitAsked("slow question", 1)
	w.check(chat.Process.Kill())
	_ = chat.Wait()   // it was killed
	w.roost("status") // by whose answer the gateway has seen it go
	release()

	w.until("the answer is settled", func() bool {
		run := roostJSON[[]admin.Trace](w, "trace")[0].Run
		return run != nil && !run.Delivery.At.IsZero()
	})
	w.contains(w.roost("sessions", "show", "main/terminal/main"), "echo: slow question")
	w.contains(w.roost("status"), "set aside: 0")
	w.lacks(w.roost("trace")+w.log.String(), "not delivered", "set aside")
}

func TestChatWorksWithAndWithoutAGateway(t *testing.T) {
	w := newWorld(t)
	w.write("agents/main/SOUL.md", "\ufeffSOUL-TEXT")
	w.write("agents/main/AGENTS.md", "AGENTS-TEXT")
	w.contains(w.roost("chat", "alone", "\x1b[2J"), "echo: alone [2J")
	w.start()
	w.contains(roostJSON[local.Event](w, "chat", "through the gateway").Text, "echo: through the gateway")
	w.contains(w.asked("through the gateway")[0].Body, "alone", `\nSOUL-TEXT\n\nAGENTS-TEXT`)
	w.refuses("chat --agent mian hello", `did you mean "main"`)
	w.refuses("chat main hello", "roost chat --agent main")
	w.contains(w.roost("chat", "--agent", "main", "main"), "echo: main")
	w.refuses("trace ana", "--match")
	if !w.hasDatabase() { // where it would be one more node
		w.refuses("run", "already running")
	}

	piped := w.command("chat", "--session", "other")
	piped.Stdin = strings.NewReader("one\ntwo\n")
	out, err := piped.Output()
	w.check(err)
	w.contains(string(out), "echo: one", "echo: two")
	w.lacks(w.asked("two")[0].Body, "alone")
}
