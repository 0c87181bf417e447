package attachments

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"roost/agents/tools"
	"roost/bot/accounts"
	"roost/channels"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

// files is an account whose downloads hold their own Ref, once the first two attempts have failed.
type files struct {
	channels.Channel
	attempts int
}

func (f *files) Endpoint(channels.Account) (*accounts.Endpoint, bool) {
	return accounts.NewEndpoint(f, channels.Pace{}, false), true
}

func (f *files) Download(_ context.Context, a channels.Attachment, w io.Writer) error {
	f.attempts++
	switch {
	case f.attempts <= 2:
		return errors.New("502")
	case a.Ref == "gone":
		return channels.Refuse(errors.New("404"))
	case a.Ref == "endless":
		_, err := w.Write(make([]byte, maxAttachment+1))
		return err
	}
	_, err := io.WriteString(w, a.Ref)
	return err
}

func TestEachAttachmentIsReadOrItsSenderIsToldWhyNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := config.Parse(config.HomeAt(t.TempDir()), nil)
		if err != nil {
			t.Fatal(err)
		}
		caller := tools.NewCaller(c, nil, store.Item{
			ID: 7, Agent: "main", Text: "see these", From: store.Requester{Scopes: []store.Scope{"person:ana"}},
			ReplyTo: channels.Address{Account: channels.Account{Platform: channels.Slack}},
			Attachments: []channels.Attachment{
				{Kind: channels.File, Name: "../$(a b).txt", Ref: "BMW costs 5"},
				{Kind: channels.File, Name: "old.txt", Ref: "gone"},
				{Kind: channels.File, Name: "big.txt", Ref: "endless"},
				channels.Unreadable("game"),
			},
		})
		caller.PageSize = 1000
		settled, err := (&Unpacker{Store: storetest.Open(t), Endpoints: &files{}, Log: slog.New(slog.DiscardHandler)}).Unpack(t.Context(), caller)
		if err != nil {
			t.Fatal(err)
		}
		if text := caller.Item.Text; !strings.Contains(text, "attachments/7-1-..___a_b_.txt]\nBMW costs 5") || !strings.HasSuffix(text, "\nsee these") {
			t.Errorf("the model gets %q", text)
		}
		for _, want := range []string{`"old.txt": slack would not hand it over`, `"big.txt": it is larger than 20 MiB`, `"game"`} {
			if !strings.Contains(settled.Text, want) || settled.Outcome != "" {
				t.Errorf("%q is missing from %+v", want, settled)
			}
		}
	})
}
