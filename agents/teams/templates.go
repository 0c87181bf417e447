package teams

import (
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

//go:embed templates/*.yaml
var builtIn embed.FS

// Templates lists the names of the built-in templates and the user's own.
func Templates(home config.Home) []string {
	own, _ := fs.Glob(os.DirFS(home.TemplatesDir()), "*.yaml") // the patterns are valid
	shipped, _ := fs.Glob(builtIn, "templates/*.yaml")
	var names []string
	for _, file := range slices.Concat(own, shipped) {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".yaml"))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// LoadTemplate finds a template by an absolute path or by name. The user's own come first.
func LoadTemplate(c *config.Config, name string) (config.TeamTemplate, error) {
	file := name
	if !filepath.IsAbs(name) {
		if !slices.Contains(Templates(c.Home), name) {
			return config.TeamTemplate{}, refuse("there is no template %q; %s", name, config.Suggest(name, Templates(c.Home)))
		}
		file = filepath.Join(c.Home.TemplatesDir(), name+".yaml")
	}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) && file != name {
		text, err = builtIn.ReadFile("templates/" + name + ".yaml")
	}
	if err != nil {
		return config.TeamTemplate{}, err
	}
	return c.ParseTemplate(file, text)
}

// NameAfter makes a fresh name for a team from its template's, which may be that of any file.
func NameAfter(template string) store.TeamName {
	const longest = 40
	stem := strings.ToLower(strings.TrimSuffix(filepath.Base(template), filepath.Ext(template)))
	words := strings.FieldsFunc(stem, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := cmp.Or(strings.Join(words, "-"), "team")
	return store.TeamName(name[:min(len(name), longest)] + "-" + strings.ToLower(rand.Text()[:4]))
}

// Cast adds a template's terms and roles to a team that has its lead.
func Cast(team *store.Team, template config.TeamTemplate) {
	team.OneOff, team.Rules, team.Talk = true, template.Rules, template.Talk
	for _, name := range slices.Sorted(maps.Keys(template.Roles)) {
		role := template.Roles[name]
		m := store.Member{Name: store.MemberName(name), Agent: role.Agent, Role: role.Prompt, Model: role.Model, Profile: role.Profile}
		if role.PlanApproval {
			m.Gate = store.PlanRequired
		}
		team.Members = append(team.Members, m)
	}
}

// Stage puts a template's tasks on the board, and sets the team to work.
func (s *Tx) Stage(template config.TeamTemplate) error {
	ids := map[string]store.TaskID{}
	for _, planned := range template.Tasks {
		task := store.BoardTask{Subject: strings.ReplaceAll(planned.Subject, "{goal}", s.Goal), Owner: store.MemberName(planned.Owner), Priority: planned.Priority}
		for _, blocker := range planned.BlockedBy {
			task.BlockedBy = append(task.BlockedBy, ids[blocker])
		}
		added, err := s.AddTask(store.Operator, task)
		if ids[planned.ID] = added.ID; err != nil {
			return fmt.Errorf("the template's task %q: %w", excerpt.Headline(planned.Subject), err)
		}
	}
	return s.Launch(s.Goal)
}

// Launch hands a goal to the lead of a team that nobody is chatting with.
func (s *Tx) Launch(goal string) error {
	lead := s.Member(s.Lead)
	id, err := s.tx.NextSeq()
	item := store.Item{
		ID: id, Kind: store.Teamwork, Session: lead.Session, Agent: lead.Agent, At: s.now, From: s.Request.From, Origin: s.Request.Origin,
		Text: "The goal: " + goal + "\n\nThe members have begun on the tasks below. Add to them only if the goal needs it.\n",
	}
	board, unread := s.overview()
	item.Text += board
	lead.Awake, s.Request.Led, s.Request.Origin.Run = true, true, id
	return errors.Join(err, unread, s.tx.Enqueue(item))
}
