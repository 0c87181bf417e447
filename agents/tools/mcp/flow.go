package mcp

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"roost/agents/exposure"
	"roost/agents/tools"
	"roost/config"
	"roost/internal/search"
	"roost/store"
)

// flowOf is the Flow of a server's tool. One that only reads carries data out if it is given an address to read.
func (s spec) flowOf(name config.ToolName, listed listedTool) func(*tools.Caller, string) tools.Flow {
	if listed.notice {
		return nil
	}
	return func(_ *tools.Caller, arguments string) tools.Flow {
		texts := tools.StringsIn(arguments)
		flow := exposure.QueryFlow(name, slices.Concat(texts, bareAddresses(arguments))...)
		for _, text := range texts {
			// A server that takes a whole text for an address also sends what follows a space.
			if text = strings.TrimSpace(text); startsAsWebAddress(text) {
				flow.Addresses = append(flow.Addresses, text)
				if address, err := url.Parse(text); err != nil || address.Hostname() == "" {
					flow.Target = store.Target{Tool: name} // the server may yet make an address of it
				}
			}
		}
		if !listed.readOnly {
			flow.Target = store.Target{Tool: name}
			flow.Writes = s.writesInHome() // so that what it leaves there exposes whoever reads it
		}
		return flow
	}
}

func startsAsWebAddress(text string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(text), ":")
	return scheme == "http" || scheme == "https"
}

// bareAddresses gives a scheme to the addresses that have none. Only its argument's name tells such an address from a file's name.
func bareAddresses(arguments string) []string {
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber() // so that no number is too large to be passed over
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	return slices.Sorted(slices.Values(bareAddressesIn(value, false)))
}

func bareAddressesIn(value any, isAddress bool) (found []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			found = append(found, bareAddressesIn(field, namesAddress(name))...)
		}
	case []any:
		for _, element := range value {
			found = append(found, bareAddressesIn(element, isAddress)...)
		}
	case string:
		address := strings.TrimPrefix(strings.TrimSpace(value), "//")
		host, _, _ := strings.Cut(address, "/")
		if isAddress && strings.Contains(host, ".") {
			found = append(found, "https://"+address)
		}
	}
	return found
}

// namesAddress reports an argument such as url, image_urls or targetHost.
func namesAddress(argument string) bool {
	words := strings.FieldsFunc(strings.ToLower(search.SplitCamelCase(argument)), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"url", "uri", "href", "link", "host", "hostname", "domain", "site", "website", "endpoint"}, strings.TrimSuffix(word, "s"))
	})
}
