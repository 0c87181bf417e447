package e2e

import (
	"testing"

	"roost/bot"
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
		run := roostJSON[[]bot.Trace](w, "trace")[0].Run
		return run != nil && !run.Delivery.At.IsZero()
	})
	w.contains(w.roost("sessions", "show", "main/terminal/main"), "echo: slow question")
	w.contains(w.roost("status"), "set aside: 0")
	w.lacks(w.roost("trace")+w.log.String(), "not delivered", "set aside")
}
