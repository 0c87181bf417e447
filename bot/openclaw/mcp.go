package openclaw

import (
	"slices"
	"strconv"
	"strings"

	"roost/config"
)

type mcpEntry struct {
	Command string                      `yaml:"command,omitempty"`
	Args    []word                      `yaml:"args,omitempty"`
	Cwd     string                      `yaml:"cwd,omitempty"`
	Env     map[string]config.Reference `yaml:"env,omitempty"`
	URL     word                        `yaml:"url,omitempty"`
	Headers map[string]config.Reference `yaml:"headers,omitempty"`
}

// mcpServer is a server that OpenClaw offered to every agent whose policies let it through.
type mcpServer struct {
	id    string
	entry mcpEntry
	// prefix began its tools' names in OpenClaw.
	prefix string
	filter policy
}

func (c *converter) convertServers() {
	ids := map[string]bool{}
	for name, s := range c.root.get("mcp.servers").each() {
		transport := (layers{s}).get("transport", "type").text()
		switch {
		case s.get("enabled").isFalse():
			s.leaveBehind("it was switched off")
			continue
		case s.get("command").raw() == "" && s.get("url").raw() == "":
			s.leaveBehind("it has neither a command nor a url")
			continue
		case transport == "sse":
			s.leaveBehind("Roost speaks streamable HTTP, not SSE: add the server's other address under the agent's mcp.servers")
			continue
		case s.get("oauth.identity").text() == "per-requester":
			s.leaveBehind("each person had their own login to it, and in Roost an agent's users would share one")
			continue
		}
		server := mcpServer{id: freeID(ids, name, "server"), prefix: normalID(name) + "__"}
		if first := server.prefix[0]; first < 'a' || first > 'z' {
			server.prefix = "mcp-" + server.prefix
		}
		ids[server.id] = true
		server.entry = c.serverEntry(server.id, s)
		for patterns, key := range map[*[]string]string{&server.filter.allow: "include", &server.filter.deny: "exclude"} {
			for _, pattern := range s.get("toolFilter").field(key).texts() {
				*patterns = append(*patterns, server.prefix+strings.ToLower(pattern))
			}
		}
		s.get("auth").leaveBehind("sign in again with roost mcp login")
		c.servers = append(c.servers, server)
	}
}

func (c *converter) serverEntry(id string, s *setting) (entry mcpEntry) {
	entry.Command = s.get("command").text()
	if entry.Command == "" {
		return mcpEntry{URL: c.wordIn(s.get("url"), "", "mcp", id, "url"), Headers: c.keepAll(s.get("headers"), "mcp", id)}
	}
	before := ""
	for i, arg := range s.get("args").list() {
		entry.Args = append(entry.Args, c.wordIn(arg, before, "mcp", id, "arg", strconv.Itoa(i+1)))
		before = arg.raw()
	}
	if cwd := (layers{s}).get("cwd", "workingDirectory"); cwd != nil {
		entry.Cwd = c.locate(cwd.text())
	}
	entry.Env = c.keepAll(s.get("env"), "mcp", id)
	return entry
}

// allowed lists patterns for those of the server's tools that every policy lets through.
// Their names are not known, so each pattern is itself tried as a name.
func (s mcpServer) allowed(all policies) (patterns []string) {
	all = all.and(s.filter)
	if all.permit(s.prefix + "*") {
		return []string{s.id + "__*"}
	}
	for _, p := range all {
		for _, pattern := range p.allow {
			if tool, own := strings.CutPrefix(pattern, s.prefix); own && all.permit(pattern) && !slices.Contains(patterns, s.id+"__"+tool) {
				patterns = append(patterns, s.id+"__"+tool)
			}
		}
	}
	return patterns
}

// denied lists the patterns that may take away some of those.
func (s mcpServer) denied(all policies) (patterns []string) {
	for _, p := range all.and(s.filter) {
		for _, pattern := range p.deny {
			if tool, own := strings.CutPrefix(pattern, s.prefix); own {
				patterns = append(patterns, s.id+"__"+tool)
			} else if start, rest, wild := strings.Cut(pattern, "*"); wild && strings.HasPrefix(s.prefix, start) {
				patterns = append(patterns, s.id+"*"+rest)
			}
		}
	}
	return patterns
}
