package matrix_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"maunium.net/go/mautrix/event"

	"roost/channels"
)

func TestNoEventHoldsUpTheRest(t *testing.T) {
	runScenarios(t, standIn, []scenario{
		{"one for the bot's device", survivesOddDeviceEvent},
		{"one in a room", survivesOddRoomEvent},
		{"one that names an impossible event", survivesOddRelation},
	})
}

// hugeNumber is valid JSON that fits no float64. Homeservers refuse it only in rooms of version 6 and later.
func hugeNumber() string { return "1" + strings.Repeat("0", 400) }

func survivesOddDeviceEvent(r *rig) {
	r.listen()
	room := r.directChat()
	for _, content := range []string{`{"n":` + hugeNumber() + `}`, `"no object"`} {
		body := map[string]any{"messages": map[string]any{
			string(r.account.UserID): map[string]any{string(r.account.DeviceID): json.RawMessage(content)},
		}}
		_, err := r.ana.MakeRequest(r.Context(), http.MethodPut, r.ana.BuildClientURL("v3", "sendToDevice", "org.example", r.ana.TxnID()), body, nil)
		r.check(err)
	}
	r.hear(r.ana, room, "still there?")
}

func survivesOddRoomEvent(r *rig) {
	r.listen()
	room := r.directChat()
	odd := json.RawMessage(`{"msgtype":"m.text","body":"odd","n":` + hugeNumber() + `}`)
	_, err := r.ana.SendStateEvent(r.Context(), room, event.StateTopic, "", odd)
	r.check(err)
	sent := r.ana.Send(room, event.EventMessage, odd)
	_, err = r.ana.SendReaction(r.Context(), room, sent, "1️⃣")
	r.check(err)
	at := r.hear(r.ana, room, "still there?").Address
	posts, err := r.bot().History(r.Context(), at, channels.HistorySpan{Limit: 5})
	if err != nil || len(posts) != 2 || len(posts[0].Attachments) != 1 {
		r.Errorf("want an unreadable post and then the question: %+v, %v", posts, err)
	}
}

func survivesOddRelation(r *rig) {
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		tooLong := len(request.RequestURI) > 8<<10 // as for nginx
		if tooLong {
			w.WriteHeader(http.StatusRequestURITooLong)
		}
		return tooLong
	})
	r.listen()
	room := r.directChat()
	r.ana.Send(room, event.EventReaction, map[string]any{
		"m.relates_to": map[string]string{"rel_type": "m.annotation", "key": "1️⃣", "event_id": "$" + strings.Repeat("x", 9000)},
	})
	r.hear(r.ana, room, "still there?")
}
