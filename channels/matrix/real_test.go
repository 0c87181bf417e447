//go:build goolm

package matrix_test

import (
	"testing"
	"time"

	"roost/channels/matrix/matrixtest"
)

func TestOnARealHomeserver(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a real homeserver")
	}
	homeserver := matrixtest.Real(t)
	shared := func(*testing.T) *matrixtest.Homeserver { return homeserver }
	t.Run("contract", func(t *testing.T) { runContract(t, shared, 4*time.Second) })
	t.Run("rooms", func(t *testing.T) { runScenarios(t, shared, roomScenarios()) })
	t.Run("encryption", func(t *testing.T) { runScenarios(t, shared, encryptionScenarios()) })
}
