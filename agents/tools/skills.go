package tools

import (
	"context"
	"fmt"
	"strings"

	"roost/agents/workspace"
	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
)

// SkillSearch is offered in place of a list of skills that would crowd the prompt.
const SkillSearch config.ToolName = "skill_search"

const maxSkillMatches = 5

// skillsFor lists the skills that a caller could read with these tools.
func (b Box) skillsFor(c *Caller, offered []Tool) []workspace.Skill {
	if _, reads := named(readName, offered); !reads || b.Skills == nil || !c.MayRead(config.SkillFiles) {
		return nil
	}
	// A broken skill must not silence the agent; `roost check` reports it.
	skills, _ := b.Skills.Skills(c.Config.Home, c.Item.Agent)
	return skills
}

// presentSkills lists the skills in the prompt if they fit in a page, and otherwise offers skill_search.
func (s *Set) presentSkills(skills []workspace.Skill) {
	if len(skills) == 0 {
		return
	}
	var list strings.Builder
	names := make([]string, len(skills))
	for i, skill := range skills {
		list.WriteString(skillLine(skill))
		names[i] = skill.Name
	}
	if list.Len() <= s.caller.PageSize {
		s.SkillsGuide = "Skills. When one fits the task, read its file first and follow it:" + list.String()
		return
	}
	s.Offered = append(s.Offered, skillSearch(skills))
	s.SkillsGuide = fmt.Sprintf("You have %d skills. When one may fit the task, find it with %s, then read its file and follow it. They include: %s",
		len(skills), SkillSearch, excerpt.Clip(strings.Join(names, ", "), s.caller.PageSize/4))
}

func skillLine(skill workspace.Skill) string {
	return fmt.Sprintf("\n- %s: %s (%s)", skill.Name, skill.Description, skill.File)
}

type skillSearchArgs struct {
	Query string `json:"query" jsonschema:"keywords, or a skill's name"`
}

func skillSearch(skills []workspace.Skill) Tool {
	return Define(Tool{Name: SkillSearch, Description: "Find the skills for a task."}, func(_ context.Context, c *Caller, args skillSearchArgs) (Result, error) {
		if strings.TrimSpace(args.Query) == "" {
			return Result{}, invalid.Errorf("the query is empty: say in a few words what the task is")
		}
		matches := rank(skills, args.Query, func(skill workspace.Skill) (string, string) { return skill.Name, skill.Description })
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
