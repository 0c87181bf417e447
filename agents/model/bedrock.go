package model

import (
	"strings"

	"roost/config"
)

// bedrockRoute finds the protocol and the address of a model that Bedrock serves under its maker's path,
// and not at the endpoint's common /v1. Both are empty for any other model or server.
func (c *call) bedrockRoute() (api config.API, baseURL string) {
	origin, isCommonPath := strings.CutSuffix(c.provider.BaseURL, ".api.aws/v1")
	if !isCommonPath || !strings.HasPrefix(origin, "https://bedrock-mantle.") {
		return "", ""
	}
	switch {
	case isClaude(c.model.ID):
		return config.Messages, origin + ".api.aws/anthropic/v1"
	case gptVersion(c.model.ID) > 0:
		return config.Responses, origin + ".api.aws/openai/v1"
	default:
		return "", ""
	}
}
