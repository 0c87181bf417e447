package bolt_test

import (
	"path/filepath"
	"testing"

	"roost/store/kv"
	"roost/store/kv/bolt"
	"roost/store/kv/kvtest"
)

func TestConformance(t *testing.T) {
	kvtest.Run(t, func(t *testing.T) kvtest.Opener {
		path := filepath.Join(t.TempDir(), "test.db")
		return func() (kv.DB, error) { return bolt.Open(path, bolt.Options{NoSync: true}) }
	})
}
