package editing

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"roost/channels"
	"roost/config"
	"roost/config/settings"
	"roost/internal/invalid"
	"roost/scheduler"
	"roost/store"
)

// Verdict is what is wrong with a config.
type Verdict struct {
	// Problems keep it from being used.
	Problems config.Problems `json:"problems,omitempty"`
	// Warnings are about what is allowed but probably not meant, or still missing while no gateway runs.
	Warnings config.Problems `json:"warnings,omitempty"`
}

// Settings is the config file, without its secrets. In its trees, every single value is a string.
type Settings struct {
	Version settings.Version `json:"version"`
	// Stated is what the file says, and Effective what that comes to with the defaults. A file that does not load has neither.
	Stated    json.RawMessage `json:"stated,omitempty"`
	Effective json.RawMessage `json:"effective,omitempty"`
	Bots      []Bot           `json:"bots,omitempty"`
	// Problems keep the file from being used. The warnings, which take a look at every agent's folder, come only with the text.
	Problems config.Problems `json:"problems,omitempty"`
}

// Bot says where a bot's settings go, since a platform's only bot needs no entry of its own.
type Bot struct {
	Platform channels.Platform  `json:"channel"`
	ID       channels.AccountID `json:"accountId"`
	Path     settings.Path      `json:"path"`
}

// Query asks for the config.
type Query struct {
	// Brief leaves out of each effective agent the keys that are as in agents.defaults, and has null for those that it lacks.
	Brief bool `json:"brief,omitempty"`
}

// Read returns the config file by its keys.
func (s *Service) Read(_ context.Context, q Query) (Settings, error) {
	r, err := s.read()
	if err != nil {
		return Settings{}, err
	}
	read := Settings{Version: r.file.Version()}
	c, err := s.load(r)
	if err != nil {
		verdict, err := refusal(err)
		read.Problems = verdict.Problems
		return read, err
	}
	if !s.takesIncomplete() {
		read.Problems = r.file.ConcealProblems(missing(c))
	}
	for _, account := range c.Accounts() {
		path := settings.Path{"channels", string(account.Platform)}
		if entry := slices.Concat(path, settings.Path{"accounts", string(account.ID)}); r.file.States(entry) {
			path = entry
		}
		read.Bots = append(read.Bots, Bot{account.Platform, account.ID, path})
	}
	read.Stated, err = r.stated()
	if err != nil {
		return Settings{}, err
	}
	effective := r.effective
	if q.Brief {
		effective = r.brief
	}
	read.Effective, err = effective()
	return read, err
}

// Shape describes every key that the config file can have.
func (*Service) Shape(context.Context, None) (*config.Shape, error) { return config.FileShape(), nil }

// Text is the config file's text, with a placeholder such as <secret-1> for each secret.
type Text struct {
	Version settings.Version `json:"version"`
	File    string           `json:"file"`
	Text    string           `json:"text"`
	Verdict
}

// ReadText returns the config file as text, even if it is not valid.
func (s *Service) ReadText(context.Context, None) (Text, error) {
	r, err := s.read()
	if err != nil {
		return Text{}, err
	}
	c, err := s.load(r)
	verdict, err := s.verdictOn(r.file, c, err)
	return Text{Version: r.file.Version(), File: s.home().ConfigFile, Text: r.file.Text(), Verdict: verdict}, err
}

// verdictOn turns the result of loading a file into a verdict. It fails only if loading failed for another cause than the file.
func (s *Service) verdictOn(file *settings.File, c *config.Config, loading error) (Verdict, error) {
	if loading != nil {
		return refusal(loading)
	}
	verdict := Verdict{Warnings: file.ConcealProblems(s.Warnings(c))}
	if s.takesIncomplete() {
		verdict.Warnings = append(file.ConcealProblems(missing(c)), verdict.Warnings...)
	} else {
		verdict.Problems = file.ConcealProblems(missing(c))
	}
	return verdict, nil
}

// takesIncomplete reports a gateway that is not at work yet. It takes a config that still lacks a key or a model, so that edits can complete it.
func (s *Service) takesIncomplete() bool { return s.Idle() || s.Current.Config().Ready() != nil }

func refusal(err error) (Verdict, error) {
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return Verdict{Problems: problems}, nil
	}
	if invalid.Is(err) {
		return Verdict{Problems: config.Problems{{Message: err.Error()}}}, nil
	}
	return Verdict{}, err
}

func missing(c *config.Config) config.Problems {
	problems, _ := errors.AsType[config.Problems](c.Ready())
	return problems
}

// Edit is a change to the config file: by paths, or as a whole new text.
type Edit struct {
	// Version, if given, has the edit refused if the file is no longer that one. A text needs it.
	Version settings.Version  `json:"version,omitempty"`
	Changes []settings.Change `json:"changes,omitempty"`
	Text    *string           `json:"text,omitempty"`
}

// draft works out the file that an edit would leave, and the warnings that would be new.
func (s *Service) draft(text string, edit Edit) (config.Draft, config.Problems, error) {
	file, err := settings.Open(s.home(), text)
	if err != nil {
		return config.Draft{}, nil, err
	}
	if err := file.Expect(edit.Version); err != nil {
		return config.Draft{}, nil, err
	}
	var draft config.Draft
	switch {
	case edit.Text == nil:
		draft, err = file.Apply(edit.Changes)
	case edit.Version == "" || len(edit.Changes) > 0:
		err = invalid.Errorf("a text goes with the version that it was edited from, and without changes")
	default:
		draft, err = file.Rewrite(*edit.Text)
	}
	if err != nil {
		return config.Draft{}, nil, err
	}
	warnings, err := s.judge(file, draft)
	return draft, warnings, err
}

// judge refuses a draft that the running gateway could not put in force, and returns the warnings that the file does not have yet.
func (s *Service) judge(file *settings.File, draft config.Draft) (config.Problems, error) {
	next, err := draft.Load(s.home())
	verdict, err := s.verdictOn(file, next, file.Conceal(err))
	if err != nil {
		return nil, err
	}
	if len(verdict.Problems) > 0 {
		return nil, verdict.Problems
	}
	last, err := file.Load()
	known, err := s.verdictOn(file, last, err)
	return slices.DeleteFunc(verdict.Warnings, func(warning config.Problem) bool {
		return slices.ContainsFunc(known.Warnings, func(old config.Problem) bool { return old.Message == warning.Message })
	}), err
}

// Check says what is wrong with an edit, and which warnings it would bring. It saves nothing.
func (s *Service) Check(_ context.Context, edit Edit) (Verdict, error) {
	text, err := settings.ReadText(s.home())
	if err != nil {
		return Verdict{}, err
	}
	_, warnings, err := s.draft(text, edit)
	if err != nil {
		return refusal(err)
	}
	return Verdict{Warnings: warnings}, nil
}

// Saved is the result of an edit.
type Saved struct {
	// Version is the file's new one.
	Version settings.Version `json:"version"`
	// Edit is missing if the file already said as much.
	Edit *Record `json:"edit,omitempty"`
	// Warnings are those that the edit brought.
	Warnings config.Problems `json:"warnings,omitempty"`
}

// Save makes an edit and puts it in force, wholly or not at all. The secrets in it go to .env.
func (s *Service) Save(_ context.Context, edit Edit) (Saved, error) {
	var saved Saved
	record, err := s.editConfig(func(text string) (config.Draft, error) {
		draft, warnings, err := s.draft(text, edit)
		saved = Saved{Version: settings.VersionOf(draft.Text), Warnings: warnings}
		return draft, err
	})
	saved.Edit = record
	return saved, err
}

// NextRuns lists when a job with a schedule would run next, so that it can be seen before it is saved.
func (s *Service) NextRuns(_ context.Context, schedule config.Schedule) ([]time.Time, error) {
	if schedule.Zone == "" {
		schedule.Zone = s.Current.Config().Gateway.Timezone.Name()
	}
	if err := schedule.Check(); err != nil {
		return nil, invalid.Wrap(err)
	}
	now := time.Now()
	job, err := scheduler.Preview(store.ScheduledJob{}, store.JobTerms{JobSpec: config.JobSpec{Schedule: schedule}}, now)
	if err != nil {
		return nil, err
	}
	if job.Once() && !job.Next.After(now) {
		return nil, invalid.InField("at", invalid.Errorf("%s has passed", schedule.At))
	}
	const shown = 3
	const lastYear = 9999 // that JSON can write
	return slices.DeleteFunc(scheduler.Upcoming(&job, shown), func(due time.Time) bool { return due.Year() > lastYear }), nil
}
