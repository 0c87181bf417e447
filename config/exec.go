package config

// Exec is "tools.exec".
type Exec struct{}

func (c *Config) settleExec() {}
