package store

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func openAt(t testing.TB, file string) *Store {
	t.Helper()
	s, err := Open(file)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func tempFile(t testing.TB) string { return filepath.Join(t.TempDir(), "roost.db") }

func fresh(t testing.TB) *Store { return openAt(t, tempFile(t)) }

func reopen(t testing.TB, s *Store, file string) *Store {
	t.Helper()
	must(t, s.Close())
	return openAt(t, file)
}

func do[T any](t testing.TB, s *Store, change func(*Tx) (T, error)) T {
	t.Helper()
	result, err := Write(s, change)
	must(t, err)
	return result
}

func TestOneProcessAtATime(t *testing.T) {
	file := tempFile(t)
	s := openAt(t, file)
	if _, err := Open(file); !errors.Is(err, ErrLocked) {
		t.Errorf("a second Open gave %v", err)
	}
	same(t, Locked(file), true)
	reopen(t, s, file)
	info, err := os.Stat(file)
	must(t, err)
	same(t, info.Mode(), 0o600)
}

func TestFormats(t *testing.T) {
	file := tempFile(t)
	s := openAt(t, file)
	stamp := func(n int) { must(t, s.Update(func(tx *Tx) error { return metaTable.put(tx, key("format"), n) })) }

	stamp(format - 1)
	s = reopen(t, s, file)
	same(t, do(t, s, func(tx *Tx) (int, error) {
		n, _, err := metaTable.get(tx, key("format"))
		return n, err
	}), format)

	stamp(format + 1)
	must(t, s.Close())
	for range 2 { // a refusal lets go of the lock
		if _, err := Open(file); err == nil || !strings.Contains(err.Error(), "upgrade roost") {
			t.Errorf("a newer format gave %v", err)
		}
	}
}

func TestAnotherKindOfFileIsLeftAlone(t *testing.T) {
	file, text := filepath.Join(t.TempDir(), "roost.db"), strings.Repeat("notes\n", 5000)
	must(t, os.WriteFile(file, []byte(text), 0o600))
	if _, err := Open(file); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("got %v", err)
	}
	data, err := os.ReadFile(file)
	must(t, err)
	same(t, string(data) == text, true)
}
