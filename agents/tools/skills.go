package tools

import (
	"context"
	"fmt"
	"strings"

	"roost/agents/skills"
	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
	"roost/store"
)

// SkillSearch is offered in place of a list of skills that would crowd the prompt.
const SkillSearch config.ToolName = "skill_search"

const maxSkillMatches = 5

// presentSkills tells the model of the skills that can work for its caller, and of those that the request names.
func (s *Set) presentSkills(cache *skills.Cache) {
	c := s.caller
	if pick(readName, s.Offered) == nil || cache == nil || !c.MayRead(config.SkillFiles) {
		return
	}
	// A broken skill must not silence the agent; `roost check` reports it.
	all := cache.Of(c.Config.Home, c.Item.Agent).Skills
	if len(all) == 0 {
		return
	}
	host, request := newSkillHost(*s), requestWords(&c.Item)
	var (
		offered []skills.Skill
		invoked string
	)
	for _, skill := range all {
		lacks := skill.Requires.Unmet(host)
		if len(lacks) == 0 && !skill.OnRequest {
			offered = append(offered, skill)
		}
		switch {
		case !skill.NamedIn(request):
		case len(lacks) > 0:
			invoked += fmt.Sprintf("\n\nThe request names the skill %s. Say that it cannot be used here: %s.", skill.Name, skills.Reasons(lacks))
		default:
			invoked += fmt.Sprintf("\n\nThe request names the skill %s. Read %s now, and follow it.", skill.Name, skill.File)
		}
	}
	s.listSkills(offered)
	s.SkillsGuide += invoked
}

// requestWords are those that can invoke a skill: a person's own, or a job's prompt while no outside text has joined it.
func requestWords(item *store.Item) string {
	switch {
	case item.Kind.Traits().FromPerson && !item.Forwarded:
		return item.Text[len(item.Text)-item.WordBytes:]
	case item.Kind == store.Job && !item.Provenance.Exposed:
		return item.Text
	default:
		return ""
	}
}

// listSkills lists skills in the prompt if they fit in a page, and otherwise offers skill_search.
func (s *Set) listSkills(offered []skills.Skill) {
	if len(offered) == 0 {
		return
	}
	var list strings.Builder
	names := make([]string, len(offered))
	for i, skill := range offered {
		list.WriteString(skillLine(skill))
		names[i] = skill.Name
	}
	if list.Len() <= s.caller.PageSize {
		s.SkillsGuide = "Skills. When one fits the task, read its file first and follow it; its paths, and {baseDir}, mean that file's folder:" + list.String()
		return
	}
	s.Offered = append(s.Offered, new(skillSearch(offered)))
	s.SkillsGuide = fmt.Sprintf("You have %d skills. When one may fit the task, find it with %s, then read its file and follow it. They include: %s",
		len(offered), SkillSearch, excerpt.Clip(strings.Join(names, ", "), s.caller.PageSize/4))
}

func skillLine(skill skills.Skill) string {
	return fmt.Sprintf("\n- %s: %s (%s)", skill.Name, skill.Description, skill.File)
}

type skillSearchArgs struct {
	Query string `json:"query" jsonschema:"keywords, or a skill's name"`
}

func skillSearch(offered []skills.Skill) Tool {
	return Define(Tool{Name: SkillSearch, Description: "Find the skills for a task."}, func(_ context.Context, c *Caller, args skillSearchArgs) (Result, error) {
		if strings.TrimSpace(args.Query) == "" {
			return Result{}, invalid.Errorf("the query is empty: say in a few words what the task is")
		}
		matches := rank(offered, args.Query, func(skill skills.Skill) (string, string) { return skill.Name, skill.Description })
		if len(matches) == 0 {
			return Textf("No skill matches. Try other words, or do without."), nil
		}
		text := "Read the file of the one that fits:" + skillLine(matches[0])
		for _, skill := range matches[1:min(len(matches), maxSkillMatches)] {
			line := skillLine(skill)
			if len(text)+len(line) > c.PageSize {
				break
			}
			text += line
		}
		return Result{Text: text}, nil
	})
}
