package store

import (
	"errors"
	"strings"
	"testing"
	"time"

	"roost/channels"
	"roost/config"
)

// holding lists those of some names that a vault has.
func holding(t *testing.T, v Vault, names ...string) string {
	t.Helper()
	var held []string
	for _, name := range names {
		value, err := v.Get(name)
		must(t, err)
		if value != nil {
			held = append(held, name)
		}
	}
	return strings.Join(held, " ")
}

func TestAVaultRefusesAllOfAStaleChange(t *testing.T) {
	v := Vault{fresh(t), "matrix"}
	must(t, v.Apply([]channels.VaultChange{{Name: "key", New: []byte("1")}}))
	err := v.Apply([]channels.VaultChange{{Name: "other", New: []byte("1")}, {Name: "key", New: []byte("2")}})
	same(t, errors.Is(err, channels.ErrStale), true)
	same(t, holding(t, v, "key", "other"), "key")
	same(t, holding(t, Vault{v.Store, "slack"}, "key"), "")
	must(t, v.Apply([]channels.VaultChange{{Name: "key", Old: []byte("1")}}))
	same(t, holding(t, v, "key"), "")
}

func TestAVaultIsPrunedAndErased(t *testing.T) {
	v := Vault{fresh(t), "matrix"}
	const ana = "@ana:example.org"
	must(t, v.Apply([]channels.VaultChange{
		{Name: "own", New: []byte("1")},
		{Name: "hers", New: []byte("1"), About: ana, Life: channels.LikeHistory},
		{Name: "his", New: []byte("1"), About: "@ben:example.org", Life: channels.LikeHistory},
		{Name: "brief", New: []byte("1"), Life: channels.LikeReceipts},
	}))
	names := []string{"own", "hers", "his", "brief"}
	keep := keeping(4)
	keep.History *= 10
	must(t, v.Store.Prune(t.Context(), keep, time.Now().AddDate(0, 0, 5)))
	same(t, holding(t, v, names...), "own hers his")

	person := Person{IDs: []config.Identity{{Platform: "matrix", User: ana}}}
	_, err := v.Store.Erase(t.Context(), person)
	must(t, err)
	same(t, holding(t, v, names...), "own his")
	same(t, person.Has("main/matrix/default/direct:"+ana+":thread:$1"), true)

	must(t, v.Store.Prune(t.Context(), keep, time.Now().AddDate(0, 0, 41)))
	same(t, holding(t, v, names...), "own")
}
