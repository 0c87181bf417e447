package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is the version that the linker stamps on a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	type build struct {
		Version string `json:"version"`
	}
	return command("version", "Print the version", cobra.NoArgs, func(context.Context, []string) error {
		return show(a, build{version()}, func(p *page, b build) { p.line("roost %s", b.Version) })
	})
}
