package exposure

import (
	"net/netip"
	"net/url"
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
			switch _, onTheWeb := parse(found); {
			case isLocal(found):
			case onTheWeb:
				flow.Mentions = append(flow.Mentions, found)
			default:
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

// isLocal reports an address that no stranger can answer for, such as file:///notes, memo://insights or the
// http://localhost:3000 of an error message.
func isLocal(text string) bool {
	address, err := url.Parse(text)
	if err != nil || strings.Count(text, "://") != 1 {
		return false
	}
	host := address.Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	if host == "" {
		return address.Scheme == "file" || address.Scheme == "unix" || address.Scheme == "sqlite"
	}
	// Other characters can stand for a dot, and a number is an IP address.
	return host[0] > '9' && strings.Trim(strings.ToLower(host), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
