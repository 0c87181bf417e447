package editing

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"roost/agents/skills"
	"roost/agents/skills/install"
	"roost/config"
	"roost/internal/invalid"
)

// SkillSource asks for the skills of a folder or a git repository.
type SkillSource struct {
	// Agent may be left out, to install for all agents.
	Agent  config.AgentID `json:"agent,omitempty"`
	Source string         `json:"source"`
	// Names picks some of the source's skills.
	Names []string `json:"names,omitempty"`
	// Digest is that of the plan which was agreed to. Without it, nothing is installed.
	Digest string `json:"digest,omitempty"`
}

// SkillPlan is what installing would do, or did.
type SkillPlan struct {
	Plan   *install.Plan `json:"plan"`
	Digest string        `json:"digest"`
	// Edits has a record for each skill that was installed.
	Edits []Record `json:"edits,omitempty"`
}

func (s *Service) skillsDir(agent config.AgentID) (string, error) {
	c := s.Current.Config()
	if agent == "" {
		return c.Home.SkillsDir(), nil
	}
	_, err := c.Agents.Find(agent)
	return skills.Dir(c.Home, agent), err
}

// AddSkills plans to install skills. Given the plan's digest it installs them, unless the source has changed since.
func (s *Service) AddSkills(ctx context.Context, request SkillSource) (SkillPlan, error) {
	dir, err := s.skillsDir(request.Agent)
	if err != nil {
		return SkillPlan{}, err
	}
	if request.Source == "" {
		return SkillPlan{}, invalid.Errorf("give the address of a git repository, or a folder")
	}
	source, err := install.ParseSource(request.Source, "", "")
	if err != nil {
		return SkillPlan{}, invalid.Wrap(err)
	}
	plan := &install.Plan{}
	defer plan.Close()
	if err := plan.Add(ctx, source, request.Names, dir); err != nil {
		return SkillPlan{}, invalid.Wrap(err)
	}
	described, err := json.Marshal(plan.Steps)
	if err != nil {
		return SkillPlan{}, err
	}
	sum := sha256.Sum256(described)
	result := SkillPlan{Plan: plan, Digest: hex.EncodeToString(sum[:])}
	if request.Digest == "" {
		return result, nil
	}
	if request.Digest != result.Digest {
		return SkillPlan{}, invalid.Errorf("the skills have changed since you looked at them, so nothing was installed")
	}
	defer s.OnChange()
	result.Edits, err = InstallSkills(s.home(), plan)
	return result, err
}

// InstallSkills carries out a plan, and records an edit for each skill. Like DeleteSkill, it needs no gateway.
func InstallSkills(home config.Home, plan *install.Plan) ([]Record, error) {
	var records []Record
	for _, step := range plan.Steps {
		record, err := editFile(history{home}, step.To, (&install.Plan{Steps: []install.Step{step}}).Apply)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// DeleteSkill removes a skill's folder, and records the edit.
func DeleteSkill(home config.Home, skill install.Installed) (Record, error) {
	return editFile(history{home}, skill.Dir, skill.Remove)
}

// SkillRef names one of an agent's own skills or, with no agent, a shared one.
type SkillRef struct {
	Agent config.AgentID `json:"agent,omitempty"`
	// Name may also be the path of the skill's folder.
	Name string `json:"name"`
}

// RemoveSkill deletes a skill's folder.
func (s *Service) RemoveSkill(_ context.Context, ref SkillRef) (Record, error) {
	dir, err := s.skillsDir(ref.Agent)
	if err != nil {
		return Record{}, err
	}
	all, err := install.List(dir)
	if err != nil {
		return Record{}, err
	}
	named, err := install.Named(all, ref.Name)
	if err != nil {
		return Record{}, invalid.Wrap(err)
	}
	if len(named) > 1 {
		return Record{}, invalid.Errorf("%s may be %s or %s: give the folder's path", ref.Name, named[0].Dir, named[1].Dir)
	}
	defer s.OnChange()
	return DeleteSkill(s.home(), named[0])
}
