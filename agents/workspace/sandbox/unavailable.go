//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"context"
	"fmt"
	"os"

	"roost/config"
)

func landlockVersion() (abi, error) {
	return 0, fmt.Errorf("%w: it needs Linux on amd64 or arm64", ErrUnavailable)
}

func startConfined(context.Context, job) (*tree, error) { return nil, Available() }

func shellMain() {}

func executable() (string, error) { return os.Executable() }

// Orphans go to init here, so only the shell's process group can be killed.
func adoptOrphans() error { return nil }

func childGroups() []int { return nil }

// Without /proc nothing is measured.
func newMeter(caps config.Caps, _ []string) meter { return meter{caps: caps} }

func (meter) breach() Breach { return Breach{} }
