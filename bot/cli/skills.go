package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"roost/agents/skills"
	"roost/agents/skills/install"
	"roost/bot/admin"
	"roost/bot/editing"
	"roost/config"
)

// skillsFlags are shared by the subcommands of `roost skills`.
type skillsFlags struct {
	agent       config.AgentID
	yes, dryRun bool
}

func (a *app) skillsCommand() *cobra.Command {
	var f skillsFlags
	list := command("list", "List each agent's skills, where they came from, and whether they can work", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.Tools.Skills, admin.SkillQuery{Agent: f.agent}, renderSkills)
	})
	add, update, remove := a.addSkillsCommand(&f), a.updateSkillsCommand(&f), a.removeSkillsCommand(&f)
	textFlag(add, &f.agent, "agent", "install for this agent only (default all agents)")
	textFlag(list, &f.agent, "agent", "only those that this agent has")
	for _, cmd := range []*cobra.Command{update, remove} {
		textFlag(cmd, &f.agent, "agent", "only among this agent's own")
	}
	for _, cmd := range []*cobra.Command{add, update, remove} {
		cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	}
	for _, cmd := range []*cobra.Command{add, update} {
		cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would be installed")
	}
	return group("skills", "Install and manage skills", add, list, update, remove)
}

func (a *app) addSkillsCommand(f *skillsFlags) *cobra.Command {
	var ref, within string
	cmd := command("add FOLDER|GIT-URL [NAME...]", "Install the skills of a folder or a repository, or only the named ones", cobra.MinimumNArgs(1), func(ctx context.Context, args []string) error {
		dirs, err := a.skillDirs(f.agent)
		if err != nil {
			return err
		}
		source, err := install.ParseSource(args[0], ref, within)
		if err != nil {
			return err
		}
		var plan install.Plan
		defer plan.Close()
		if err := plan.Add(ctx, source, args[1:], dirs[0]); err != nil {
			return err
		}
		return a.applySkillPlan(ctx, &plan, f)
	})
	cmd.Flags().StringVar(&ref, "ref", "", "a branch, a tag or a commit (default the default branch)")
	cmd.Flags().StringVar(&within, "path", "", "look only in this folder of the source")
	return cmd
}

func (a *app) updateSkillsCommand(f *skillsFlags) *cobra.Command {
	var options install.UpdateOptions
	cmd := command("update [NAME...]", "Fetch skills again, and show what has changed", cobra.ArbitraryArgs, func(ctx context.Context, names []string) error {
		if options.Ref != "" && len(names) == 0 {
			return errors.New("--ref needs the names of the skills to move")
		}
		chosen, err := a.installedSkills(f.agent, names)
		if err != nil {
			return err
		}
		var (
			plan     install.Plan
			failures []error
		)
		defer plan.Close()
		for _, installed := range chosen {
			if installed.Origin == nil && len(names) == 0 {
				continue
			}
			if err := plan.Update(ctx, installed, options); err != nil {
				failures = append(failures, fmt.Errorf("%s was not updated: %w", installed.Name, err))
			}
		}
		return errors.Join(a.applySkillPlan(ctx, &plan, f), errors.Join(failures...))
	})
	cmd.Flags().StringVar(&options.Ref, "ref", "", "follow this branch, tag or commit from now on")
	cmd.Flags().BoolVar(&options.Force, "force", false, "overwrite edits that were made here")
	return cmd
}

func (a *app) removeSkillsCommand(f *skillsFlags) *cobra.Command {
	return command("remove NAME...", "Delete skills", cobra.MinimumNArgs(1), func(ctx context.Context, names []string) error {
		var doomed []install.Installed
		for _, name := range names {
			named, err := a.installedSkills(f.agent, []string{name})
			if err != nil {
				return err
			}
			if len(named) > 1 {
				return fmt.Errorf("%s may be %s or %s: give the folder's path", name, named[0].Dir, named[1].Dir)
			}
			skill := named[0]
			if !f.yes && !skill.Replaceable() && (!a.interactive() || !a.agrees(ctx, skill.Dir+" was written or edited here. Delete it?")) {
				return fmt.Errorf("nothing was removed: %s was written or edited here, so it needs a yes, or --yes", skill.Dir)
			}
			doomed = append(doomed, skill)
		}
		home, err := a.home()
		if err != nil {
			return err
		}
		for _, skill := range doomed {
			if _, err := editing.DeleteSkill(home, skill); err != nil {
				return err
			}
		}
		return show(a, doomed, func(p *page, removed []install.Installed) {
			for _, skill := range removed {
				p.line("Removed %s from %s.", skill.Name, skill.Dir)
			}
			p.line("%s", undoHint(len(removed)))
		})
	})
}

// skillDirs is an agent's own folder of skills, or with no agent, the shared folder and then those of all agents.
func (a *app) skillDirs(agent config.AgentID) ([]string, error) {
	c, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	if agent != "" {
		_, err := c.Agents.Find(agent)
		return []string{skills.Dir(c.Home, agent)}, err
	}
	dirs := []string{c.Home.SkillsDir()}
	for _, id := range c.Agents.IDs() {
		dirs = append(dirs, skills.Dir(c.Home, id))
	}
	return dirs, nil
}

// installedSkills finds the named skills, or with no names, all.
func (a *app) installedSkills(agent config.AgentID, names []string) ([]install.Installed, error) {
	dirs, err := a.skillDirs(agent)
	if err != nil {
		return nil, err
	}
	all, err := install.List(dirs...)
	if err != nil || len(names) == 0 {
		return all, err
	}
	var chosen []install.Installed
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		named, err := install.Named(all, name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, named...)
	}
	return chosen, nil
}

func (a *app) agrees(ctx context.Context, question string) bool {
	answer := strings.ToLower(newInterview(a).ask(ctx, printable(question)+" (yes/no)", ""))
	return answer == "yes" || answer == "y"
}

// applySkillPlan shows a plan, and carries it out unless a person at a terminal declines.
func (a *app) applySkillPlan(ctx context.Context, plan *install.Plan, f *skillsFlags) error {
	if err := show(a, plan, renderSkillPlan); err != nil || f.dryRun || len(plan.Steps) == 0 {
		return err
	}
	if !f.yes && a.interactive() && !a.agrees(ctx, "Agents will follow what these skills say, and may run their scripts. Install?") {
		return errors.New("nothing was installed")
	}
	home, err := a.home()
	if err != nil {
		return err
	}
	if _, err := editing.InstallSkills(home, plan); err != nil || a.json {
		return err
	}
	fmt.Fprintf(a.out, "Installed: %d. %s\n", len(plan.Steps), undoHint(len(plan.Steps)))
	// The skills are installed even if the config is not yet good enough to say how they fare.
	if report, err := ask(ctx, a, admin.Tools.Skills, admin.SkillQuery{Agent: f.agent}); err == nil {
		return show(a, report, func(p *page, report admin.SkillReport) { renderSkillTroubles(p, plan, report) })
	}
	return nil
}

func renderSkillPlan(p *page, plan *install.Plan) {
	for _, step := range plan.Steps {
		var scripts []string
		for _, file := range step.Files {
			if file.Executable {
				scripts = append(scripts, file.Path)
			}
		}
		replaces := ""
		if step.Replaces != nil {
			replaces = step.Replaces.Pin()
		}
		p.line("%s: %s", step.Name, step.Description)
		for _, row := range [][2]string{
			{"From", step.Origin.Pin() + ", " + step.File}, {"Was", replaces}, {"To", step.To},
			{"Files", fmt.Sprintf("%d, %d KiB", len(step.Files), (step.Bytes+1023)>>10)},
			{"Scripts", strings.Join(scripts, ", ")}, {"Needs", step.Requires.String()},
			{"Changes", strings.Join(step.Changes, ", ")}, {"Left out", strings.Join(step.LeftOut, ", ")},
		} {
			if row[1] != "" {
				p.row("", row[0]+":", row[1])
			}
		}
		p.line("")
	}
	for _, reason := range plan.Skipped {
		p.line("skipped: %s", reason)
	}
	if len(plan.Current) > 0 {
		p.line("Up to date: %s.", strings.Join(plan.Current, ", "))
	} else if len(plan.Steps) == 0 {
		p.line("No skill was updated.")
	}
}

// renderSkillTroubles warns of what concerns the skills that were just installed.
func renderSkillTroubles(p *page, plan *install.Plan, report admin.SkillReport) {
	for _, step := range plan.Steps {
		for _, info := range report.Skills {
			if info.Dir() == step.To && len(info.Lacks) > 0 {
				p.line("warning: %s is not offered to %s: %s", info.Name, info.Agent, skills.Reasons(info.Lacks))
			}
		}
		for _, problem := range report.Problems {
			if strings.Contains(problem+" ", step.To+" ") {
				p.line("warning: %s", problem)
			}
		}
	}
}

func renderSkills(p *page, report admin.SkillReport) {
	table("There are no skills. `roost skills add` installs some.", "AGENT NAME FROM STATE", func(info admin.SkillInfo) []any {
		from, state := info.Dir(), "offered"
		if info.Origin != nil {
			from = info.Origin.Pin()
		}
		if len(info.Lacks) > 0 {
			state = "not offered: " + skills.Reasons(info.Lacks)
		} else if info.OnRequest {
			state = "only when a person writes /" + info.Name
		}
		return []any{info.Agent, info.Name, from, state}
	})(p, report.Skills)
	for _, problem := range report.Problems {
		p.line("warning: %s", problem)
	}
}
