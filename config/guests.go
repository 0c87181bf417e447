package config

import "slices"

// Material is something of an agent's that members can read, and guests only if it is granted.
type Material string

// The values of alsoRead.
const (
	WorkspaceFiles Material = "workspace"
	SharedFolders  Material = "sharedFolders"
	SharedMemory   Material = "sharedMemory"
	SkillFiles     Material = "skills"
	AgentFolder    Material = "agentFolder"
)

// UnmarshalText refuses unknown values.
func (m *Material) UnmarshalText(text []byte) error {
	return oneOf(m, text, WorkspaceFiles, SharedFolders, SharedMemory, SkillFiles, AgentFolder)
}

// RolePolicy is an entry of tools.roles. The grants of the global entry and of an agent's own add up.
type RolePolicy struct {
	ToolFilter `yaml:",inline"`
	// AlsoAllow lists the MCP tools that guests get, if the tools are read-only.
	AlsoAllow []ToolPattern `yaml:"alsoAllow"`
	AlsoRead  []Material    `yaml:"alsoRead"`
}

// MayRead reports whether a role may read some of an agent's material.
func (c *Config) MayRead(agent AgentID, role Role, material Material) bool {
	return role >= Member ||
		slices.Contains(c.Tools.Roles[Guest].AlsoRead, material) ||
		slices.Contains(c.Agents.Entries[agent].Tools.Roles[Guest].AlsoRead, material)
}

func (c *Config) checkRoleGrants() {
	check := func(policy ToolPolicy, at func(key string) path) {
		for role, own := range policy.Roles {
			if role != Guest && len(own.AlsoAllow)+len(own.AlsoRead) > 0 {
				c.source.fault(at("tools.roles."+role.String()), "alsoAllow and alsoRead are for guests: other roles have all that they grant")
			}
		}
	}
	check(c.Tools.ToolPolicy, func(key string) path { return path(key) })
	for id, agent := range c.Agents.Entries {
		check(agent.Tools.ToolPolicy, func(key string) path { return c.agentKey(id, key) })
	}
}
