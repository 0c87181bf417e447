package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"roost/config"
	"roost/internal/invalid"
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
	return new(SkillCache).Skills(home, agent)
}

// SkillCache reads a skill again only when its file has changed. The zero value is ready, and safe for concurrent use.
type SkillCache struct{ files sync.Map }

type cachedSkill struct {
	Skill
	file fs.FileInfo
}

// Skills is like the function Skills, but uses the cache.
func (c *SkillCache) Skills(home config.Home, agent config.AgentID) ([]Skill, error) {
	var problems []error
	skills := map[string]Skill{}
	for _, dir := range []string{home.SkillsDir(), filepath.Join(home.AgentDir(agent), "skills")} {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") || entry.Type().IsRegular() {
				continue
			}
			file := filepath.Join(dir, entry.Name(), "SKILL.md")
			if !entry.IsDir() {
				problems = append(problems, invalid.Errorf("%s: tools do not follow links, so copy the skill here", filepath.Dir(file)))
			} else if skill, err := c.read(file); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", file, err))
			} else {
				skills[skill.Name] = skill
			}
		}
	}
	sorted := slices.SortedFunc(maps.Values(skills), func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return sorted, errors.Join(problems...)
}

func (c *SkillCache) read(file string) (Skill, error) {
	now, err := os.Stat(file)
	if err != nil {
		return Skill{}, err
	}
	entry, _ := c.files.Load(file)
	if last, known := entry.(cachedSkill); known && os.SameFile(last.file, now) && last.file.Size() == now.Size() && last.file.ModTime().Equal(now.ModTime()) {
		return last.Skill, nil
	}
	skill, err := readSkill(file)
	// A file that is this new might change again within one tick of its clock.
	if err == nil && time.Since(now.ModTime()) > 2*time.Second {
		c.files.Store(file, cachedSkill{skill, now})
	}
	return skill, err
}

var plainDescription = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^description:[ \t]+([^\s"'>|#])`) })

func readSkill(file string) (Skill, error) {
	text, err := config.ReadText(file)
	if err != nil {
		return Skill{}, err
	}
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), "---")
	header, _, closed := strings.Cut(rest, "\n---")
	if !opened || !closed {
		return Skill{}, invalid.Errorf(`it must start with a name and a description between two "---" lines`)
	}
	skill := Skill{Name: filepath.Base(filepath.Dir(file)), File: file}
	// As a block, the text may hold ": " and " #", as many published skills' do.
	header = plainDescription().ReplaceAllString(header, "description: >-\n $1")
	if err := yaml.Unmarshal([]byte(header), &skill); err != nil {
		return Skill{}, err
	}
	skill.Description = strings.Join(strings.Fields(skill.Description), " ")
	if skill.Description == "" {
		return Skill{}, invalid.Errorf("it has no description, so no model would know when to use it")
	}
	return skill, nil
}
