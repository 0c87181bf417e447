package config

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"time"

	"roost/internal/invalid"
)

// Cron is the "cron" section.
type Cron struct {
	Jobs map[JobID]Job `yaml:"jobs" inherit:"Blank"`
	// Blank is what every job starts as.
	Blank Job `yaml:"-"`
	// MinInterval and MaxPerPerson bound the jobs that are made from chat.
	MinInterval  Duration `yaml:"minInterval" positive:""`
	MaxPerPerson int      `yaml:"maxPerPerson" positive:""`
	// A failed run is tried again Retries times: after RetryAfter, and then four times later each time.
	Retries    int      `yaml:"retries"`
	RetryAfter Duration `yaml:"retryAfter" positive:""`
}

func defaultCron() Cron {
	return Cron{
		Blank:       Job{JobSpec: JobSpec{CatchUp: Duration(time.Hour)}, Enabled: true},
		MinInterval: Duration(5 * time.Minute), MaxPerPerson: 25,
		Retries: 3, RetryAfter: Duration(30 * time.Second),
	}
}

// JobID is a job's name, or its number if it was given none.
type JobID string

// CheckName refuses what will not do as a name. Numbers are kept for jobs that have none.
func (id JobID) CheckName() error {
	if id != "" && strings.Trim(string(id), "0123456789") == "" {
		return invalid.Errorf("%q will not do as a job's name: put a letter in it", id)
	}
	return CheckName(string(id))
}

// Job is an entry of cron.jobs.
type Job struct {
	JobSpec `yaml:",inline"`
	To      Destination `yaml:"to"`
	Enabled bool        `yaml:"enabled"`
}

// JobSpec is what a job does and when, however it was made.
type JobSpec struct {
	Schedule `yaml:",inline"`
	Work     `yaml:",inline"`
	// Check is a command. The job runs only if its output has changed.
	Check string `yaml:"check" json:"check,omitempty"`
	// Watch is a web page. The job runs only if its text has changed.
	Watch PageURL `yaml:"watch" json:"watch,omitempty"`
	// CatchUp is how late a repeating job may still run.
	CatchUp   Duration `yaml:"catchUp" json:"catchUp"`
	Overlap   bool     `yaml:"overlap" json:"overlap,omitempty"`
	AllowJobs bool     `yaml:"allowJobs" json:"allowJobs,omitempty"`
}

// Work is what a job or a webhook has an agent do.
type Work struct {
	// Agent may be left empty in the config, for the one that the destination is bound to.
	Agent AgentID `yaml:"agentId" json:"agentId,omitempty"`
	// Prompt goes to the model. Text is sent as it stands.
	Prompt string `yaml:"prompt" json:"prompt,omitempty"`
	Text   string `yaml:"text" json:"text,omitempty"`
	// Session names a lasting conversation. Without one, each run starts afresh.
	Session string    `yaml:"session" json:"session,omitempty"`
	Model   ModelRef  `yaml:"model" json:"model,omitempty"`
	Params  Params    `yaml:"params" json:"params,omitzero"`
	Budget  RunBudget `yaml:"budget" json:"budget,omitzero"`
}

// RunBudget bounds one run, with all that it delegates.
type RunBudget struct {
	TokensPerRun int `yaml:"tokensPerRun" json:"tokensPerRun" positive:""`
}

// keyError is an error in the value of one key.
type keyError struct {
	key   string
	cause error
}

func (e keyError) Error() string { return e.key + ": " + e.cause.Error() }
func (e keyError) Unwrap() error { return e.cause }

// inKey attributes an error to a key. Nil stays nil.
func inKey(key string, err error) error {
	if err == nil {
		return nil
	}
	return keyError{key, err}
}

// faultIn reports an error, if there is one, at the key that it names.
func (c *Config) faultIn(at path, err error) {
	if keyed, ok := errors.AsType[keyError](err); ok {
		at = child(at, keyed.key)
		err = keyed.cause
	}
	if err != nil {
		c.source.fault(at, "%v", err)
	}
}

// ResolveJob fills in a job's zone, and refuses one that cannot run.
func (c *Config) ResolveJob(job *JobSpec) error {
	job.Zone = cmp.Or(job.Zone, c.Gateway.Timezone.Name())
	if err := job.Schedule.Check(); err != nil {
		return err
	}
	if err := job.resolveWatch(); err != nil {
		return keyError{"watch", err}
	}
	return c.checkWork(job.Work)
}

func (job *JobSpec) resolveWatch() error {
	switch {
	case job.Watch == "":
		return nil
	case job.Check != "":
		return invalid.Errorf("give watch or check, not both")
	case job.Once():
		return invalid.Errorf("is only for jobs that repeat: give every or schedule")
	case job.Prompt == "" && job.Text == "":
		job.Prompt = "Say briefly what has changed on the page, and link to it."
	}
	return job.Watch.Check()
}

// PageURL is the address of a web page.
type PageURL string

// Check refuses what cannot be fetched.
func (p PageURL) Check() error {
	const maxBytes = 8 << 10
	u, err := url.Parse(string(p))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || len(p) > maxBytes {
		return invalid.Errorf("give a full URL of up to 8 KiB that starts with https:// or http://")
	}
	return nil
}

// WithoutSecrets leaves out the parts that may hold a password or a key.
func (p PageURL) WithoutSecrets() PageURL {
	u, err := url.Parse(string(p))
	if err != nil {
		return ""
	}
	u.User = nil
	u.RawQuery = ""
	return PageURL(u.String())
}

const maxWorkBytes = 64 << 10

func (c *Config) checkWork(w Work) error {
	if w.Agent != "" {
		if _, err := c.Agents.Find(w.Agent); err != nil {
			return keyError{"agentId", err}
		}
	}
	if countTrue(w.Prompt != "", w.Text != "") != 1 || strings.TrimSpace(w.Prompt+w.Text) == "" {
		return invalid.Errorf("give exactly one of prompt and text")
	}
	if len(w.Prompt)+len(w.Text) > maxWorkBytes {
		return invalid.Errorf("the prompt or text is longer than 64 KiB")
	}
	if w.Budget.TokensPerRun < 0 {
		return keyError{"budget.tokensPerRun", invalid.Errorf("must be more than zero")}
	}
	if w.Session != "" {
		if err := CheckName(w.Session); err != nil {
			return keyError{"session", err}
		}
	}
	if w.Model == "" {
		return nil
	}
	provider, id := w.Model.Split()
	if _, known := c.Models.Providers[provider]; !known || id == "" {
		return keyError{"model", invalid.Errorf("%q is not PROVIDER/MODEL with a provider from models.providers", w.Model)}
	}
	if c.statesDollarCap(cmp.Or(w.Agent, c.Agents.Default)) && !c.Models.Priced(w.Model) {
		return keyError{"model", invalid.Errorf("the agent's dollarsPerDay needs a price for %s", w.Model)}
	}
	return nil
}

// NoAgentError is for work that names no agent, and gets none from its chat.
func (c *Config) NoAgentError() error {
	return keyError{"agentId", invalid.Errorf("there is no default agent, so name one: %s", Suggest("", c.Agents.IDs()))}
}

// checkSomeAgent leaves it to the bindings whether work that has a chat finds an agent there.
func (c *Config) checkSomeAgent(at path, w Work) {
	if w.Agent == "" && c.Agents.Default == "" && !c.source.has(child(at, "to")) {
		c.faultIn(at, c.NoAgentError())
	}
}

func (c *Config) resolveCron() {
	for id, job := range c.Cron.Jobs {
		at := child("cron.jobs", id)
		c.faultIn(at, id.CheckName())
		c.faultIn(at, c.ResolveJob(&job.JobSpec))
		c.checkSomeAgent(at, job.Work)
		c.resolveDestinationAt(child(at, "to"), &job.To)
		c.Cron.Jobs[id] = job
	}
}

func (c *Config) resolveDestinationAt(at path, d *Destination) {
	if c.source.has(at) {
		resolved, err := c.ResolveDestination(*d)
		*d = resolved
		c.faultIn(at, err)
		c.checkSign(child(at, "peer"), d.Channel, d.Peer)
	}
}

// AtKey places a message at a key's line.
func (c *Config) AtKey(key, message string) Problem { return c.source.problem(path(key), message) }

// useJobModels brings in the well-known providers that only jobs and hooks name.
func (c *Config) useJobModels() {
	use := func(at path, w Work) {
		if w.Model != "" {
			c.useModels(child(at, "model"), w.Model)
		}
	}
	for id, job := range c.Cron.Jobs {
		use(child("cron.jobs", id), job.Work)
	}
	for name, hook := range c.Hooks {
		use(child("hooks", name), hook.Work)
	}
}
