package access_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"roost/bot/access"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

type warnings struct{ count int }

func (w *warnings) Warn(tx *store.Tx, _ string) error {
	tx.AfterCommit(func() { w.count++ })
	return nil
}

// peopleOf takes a list such as "ana=1,2 ben=3", of keys and their Telegram ids.
func peopleOf(t *testing.T, list string) *config.Config {
	var entries []string
	for entry := range strings.FieldsSeq(list) {
		key, ids, _ := strings.Cut(entry, "=")
		entries = append(entries, fmt.Sprintf(`%s: {ids: ["telegram:%s"]}`, key, strings.ReplaceAll(ids, ",", `", "telegram:`)))
	}
	return parse(t, "{"+strings.Join(entries, ", ")+"}")
}

func everyoneWrites(t *testing.T, s *store.Store, c *config.Config) {
	for key, person := range c.People {
		for _, id := range person.IDs {
			if err := s.Update(func(tx *store.Tx) error { return tx.NoteAlias(store.Alias{Person: c.FilingOf(key).Name, ID: id}) }); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// filings describes a config as "KEY=NAME+FORMER ...".
func filings(c *config.Config) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(c.People)) {
		entry := fmt.Sprintf("%s=%s", key, c.FilingOf(key).Name)
		for _, name := range c.FilingOf(key).Former {
			entry += "+" + string(name)
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, " ")
}

func TestDataFollowsIDsAndNotKeys(t *testing.T) {
	for _, test := range []struct {
		name, edits, want string
		warnings          int
	}{
		{"a rename", "ana=1 > anna=1", "anna=ana", 0},
		{"a rename, and the key reused", "ana=1 > anna=1 ana=2", "ana=ana-2 anna=ana", 0},
		{"a key given away", "ana=1 > ana=2", "ana=ana-2", 1},
		{"a key given away later", "ana=1 > > ana=2", "ana=ana-2", 0},
		{"keys swapped", "ana=1 ben=2 > ana=2 ben=1", "ana=ben ben=ana", 0},
		{"an id added, and then one removed", "ana=1 > ana=1,2 > ana=2", "ana=ana", 0},
		{"a removed id listed later", "ana=1,2 > ana=1 > cy=2", "cy=cy", 0},
		{"an id moved", "ana=1,2 ben=3 > ana=1 ben=2,3", "ana=ana ben=ben", 0},
		{"an id moved, and a rename", "ana=1,2 ben=3 > anna=1 ben=2,3", "anna=ana ben=ben", 0},
		{"ids divided", "ana=1,2 > cy=1 di=2", "cy=cy di=di", 1},
		{"ids divided, and the key given back", "ana=1,2 > cy=1 di=2 > cy=1 ana=2", "ana=ana+di cy=cy", 1},
		{"an only id replaced, and mended", "ana=1 > ana=2 > ana=1,2 > ana=2 > anna=2 > ana=2", "ana=ana+ana-2", 1},
		{"a merge", "ana=1 ben=2 > ana=1,2", "ana=ana+ben", 0},
		{"a merge undone", "ana=1 ben=2 > ana=1,2 > ana=1 ben=2", "ana=ana ben=ben", 0},
		{"a return", "ana=1 > > anna=1", "anna=ana", 0},
	} {
		for _, fromFormat1 := range []bool{false, true} {
			s := storetest.Open(t)
			var told warnings
			var c *config.Config
			for i, list := range strings.Split(test.edits, ">") {
				c = peopleOf(t, list)
				if i > 0 || !fromFormat1 { // format 1 has only aliases
					if err := access.Enrol(s, c, &told); err != nil {
						t.Fatal(err)
					}
				}
				everyoneWrites(t, s, c)
			}
			changed := s.Changed.Next()
			if err := access.Enrol(s, c, &told); err != nil {
				t.Fatal(err)
			}
			select {
			case <-changed:
				t.Errorf("%s: an unchanged config was written", test.name)
			default:
			}
			if got := filings(c); got != test.want || told.count != test.warnings {
				t.Errorf("%s (from format 1: %v): got %q and %d warnings, want %q and %d", test.name, fromFormat1, got, told.count, test.want, test.warnings)
			}
		}
	}
}

func TestAMistypedIDIsCorrectedWithoutAWarning(t *testing.T) {
	s := storetest.Open(t)
	var told warnings
	for _, list := range []string{"ana=11", "ana=1"} {
		c := peopleOf(t, list)
		if err := access.Enrol(s, c, &told); err != nil || filings(c) != "ana=ana" || told.count > 0 {
			t.Errorf("%s: %s, %d warnings, %v", list, filings(c), told.count, err)
		}
	}
}

func TestNodesThatTakeInOneConfigAtOnceWarnOnce(t *testing.T) {
	first, second := storetest.OpenNodes(t)
	for round := 1; round <= 5; round++ {
		var heard [2]warnings
		var configs [2]*config.Config
		var nodes sync.WaitGroup
		for i, s := range []*store.Store{first, second} {
			configs[i] = peopleOf(t, fmt.Sprint("ana=", round))
			nodes.Go(func() {
				if err := access.Enrol(s, configs[i], &heard[i]); err != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
		if warned := heard[0].count + heard[1].count; warned != min(round-1, 1) || filings(configs[0]) != filings(configs[1]) {
			t.Fatalf("round %d: %d warnings, and the nodes have %s and %s", round, warned, filings(configs[0]), filings(configs[1]))
		}
		everyoneWrites(t, first, configs[0])
	}
}
