package store

import (
	"fmt"
	"testing"
	"time"

	"roost/channels"
	"roost/config"
)

func TestPairingCodesExpire(t *testing.T) {
	s := fresh(t)
	request := func(account channels.AccountID, user int, after time.Duration, want error) Pairing {
		t.Helper()
		at := chat(account, "", "")
		at.User = channels.UserID(fmt.Sprint(user))
		p, err := Write(s, func(tx *Tx) (Pairing, error) { return tx.RequestPairing(at, "", noon().Add(after)) })
		same(t, err, want)
		return p
	}
	listed := func(after time.Duration) int {
		return len(do(t, s, func(tx *Tx) ([]Pairing, error) { return tx.Pairings(noon().Add(after)) }))
	}
	codes := map[string]bool{}
	const strangers = 11
	for user := range strangers {
		codes[request("a", user, 0, nil).Code] = true
	}
	same(t, len(codes), strangers)
	request("a", 0, PairingCodeLife-1, ErrPairingPending)
	request("ab", 99, 0, nil)
	same(t, listed(PairingCodeLife-1), strangers+1)
	same(t, listed(PairingCodeLife), 0)

	p := request("a", 0, PairingCodeLife, nil)
	same(t, codes[p.Code], false)
	paired := func(account channels.AccountID) bool {
		return do(t, s, func(tx *Tx) (bool, error) { return tx.Paired(chat(account, "", "").Account, p.User), nil })
	}
	same(t, paired("a"), false)
	do(t, s, func(tx *Tx) (Pairing, error) { return tx.ApprovePairing(p, noon()) })
	same(t, []bool{paired("a"), paired("ab")}, []bool{true, false})
	same(t, listed(100*PairingCodeLife), 1)
	must(t, s.Update(func(tx *Tx) error { return tx.DeletePairing(p) }))
	same(t, paired("a"), false)
}

func TestReceiptsArePrunedOldestFirst(t *testing.T) {
	s, at := fresh(t), chat("a", "-1", "")
	for n := range 5 {
		must(t, s.Update(func(tx *Tx) error {
			return tx.AddReceipt(Receipt{ID: Seq(n + 1), At: noon().AddDate(0, 0, n), Address: at, Message: channels.MessageID(fmt.Sprint(n))})
		}))
	}
	must(t, s.Prune(t.Context(), config.Retention{Receipts: config.Duration(4 * 24 * time.Hour)}, noon().AddDate(0, 0, 7)))
	must(t, s.View(func(tx *Tx) error {
		seen := func(at channels.Address, id channels.MessageID) bool {
			found, err := tx.Seen(MessageRef{Address: at, ID: id}, noon())
			must(t, err)
			return found
		}
		same(t, []bool{seen(at, "2"), seen(at, "3"), seen(chat("b", "-1", ""), "3")}, []bool{false, true, false})
		left, err := tx.Receipts(ReceiptFilter{}, 10)
		same(t, []Seq{left[0].ID, left[len(left)-1].ID}, []Seq{5, 4})
		return err
	}))
}

func TestCursorsBelongToOneAccount(t *testing.T) {
	s, a, ab := fresh(t), chat("a", "", "").Account, chat("ab", "", "").Account
	must(t, s.Update(func(tx *Tx) error { return tx.SetCursors(ab, channels.Cursors{"offset": "9"}) }))
	for _, cursors := range []channels.Cursors{{"offset": "1", "gap": "2"}, {"gap": ""}} {
		must(t, s.Update(func(tx *Tx) error { return tx.SetCursors(a, cursors) }))
	}
	same(t, do(t, s, func(tx *Tx) (channels.Cursors, error) { return tx.Cursors(a) }), channels.Cursors{"offset": "1"})
}

func TestOnePairingCodeTooManyTakesThePlaceOfTheOldest(t *testing.T) {
	s := fresh(t)
	request := func(user int) Pairing {
		at := chat("a", "", "")
		at.User = channels.UserID(fmt.Sprint(user))
		return Pairing{Address: at, Code: "CODE", Expires: noon().Add(time.Minute - time.Duration(user)*time.Millisecond)}
	}
	pending := do(t, s, func(tx *Tx) ([]Pairing, error) {
		for user := range MaxPairingRequests {
			if err := pairingRequestsTable.put(tx, request(user).key(), request(user)); err != nil {
				return nil, err
			}
		}
		if _, err := tx.RequestPairing(request(-1).Address, "", noon()); err != nil {
			return nil, err
		}
		return tx.PairingRequests(noon())
	})
	same(t, len(pending), MaxPairingRequests)
	for _, p := range pending {
		if p.User == request(MaxPairingRequests-1).User {
			t.Errorf("the oldest request is still there: %+v", p)
		}
	}
}
