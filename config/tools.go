package config

// ToolName is the name by which a model calls a tool.
type ToolName string
