package openclaw_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roost/bot/openclaw"
	"roost/config"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files maps names to contents. "-> TARGET" is a link.
type files map[string]string

func (f files) writeTo(t *testing.T, dir string) string {
	t.Helper()
	for name, content := range f {
		file := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, link := strings.CutPrefix(content, "-> "); link {
			check(t, os.Symlink(target, file))
		} else {
			check(t, os.WriteFile(file, []byte(content), 0o600))
		}
	}
	return dir
}

// newHome also keeps the tester's own OpenClaw, and their keys, out of the test.
func newHome(t *testing.T) config.Home {
	t.Setenv("HOME", t.TempDir())
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") || strings.HasSuffix(name, "_API_KEY") && name != "BRAVE_API_KEY" {
			t.Setenv(name, "")
		}
	}
	return config.HomeAt(filepath.Join(t.TempDir(), "home"))
}

// moved is a home after an import.
type moved struct {
	*testing.T
	*config.Config
	report openclaw.Report
}

func move(t *testing.T, from files) moved {
	t.Helper()
	return moveInto(t, newHome(t), from.writeTo(t, t.TempDir()))
}

func moveInto(t *testing.T, home config.Home, dir string) moved {
	t.Helper()
	plan, err := openclaw.Prepare(dir, home, config.Identity{})
	check(t, err)
	check(t, plan.Apply(t.Context()))
	c, err := config.Load(home)
	check(t, err)
	return moved{t, c, plan.Report}
}

func (m moved) left(setting, reason string) {
	m.Helper()
	if !slices.ContainsFunc(m.report.LeftBehind, func(o openclaw.Omission) bool {
		return strings.HasSuffix(o.Setting, setting) && strings.Contains(o.Reason, reason)
	}) {
		m.Errorf("%s is not listed with %q in %q", setting, reason, m.report.LeftBehind)
	}
}

// under lists the files in a folder of the home.
func (m moved) under(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(filepath.Join(m.Home.Dir, folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}

func (m moved) read(name string) string {
	text, _ := config.ReadText(filepath.Join(m.Home.Dir, name))
	return text
}

func same[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	same(t, []T{got}, want)
}
