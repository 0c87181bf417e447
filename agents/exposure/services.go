package exposure

import (
	"regexp"
	"strings"
	"sync"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// addressInText matches an address of any scheme, up to the next space. So whatever is joined to an address counts as part of it.
var addressInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:[a-z]+://|\bhttps?:[^\s/]|\bhttps?:/)\S*`) })

// QueryFlow is the flow of a call that gives texts to a service of the operator's choice, and only reads.
// Words stay with that service. But it may fetch an address among them, from a host that outside text chose.
func QueryFlow(tool config.ToolName, texts ...string) tools.Flow {
	flow := tools.Flow{Brings: tools.Service}
	for _, text := range texts {
		text = strings.TrimSpace(text)
		for _, found := range addressInText().FindAllString(text, -1) {
			if found != text {
				found = withoutPunctuation(found)
			}
			if _, ok := parse(found); ok {
				flow.Mentions = append(flow.Mentions, found)
			} else if !isLocalResource(found) {
				flow.Target = store.Target{Tool: tool} // the service may yet make an address of it
			}
		}
	}
	return flow
}

// withoutPunctuation takes the one mark off an address that may belong to its sentence. More could spell a secret.
func withoutPunctuation(address string) string {
	if strings.IndexByte(closers+`"`, address[len(address)-1]) >= 0 {
		return address[:len(address)-1]
	}
	return address
}

// isLocalResource reports a name such as file:///notes or memo://insights, whose first part is no host on the internet.
func isLocalResource(address string) bool {
	scheme, rest, _ := strings.Cut(strings.ToLower(address), ":")
	host, _, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
	return scheme != "http" && scheme != "https" && !strings.ContainsAny(host, ".:")
}
