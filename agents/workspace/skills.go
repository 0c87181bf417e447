package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"roost/config"
)

// Skill is a folder in the Agent Skills format. A model reads its File when it needs it.
type Skill struct {
	Name        string `yaml:"name" json:"name"`
	Description string `yaml:"description" json:"description"`
	File        string `yaml:"-" json:"file"`
}

// Skills lists the shared skills and an agent's own, which win a shared name.
// The error names those that cannot be used; the others are returned beside it.
func Skills(home config.Home, agent config.AgentID) ([]Skill, error) {
	var problems error
	skills := map[string]Skill{}
	for _, dir := range []string{home.SkillsDir(), filepath.Join(home.AgentDir(agent), "skills")} {
		entries, err := os.ReadDir(dir)
		if !errors.Is(err, fs.ErrNotExist) {
			problems = errors.Join(problems, err)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") || entry.Type().IsRegular() {
				continue
			}
			file := filepath.Join(dir, entry.Name(), "SKILL.md")
			if !entry.IsDir() {
				problems = errors.Join(problems, fmt.Errorf("%s: tools do not follow links, so copy the skill here", filepath.Dir(file)))
			} else if skill, err := readSkill(file); err != nil {
				problems = errors.Join(problems, fmt.Errorf("%s: %w", file, err))
			} else {
				skills[skill.Name] = skill
			}
		}
	}
	return slices.SortedFunc(maps.Values(skills), func(a, b Skill) int { return strings.Compare(a.Name, b.Name) }), problems
}

func readSkill(file string) (Skill, error) {
	text, err := config.ReadText(file)
	if err != nil {
		return Skill{}, err
	}
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), "---")
	header, _, closed := strings.Cut(rest, "\n---")
	if !opened || !closed {
		return Skill{}, errors.New(`it must start with a name and a description between two "---" lines`)
	}
	skill := Skill{Name: filepath.Base(filepath.Dir(file)), File: file}
	if err := yaml.Unmarshal([]byte(header), &skill); err != nil {
		return Skill{}, fmt.Errorf(`%w; put quotes around a description that holds ": "`, err)
	}
	if skill.Description = strings.Join(strings.Fields(skill.Description), " "); skill.Description == "" {
		return Skill{}, errors.New("it has no description, so no model would know when to use it")
	}
	return skill, nil
}
