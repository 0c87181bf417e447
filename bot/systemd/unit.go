// Package systemd installs the gateway as a service.
package systemd

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"roost/config"
	"roost/internal/invalid"
)

const Name = "roost.service"

// signature opens every unit that Roost wrote, and so may replace.
const signature = "# Written by `roost service install`. Make changes with `systemctl edit`.\n"

// Service is a gateway as systemd is to run it.
type Service struct {
	Executable string
	Home       config.Home
	// Path is the PATH in which it finds MCP servers and the programs for commands.
	Path string
	// Proxy holds proxy variables, none of them with credentials.
	Proxy map[string]string
	// User is who a system service runs as. Without one, it is a service of the calling user's own.
	User string
}

// Arguments is the command line that runs a roost command on the service's home.
func (s Service) Arguments(command string) []string {
	if s.Home.NamedConfig() {
		return []string{s.Executable, command, "--config", s.Home.ConfigFile}
	}
	return []string{s.Executable, command}
}

// Environment is all that the service has, besides its .env file.
func (s Service) Environment() []string {
	variables := []string{"ROOST_HOME=" + s.Home.Dir, "PATH=" + s.Path}
	for _, name := range slices.Sorted(maps.Keys(s.Proxy)) {
		variables = append(variables, name+"="+s.Proxy[name])
	}
	return variables
}

// Unit is the text of the unit file.
//
// It sets neither SystemCallFilter nor RestrictSUIDSGID, which would take Landlock's
// calls and openat2 from the sandbox, nor anything that needs a namespace, which a
// user's service may not have.
func (s Service) Unit() (string, error) {
	if strings.ContainsAny(s.Executable, `"'\`) {
		return "", invalid.Errorf("systemd runs no program with a quote or backslash in its path: move %s", s.Executable)
	}
	all := s.Executable + s.Home.ConfigFile + s.User + strings.Join(s.Environment(), " ")
	if strings.ContainsFunc(all, unicode.IsControl) {
		return "", invalid.Errorf("a unit file cannot hold the control character in %q", all)
	}
	command := s.Arguments("run")
	command[0] = ":" + command[0] // so that a $ is not taken for a variable

	var network, user string
	target := "default.target"
	if s.User != "" {
		network = "Wants=network-online.target\nAfter=network-online.target\n"
		user = "User=" + strings.ReplaceAll(s.User, "%", "%%") + "\n"
		target = "multi-user.target"
	}
	return signature + fmt.Sprintf(`[Unit]
Description=Roost gateway
%sStartLimitIntervalSec=0

[Service]
Type=exec
%sEnvironment=%s
ExecStart=%s
ExecReload=kill -HUP $MAINPID
Restart=always
RestartSec=5
# The gateway ends its own commands and MCP servers, after turns have had time to finish.
KillMode=mixed
TimeoutStopSec=30
# A command that runs out of memory dies alone.
OOMPolicy=continue
TasksMax=4096
UMask=0077
NoNewPrivileges=yes

[Install]
WantedBy=%s
`, network, user, quote(s.Environment()), quote(command), target), nil
}

func quote(words []string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`)
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = `"` + escaper.Replace(word) + `"`
	}
	return strings.Join(quoted, " ")
}
