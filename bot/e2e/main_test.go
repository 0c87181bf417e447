// Package e2e drives the built binary between stand-ins for the platforms and the model.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	_ "roost/bot/cli" // so that a change to the product runs these tests again
	"roost/store/kv/postgres/pgtest"
)

// binaryVariable names the binary under test. Set it to test one that is already built.
const binaryVariable = "ROOST_BINARY"

func TestMain(m *testing.M) { os.Exit(run(m)) }

func run(m *testing.M) int {
	// These tests mostly wait, so more of them than there are cores can run. -parallel still overrides this.
	_ = flag.Set("test.parallel", strconv.Itoa(max(6, runtime.GOMAXPROCS(0))))
	defer quitChromium()
	stopPostgres, err := pgtest.Share()
	if err != nil {
		fmt.Fprintln(os.Stderr, "start PostgreSQL:", err)
		return 1
	}
	defer stopPostgres()
	if os.Getenv(binaryVariable) != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "roost-e2e")
	if err == nil {
		defer os.RemoveAll(dir)
		err = build(filepath.Join(dir, "roost"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "build:", err)
		return 1
	}
	return m.Run()
}

func build(binary string) error {
	args := []string{"build", "-o", binary}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	cmd := exec.Command("go", append(args, "roost")...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	return os.Setenv(binaryVariable, binary)
}
