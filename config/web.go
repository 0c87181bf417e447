package config

// Web is "tools.web".
type Web struct{}

func (c *Config) settleWeb(environment) {}
