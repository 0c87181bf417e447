package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/agents/teams"
	"roost/agents/tools/mcp"
	"roost/agents/workspace/sandbox"
	"roost/config"
	"roost/store"
)

// confinementProbes has one probe for each stdio server and each profile.
func confinementProbes(c *config.Config) (probes []probe) {
	add := func(subject string, confinement func() (sandbox.Command, error)) {
		probes = append(probes, probe{"sandbox of " + subject, func(ctx context.Context) []Finding {
			command, err := confinement()
			if err != nil {
				return []Finding{fault(err.Error(), "correct the path in its settings")}
			}
			return []Finding{examineConfinement(ctx, c, command)}
		}})
	}
	for _, agent := range c.Agents.IDs() {
		servers := c.Agents.Entries[agent].MCP.Servers
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			if servers[name].Command != "" {
				add(fmt.Sprintf("%s's MCP server %s", agent, name), func() (sandbox.Command, error) { return mcp.Confinement(c, agent, name) })
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Profiles)) {
		add("profile "+string(id), func() (sandbox.Command, error) {
			return teams.Confinement(c, c.Profiles[id], filepath.Join(c.Home.TempDir(), "doctor"), nil)
		})
	}
	return probes
}

// examineConfinement has a shell try, from a program's sandbox, to open what must be closed to the program.
func examineConfinement(ctx context.Context, c *config.Config, command sandbox.Command) Finding {
	process := fmt.Sprintf("/proc/%d/", os.Getpid())
	secrets := []string{
		c.Home.ConfigFile, c.Home.EnvFile(), store.OwnFile(c.Home), c.Home.WorkspaceDir(""), c.Home.PrivateDir(""),
		process + "environ", process + "mem",
	}
	readable, err := sandbox.Readable(ctx, command, secrets)
	switch {
	case errors.Is(err, sandbox.ErrUnavailable):
		return fault(err.Error()+", so it is not started",
			"run on Linux 5.19 or later with Landlock enabled; or, if you trust it with all of Roost's files, give it unconfined: true")
	case err != nil:
		return fault(err.Error(), "keep Roost's own files out of the agent's folders")
	case command.Unconfined:
		return warning("it has none, and can read "+strings.Join(readable, ", "), "remove unconfined: true, unless it cannot run otherwise")
	case len(readable) > 0:
		return fault("it can read "+strings.Join(readable, ", "), "remove the hard links or bind mounts that lead into Roost's home")
	default:
		return fine("keeps it from the config, .env, the store, other folders and Roost's memory")
	}
}
