package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// clientTool is a tool that a client offers to run. Where its name stands depends on the API and on its type.
type clientTool struct {
	Type     string `json:"type"`
	Name     string `json:"name"`
	Function struct {
		Name string `json:"name"`
	} `json:"function"`
}

// checkToolChoice refuses a request that demands a call to one of the client's tools. An offer
// alone is accepted, since clients such as Open WebUI add their tools to every chat unasked.
func checkToolChoice(param string, choice json.RawMessage) *Error {
	switch string(choice) {
	case "", "null", `"auto"`, `"none"`:
		return nil
	default:
		return badParameter(param, `an agent calls its own tools and cannot call the client's: leave %s out, or make it "auto"`, param)
	}
}

// toolsNotice tells the agent of the client's tools, so that it can tell a person who asks for one.
func toolsNotice(offered []clientTool) string {
	if len(offered) == 0 {
		return ""
	}
	var names []string
	for _, tool := range offered {
		names = append(names, cmp.Or(tool.Function.Name, tool.Name, tool.Type))
	}
	return fmt.Sprintf("The program offers tools of its own (%s), which are not connected to you. "+
		"Use the tools that you have. If a request needs one of the program's, say that you cannot use it.", strings.Join(names, ", "))
}
