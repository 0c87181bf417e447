package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/config"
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

func receiptFrom(id Seq, sender Sender) Receipt {
	at := channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: "home"}, Chat: channels.ChatID(sender), User: channels.UserID(sender)}
	return Receipt{ID: id, Sender: sender, Message: channels.MessageID(fmt.Sprint("M", id)), Address: at}
}

func TestPackingChangesNoSearch(t *testing.T) {
	s := fresh(t)
	random := rand.New(rand.NewPCG(1, 2))
	var stored []Receipt
	for id := Seq(1); len(stored) < 200; id += Seq(1 + random.IntN(8)*random.IntN(8)*random.IntN(8)) {
		stored = append(stored, receiptFrom(id, Sender(fmt.Sprint("P", random.IntN(40)))))
	}
	each := func(receipts []Receipt, apply func(*Tx, Receipt) error) {
		change(t, s, func(tx *Tx) (errs []error) {
			for _, r := range receipts {
				errs = append(errs, apply(tx, r))
			}
			return errs
		})
	}
	compare := func() {
		t.Helper()
		for range 50 {
			f := ReceiptFilter{Text: fmt.Sprint([]string{"p", "m"}[random.IntN(2)], random.IntN(60)), Senders: []Sender{"P7"}[:random.IntN(2)]}
			f.Before = stored[random.IntN(len(stored))].ID * Seq(random.IntN(2))
			limit := []int{1, 5, all}[random.IntN(3)]
			want := slices.DeleteFunc(slices.Clone(stored), func(r Receipt) bool {
				picked := strings.Contains(strings.ToLower(fmt.Sprint(r.Sender, " ", r.Message)), f.Text) || slices.Contains(f.Senders, r.Sender)
				return !picked || f.Before > 0 && r.ID >= f.Before
			})
			slices.Reverse(want)
			same(t, fmt.Sprint(do(t, s, func(tx *Tx) ([]Receipt, error) { return tx.Receipts(f, limit) })), fmt.Sprint(atMost(want, limit)))
		}
	}
	each(stored[:150], (*Tx).AddReceipt)
	must(t, s.IndexReceipts(t.Context()))
	each(stored[150:], (*Tx).AddReceipt)
	compare()
	each(stored[40:60], (*Tx).deleteReceipt)
	stored = slices.Delete(stored, 40, 60)
	compare()
	must(t, s.IndexReceipts(t.Context()))
	same(t, len(do(t, s, (*Tx).unpackedSpans)), 0)
	compare()
}

func TestASearchDecodesOnlyTheSpansThatMatch(t *testing.T) {
	s := fresh(t)
	change(t, s, func(tx *Tx) []error {
		return []error{tx.AddReceipt(receiptFrom(1, "ana")), tx.AddReceipt(receiptFrom(receiptSpan, "ben")), tx.AddReceipt(receiptFrom(2*receiptSpan, "kid"))}
	})
	must(t, s.IndexReceipts(t.Context()))
	must(t, s.Update(func(tx *Tx) error { return receiptsTable.putRaw(tx, idKey(receiptSpan), []byte("undecodable")) }))
	same(t, len(do(t, s, func(tx *Tx) ([]Receipt, error) { return tx.Receipts(ReceiptFilter{Text: "ana"}, 10) })), 1)
}

func TestAnErasedPersonIsNotAmongThePackedNames(t *testing.T) {
	s := fresh(t)
	change(t, s, func(tx *Tx) []error {
		return []error{tx.AddReceipt(receiptFrom(1, "zoe")), tx.AddReceipt(receiptFrom(2, "ben")), tx.AddReceipt(receiptFrom(receiptSpan, "kid"))}
	})
	must(t, s.IndexReceipts(t.Context()))
	_, err := s.Erase(t.Context(), Person{Listed: []config.PersonID{"zoe"}})
	must(t, err)
	same(t, strings.Contains(strings.Join(dump(t, s), "\n"), "zoe"), false)
}

func TestASourceIsWrittenOnceAndGoesWithItsLastReceipt(t *testing.T) {
	s := fresh(t)
	change(t, s, func(tx *Tx) []error {
		return []error{tx.AddReceipt(receiptFrom(1, "ana")), tx.AddReceipt(receiptFrom(2, "ben"))}
	})
	writes := do(t, s, func(tx *Tx) (int, error) {
		err := tx.noteSource(receiptFrom(3, "ana"))
		return tx.writes, err
	})
	same(t, writes, 0)

	must(t, s.Update(func(tx *Tx) error { return receiptsTable.delete(tx, idKey(2)) }))
	must(t, pruneSources(t.Context(), s, nil))
	same(t, do(t, s, func(tx *Tx) (int, error) { return sourcesTable.count(tx, nil), nil }), 1)
}
