package store

import (
	"errors"
	"fmt"
	"testing"

	"roost/channels"
)

func TestReceiptsAreFoundByAnyPartOfTheirNames(t *testing.T) {
	s := fresh(t)
	slack, telegram := channels.Account{Platform: channels.Slack, ID: "work"}, channels.Account{Platform: channels.Telegram, ID: "home"}
	must(t, s.Update(func(tx *Tx) error {
		return errors.Join(
			tx.AddReceipt(Receipt{ID: 1, Sender: "slack:U0AB", Agent: "clerk", Message: "17.5", Address: channels.Address{Account: slack, Chat: "D9", User: "U0AB"}}),
			tx.AddReceipt(Receipt{ID: 2, Sender: "ana", Agent: "cook", Message: "3", Address: channels.Address{Account: telegram, Chat: "-100", Thread: "42"}}),
		)
	}))
	found := func(f ReceiptFilter) string {
		var ids []Seq
		for _, r := range do(t, s, func(tx *Tx) ([]Receipt, error) { return tx.Receipts(f, 10) }) {
			ids = append(ids, r.ID)
		}
		return fmt.Sprint(ids)
	}
	for text, want := range map[string]string{
		"": "[2 1]", ":": "[2 1]", "nobody": "[]", "sender": "[]", "telegram:U0AB": "[]",
		"slack:u0ab": "[1]", "work direct:U0": "[1]", "rect": "[1]", "17.5": "[1]", "Clerk": "[1]",
		"telegram/home": "[2]", "group:-100:topic:42": "[2]", "-100:top": "[2]", "ANA": "[2]",
	} {
		same(t, text+" "+found(ReceiptFilter{Text: text}), text+" "+want)
	}
	same(t, found(ReceiptFilter{Text: "telegram:700", Senders: []Sender{"ana"}}), "[2]")
}

func TestASearchDecodesOnlyTheReceiptsOfChatsThatMatch(t *testing.T) {
	s := fresh(t)
	account := channels.Account{Platform: channels.Telegram, ID: "home"}
	must(t, s.Update(func(tx *Tx) error {
		return errors.Join(
			tx.AddReceipt(Receipt{ID: 1, Sender: "ana", Message: "1", Address: channels.Address{Account: account, Chat: "7", User: "7"}}),
			tx.AddReceipt(Receipt{ID: 2, Sender: "ben", Message: "1", Address: channels.Address{Account: account, Chat: "8", User: "8"}}),
			receiptsTable.putRaw(tx, idKey(2), []byte("undecodable")),
		)
	}))
	found := do(t, s, func(tx *Tx) ([]Receipt, error) { return tx.Receipts(ReceiptFilter{Text: "ana"}, 10) })
	same(t, len(found), 1)

	writes := do(t, s, func(tx *Tx) (int, error) {
		err := tx.noteSource(found[0])
		return tx.writes, err
	})
	same(t, writes, 0)

	must(t, s.Update(func(tx *Tx) error { return receiptsTable.delete(tx, idKey(2)) }))
	must(t, pruneSources(t.Context(), s, nil))
	same(t, do(t, s, func(tx *Tx) (int, error) { return sourcesTable.count(tx, nil), nil }), 1)
}
