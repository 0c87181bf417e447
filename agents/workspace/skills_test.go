package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"roost/agents/workspace"
	"roost/config"
)

func TestAnEditedSkillIsReadAgain(t *testing.T) {
	var cache workspace.SkillCache
	home, now := config.Home{Dir: t.TempDir()}, time.Now()
	file := filepath.Join(home.SkillsDir(), "soup", "SKILL.md")
	for _, edit := range []struct {
		description string
		at          time.Time
	}{{"one", now.Add(-2 * time.Hour)}, {"two", now.Add(-time.Hour)}, {"three", now.Add(-time.Hour)}, {"six", now.Add(time.Hour)}, {"ten", now.Add(time.Hour)}} {
		text := []byte("---\ndescription: " + edit.description + "\n---\n")
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600), os.Chtimes(file, edit.at, edit.at)); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if skills, err := cache.Skills(home, "main"); err != nil || len(skills) != 1 || skills[0].Description != edit.description {
				t.Fatalf("after the edit to %q: %v, %v", edit.description, skills, err)
			}
		}
	}
}
