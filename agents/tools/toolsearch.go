package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

// ToolSearch is offered in place of remote tools that are too many or too large.
const ToolSearch config.ToolName = "tool_search"

const (
	maxToolMatches = 5
	maxFound       = 20
	maxQueryTerms  = 32
	shortestStem   = 3
	serverPrefix   = "mcp:"
)

// ServerGroup is the group of one MCP server's tools.
func ServerGroup(server config.MCPServerName) config.ToolPattern {
	return config.ToolPattern(serverPrefix + server)
}

func (t Tool) server() string {
	for _, group := range t.Groups {
		if server, ok := strings.CutPrefix(string(group), serverPrefix); ok {
			return server
		}
	}
	return ""
}

type toolSearchArgs struct {
	Query string `json:"query" jsonschema:"English keywords, or a tool's name"`
}

// toolSearch changes only what the model is shown, so guests have it too.
func (s Set) toolSearch() Tool {
	var servers []string
	last := ""
	for i := range s.remote {
		if server := s.remote[i].server(); server != last && Denial(s.caller, s.remote[i]) == "" {
			servers, last = append(servers, server), server
		}
	}
	description := "Find more tools, then call them by name. Search before you say that you cannot do something. " +
		"There are tools for: " + excerpt.Clip(strings.Join(servers, ", "), s.caller.PageSize/4)
	return Define(Tool{Name: ToolSearch, Description: description}, s.searchTools)
}

// found lists the tools that the session's searches brought in, or the latest that fit.
func (s Set) found() (tools []Tool) {
	room := s.caller.PageSize
	for _, name := range slices.Backward(s.caller.Session.Found) {
		if tool, exists := named(name, s.remote); exists && tool.size() <= room && Denial(s.caller, tool) == "" {
			tools, room = append(tools, tool), room-tool.size()
		}
	}
	// In a fixed order, finding a tool again does not spoil the provider's cache.
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools
}

func (s Set) searchTools(_ context.Context, c *Caller, args toolSearchArgs) (Result, error) {
	if strings.TrimSpace(args.Query) == "" {
		return Result{}, errors.New("the query is empty: say in a few words what the tool should do")
	}
	var (
		entries []string
		names   []config.ToolName
		room    = c.PageSize / 2 // the tools are also offered from now on
	)
	for _, tool := range rankTools(s.allowed(s.remote), args.Query) {
		if room -= tool.size(); len(names) == maxToolMatches || room < 0 && len(names) > 0 {
			break
		}
		names = append(names, tool.Name)
		entries = append(entries, fmt.Sprintf("%s: %s\nArguments: %s", tool.Name, tool.Description, tool.Schema()))
	}
	if len(names) == 0 {
		return Textf("No tool matches. Try other words."), nil
	}
	text := s.Page("Call these by name:\n\n" + strings.Join(entries, "\n\n"))
	slices.Reverse(names) // the best is the last to be dropped
	return Result{Commit: func(tx *store.Tx) (Result, error) {
		return Result{Text: text}, tx.EditSession(c.Item.Session, func(session *store.Session) {
			found := slices.DeleteFunc(session.Found, func(name config.ToolName) bool { return slices.Contains(names, name) })
			found = append(found, names...)
			session.Found = found[max(0, len(found)-maxFound):]
		})
	}}, nil
}

// rankTools lists the tools that match a query, best first. Rare words count for more, and
// so do those in a name, above all in a short one. Words match by their start.
func rankTools(tools []Tool, query string) []Tool {
	type candidate struct {
		*Tool
		title, text string
		score       float64
	}
	candidates := make([]candidate, len(tools))
	for i := range tools {
		c := candidate{Tool: &tools[i], title: spaced(string(tools[i].Name))}
		c.text = c.title + spaced(c.server()) + spaced(c.Description)
		if strings.EqualFold(string(c.Name), strings.TrimSpace(query)) {
			c.score = math.Inf(1)
		}
		candidates[i] = c
	}
	for _, term := range queryTerms(query) {
		var hits []*candidate
		for i := range candidates {
			if strings.Contains(candidates[i].text, term) {
				hits = append(hits, &candidates[i])
			}
		}
		rarity := math.Log1p(float64(len(tools)) / float64(len(hits)))
		if len(strings.TrimSpace(term)) < shortestStem {
			rarity /= 10 // "an" and "to" say little, however rare they are
		}
		for _, hit := range hits {
			if hit.score += rarity; strings.Contains(hit.title, term) {
				hit.score += rarity * (1 + 2/float64(strings.Count(hit.title, " ")))
			}
		}
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	ranked := make([]Tool, len(candidates))
	for i, c := range candidates {
		ranked[i] = *c.Tool
	}
	return ranked
}

// queryTerms gives what to look for in spaced text. "issues" finds "issue", and "a" only "a".
func queryTerms(query string) (terms []string) {
	for word := range strings.FieldsSeq(spaced(query)) {
		term := " " + word
		for _, ending := range []string{"ing", "ies", "es", "ed", "s", "e", "y"} {
			if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) >= shortestStem {
				term = " " + stem
				break
			}
		}
		if len(word) < shortestStem {
			term += " "
		}
		if len(terms) < maxQueryTerms && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

// spaced puts text in lower case with a space around each word. A word also starts
// at the hump of camelCase, and at every character of a script that has no spaces.
func spaced(text string) string {
	var out strings.Builder
	out.Grow(len(text) + 2)
	last := ' '
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			unspaced := max(r, last) > unicode.MaxLatin1 && (isUnspaced(r) || isUnspaced(last))
			if last == ' ' || unspaced || unicode.IsUpper(r) && unicode.IsLower(last) {
				out.WriteByte(' ')
			}
			out.WriteRune(unicode.ToLower(r))
			last = r
		} else {
			last = ' '
		}
	}
	return out.String() + " "
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
