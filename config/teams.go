package config

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"roost/internal/invalid"
)

// TeamSettings is an agent's "team".
type TeamSettings struct {
	// Enabled lets the agent form teams by itself. Rules tell it when and how.
	Enabled bool       `yaml:"enabled"`
	Rules   string     `yaml:"rules"`
	Limits  TeamLimits `yaml:"limits"`
	// Repo, if set, is the git repository that its coding teams work on.
	Repo string `yaml:"repo"`
}

// TeamLimits bound the teams that an agent leads.
type TeamLimits struct {
	Members int `yaml:"members" json:"members" positive:""`
	// Rounds is how many messages one member may send to any one other.
	Rounds   int      `yaml:"rounds" json:"rounds" positive:""`
	Messages int      `yaml:"messages" json:"messages" positive:""`
	Tokens   int      `yaml:"tokens" json:"tokens" positive:""`
	Dollars  float64  `yaml:"dollars" json:"dollars" positive:""`
	Time     Duration `yaml:"time" json:"time" positive:""`
	// Attempts is how often one task may be taken up.
	Attempts int `yaml:"attempts" json:"attempts" positive:""`
}

func defaultTeam() TeamSettings {
	return TeamSettings{Limits: TeamLimits{
		Members: 25, Rounds: 10, Messages: 200, Tokens: 1_500_000, Dollars: 10, Time: Duration(time.Hour), Attempts: 3,
	}}
}

// ProfileID is a key of "profiles".
type ProfileID string

// UnmarshalText refuses names that would not do for an id.
func (id *ProfileID) UnmarshalText(text []byte) error { return setName(id, text) }

// Program is an outside command that can be a member of a team. In its Command and Env,
// {prompt}, {model} and {endpoint} stand for the member's instructions and these settings.
type Program struct {
	Command  []string          `yaml:"command"`
	Model    string            `yaml:"model"`
	Endpoint string            `yaml:"endpoint"`
	Env      map[string]Secret `yaml:"env"`
	// Unconfined runs the program without a sandbox.
	Unconfined bool `yaml:"unconfined"`
}

// FindProfile returns a profile, or an error that suggests another.
func (c *Config) FindProfile(id ProfileID) (Program, error) {
	program, known := c.Profiles[id]
	if !known {
		return program, invalid.Errorf("there is no profile %q; %s", id, Suggest(id, slices.Collect(maps.Keys(c.Profiles))))
	}
	return program, nil
}

func (c *Config) checkTeams() {
	for id, program := range c.Profiles {
		if len(program.Command) == 0 {
			c.source.fault(child(child("profiles", id), "command"), `give the program and its arguments, like [my-cli, "{prompt}"]`)
		}
	}
	for id, agent := range c.Agents.Entries {
		if _, err := c.FindProfile(agent.Profile); agent.Profile != "" && err != nil {
			c.source.fault(c.agentKey(id, "profile"), "%v. A profile of tools goes under tools", err)
		}
		if repo := agent.Team.Repo; repo != "" && !filepath.IsAbs(repo) {
			c.source.fault(c.agentKey(id, "team.repo"), "must be an absolute path")
		}
	}
}

// TeamsDir holds a folder for each team.
func (h Home) TeamsDir() string { return filepath.Join(h.Dir, "teams") }

// TemplatesDir holds the user's own team templates.
func (h Home) TemplatesDir() string { return filepath.Join(h.Dir, "templates") }
