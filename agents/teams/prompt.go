package teams

import (
	"fmt"
	"slices"
	"strings"

	"roost/agents/tools"
	"roost/agents/workspace"
)

const (
	promptForLead   = "You are its lead. Put tasks on the board, end your turn to wait, and give the final answer once nobody is working."
	promptForMember = "You are the member %s, and %s leads. Your answer at the end of a turn is the result of the task that " +
		"you hold, and your reply to a question. If you need a reply yourself, ask with wait and end your turn."
)

// Prompt implements agents.Coordinator. It leaves out what changes, such as the roster, so that providers' caches hit.
func (s *Service) Prompt(c *tools.Caller) string {
	team := c.Team
	part := promptForLead
	if !c.Leads() {
		part = fmt.Sprintf(promptForMember, c.Member.Name, team.Lead)
	}
	sections := []string{fmt.Sprintf("You work in the team %s. %s", team.Name, part), c.Member.Role}
	if team.Goal != "" {
		sections = append(sections, "The team's goal: "+team.Goal)
	}
	if team.Rules != "" {
		sections = append(sections, "The team's rules: "+team.Rules)
	}
	if team.Repo != nil && !c.Leads() {
		sections = append(sections, "Your workspace is your own git worktree. Your work is committed for you.")
	}
	folder := workspace.TeamFolder(c.Config.Home, team.Name)
	sections = append(sections, "The team's folder, for deliverables, is "+folder.Path+".")

	for i, section := range sections {
		sections[i] = strings.TrimSpace(section)
	}
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	return strings.Join(sections, "\n\n")
}
