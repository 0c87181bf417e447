package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"roost/channels"
	"roost/config"
)

const plantedMemories = 300

// plantedFile is the bytes of a store with memories and one conversation.
func plantedFile(t *testing.T) []byte {
	s := fresh(t)
	must(t, s.Update(func(tx *Tx) error {
		for i := range plantedMemories {
			m, err := tx.SaveMemory(Memory{Agent: "main", Scope: Shared, Text: fmt.Sprint("fact ", i)})
			must(t, err)
			must(t, tx.Append(Item{ID: m.ID, Session: "main/chat"}, Message{Speaker: User}, Message{Speaker: Assistant}))
		}
		return nil
	}))
	snapshot, err := s.Snapshot()
	must(t, err)
	defer snapshot.Close()
	var data bytes.Buffer
	_, err = data.ReadFrom(snapshot)
	must(t, err)
	return data.Bytes()
}

// openAndExamine returns the first error of opening a store, reading all of it and writing to it.
func openAndExamine(file string) error {
	s, err := OpenMarked(file)
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := Read(s, (*Tx).Examine); err != nil {
		return s.Damage()
	}
	return s.Update(func(tx *Tx) error { return tx.Append(Item{ID: Latest, Session: "main/chat"}, Message{Speaker: User}) })
}

func TestDamageIsReportedAndWhatIsReadableIsSalvaged(t *testing.T) {
	whole := plantedFile(t)
	pageSize := os.Getpagesize()
	for seed := range 45 {
		source := rand.NewChaCha8([32]byte{byte(seed)})
		data := bytes.Clone(whole)
		at := (2 + rand.New(source).IntN(len(data)/pageSize-2)) * pageSize
		switch seed % 3 {
		case 0:
			data = data[:at+seed]
		case 1:
			clear(data[at : at+pageSize])
		case 2:
			_, _ = source.Read(data[at : at+pageSize])
		}
		file := tempFile(t)
		must(t, os.WriteFile(file, data, 0o600))
		err := openAndExamine(file) // it succeeds if the page was free
		if err != nil && (!errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "roost salvage") || strings.Contains(err.Error(), "\n")) {
			t.Fatalf("seed %d: %v", seed, err)
		}
		same(t, err != nil || seed%3 != 0, true)

		must(t, os.WriteFile(file, data, 0o600))
		report, err := Salvage(file)
		must(t, err)
		original, err := os.ReadFile(report.Original)
		must(t, err)
		same(t, bytes.Equal(original, data), true)
		must(t, openAndExamine(file))
		s := openAt(t, file)
		kept := do(t, s, func(tx *Tx) ([]Memory, error) { return tx.SearchMemories("main", nil, "fact", plantedMemories) })
		if len(kept) < plantedMemories && len(report.Losses)+len(report.MissingTables) == 0 {
			t.Errorf("seed %d: %d memories were kept, and no loss reported", seed, len(kept))
		}
		next := do(t, s, (*Tx).NextSeq)
		for _, m := range kept {
			same(t, m.ID < next, true)
		}
	}
}

func TestAnEmptiedOrDeletedStoreIsNotANewOne(t *testing.T) {
	for _, spoil := range []func(string) error{os.Remove, func(file string) error { return os.Truncate(file, 0) }} {
		file := tempFile(t)
		must(t, openAndExamine(file))
		must(t, spoil(file))
		for range 2 {
			same(t, errors.Is(openAndExamine(file), ErrDamaged), true)
		}
		report, err := Salvage(file)
		must(t, err)
		same(t, report.Records, 0)
		must(t, openAndExamine(file))
	}
}

func TestAConversationGoesOnAfterItsDamagedMessage(t *testing.T) {
	file := tempFile(t)
	s := openAt(t, file)
	const session SessionKey = "main/chat"
	must(t, s.Update(func(tx *Tx) error {
		must(t, tx.Append(Item{ID: 1, Session: session}, Message{Speaker: User}, Message{Speaker: Assistant}, Message{Speaker: Tool}, Message{Speaker: User}))
		return historyTable.putRaw(tx, keyOf(session).at(1), []byte("{"))
	}))
	if _, err := Salvage(file); err == nil {
		t.Error("an open store was salvaged")
	}
	must(t, s.Close())
	report, err := Salvage(file)
	must(t, err)
	same(t, fmt.Sprint(report.Losses, report.Shortened), "[{history 1 0}] [main/chat]")
	same(t, do(t, openAt(t, file), func(tx *Tx) (Session, error) { return tx.Session(session) }).Floor, 3)
}

func TestAScrubLosesNoConcurrentWrite(t *testing.T) {
	file := tempFile(t)
	s := openAt(t, file)
	const writers, each = 4, 25
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				memory := Memory{Agent: "main", Scope: Shared, Text: fmt.Sprint(writer, " ", i)}
				_, err := Write(s, func(tx *Tx) (Memory, error) { return tx.SaveMemory(memory) })
				if err == nil && i%5 == 0 {
					err = errors.Join(s.Update((*Tx).oweScrub), s.Scrub(), s.View(func(*Tx) error { return nil }))
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	same(t, Locked(file), true)
	kept := do(t, reopen(t, s, file), func(tx *Tx) ([]Memory, error) { return tx.Memories("main", nil, all) })
	same(t, len(kept), writers*each)
}

func TestErasingDeletesTheCursorsOfThePersonsChats(t *testing.T) {
	s := fresh(t)
	account := channels.Account{Platform: channels.Discord, ID: "default"}
	must(t, s.Update(func(tx *Tx) error {
		must(t, tx.AddReceipt(Receipt{ID: 1, Message: "1", Address: channels.Address{Account: account, Chat: "55", User: "7"}}))
		return tx.SetCursors(account, channels.Cursors{"dm:55": "1", "55/1.5": "1", "dm:556": "1", "since": "1"})
	}))
	_, err := s.Erase(t.Context(), Person{IDs: []config.Identity{{Platform: channels.Discord, User: "7"}}})
	must(t, err)
	same(t, fmt.Sprint(do(t, s, func(tx *Tx) (channels.Cursors, error) { return tx.Cursors(account) })), "map[dm:556:1 since:1]")
}
