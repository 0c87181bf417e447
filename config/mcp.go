package config

// MCP is an agent's "mcp".
type MCP struct{}

func (c *Config) settleMCP() {}
