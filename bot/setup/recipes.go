package setup

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"roost/channels"
	"roost/config"
	"roost/config/recipes"
)

// Recipe is a set of assistants with their rules.
type Recipe struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Assistants starts with the default one.
	Assistants []Assistant `json:"assistants"`
	// Bots suggests who answers where.
	Bots []Assignment `json:"bots"`
	// Obstacle is why the recipe cannot be applied yet, and Note is what of it would be left out.
	Obstacle string `json:"obstacle,omitempty"`
	Note     string `json:"note,omitempty"`

	// platform, if set, is the only one that the recipe makes sense on. Its bots get the access rules.
	platform channels.Platform
	access   accessRules
	limits   budget
}

// Assistant is an agent.
type Assistant struct {
	ID          config.AgentID `json:"id"`
	Description string         `json:"description"`

	settings agentSettings
}

// The types below are all that is taken from the manual's recipes. The rest of those names sample people, chats and servers.

type agentSettings struct {
	Description string    `yaml:"description"`
	Prompt      string    `yaml:"prompt,omitempty"`
	GroupChat   yaml.Node `yaml:"groupChat,omitempty"`
	Tools       yaml.Node `yaml:"tools,omitempty"`
	Budget      budget    `yaml:"budget,omitempty,flow"`
}

type budget struct {
	DollarsPerDay     float64 `yaml:"dollarsPerDay,omitempty"`
	GuestPercent      int     `yaml:"guestPercent,omitempty"`
	StepsPerTurn      int     `yaml:"stepsPerTurn,omitempty"`
	MessagesPerMinute int     `yaml:"messagesPerMinute,omitempty"`
}

type accessRules struct {
	DMPolicy       config.DMPolicy `yaml:"dmPolicy"`
	AllowWorkspace bool            `yaml:"allowWorkspace"`
}

type sample struct {
	Agents struct {
		Defaults agentSettings
		Entries  map[config.AgentID]yaml.Node
	}
	Limits struct {
		PerPerson budget `yaml:"perPerson"`
	}
	Channels map[channels.Platform]accessRules
}

// fromManual makes one of the manual's recipes into a Recipe with the given assistants.
func fromManual(name string, assistants ...Assistant) (Recipe, error) {
	all := recipes.All()
	source := all[slices.IndexFunc(all, func(r recipes.Recipe) bool { return r.Name == name })]
	var s sample
	if err := yaml.Unmarshal([]byte(source.Config), &s); err != nil {
		return Recipe{}, fmt.Errorf("the recipe %s: %w", name, err)
	}
	for i := range assistants {
		assistant := &assistants[i]
		assistant.settings = s.Agents.Defaults
		if entry, listed := s.Agents.Entries[assistant.ID]; listed {
			if err := entry.Decode(&assistant.settings); err != nil {
				return Recipe{}, fmt.Errorf("the recipe %s: %w", name, err)
			}
		}
	}
	return Recipe{
		ID: name, Title: source.Title, Assistants: assistants,
		platform: source.Platform, access: s.Channels[source.Platform], limits: s.Limits.PerPerson,
	}, nil
}

func allRecipes() ([]Recipe, error) {
	family, err := fromManual("family", Assistant{ID: "family", Description: "Keeps the household's lists, plans and reminders."})
	if err != nil {
		return nil, err
	}
	family.Summary = "Pip keeps a shared shopping list and passes on reminders. You let each relative in with one press."
	family.platform = "" // nothing in it is Telegram's own

	work := Assistant{ID: "work", Description: "Drafts, plans and looks things up for your work."}
	work.settings.Prompt = "You help with work: drafts, plans, research and reminders."
	both := Recipe{
		ID: "family-and-work", Title: "Family and work", Assistants: []Assistant{family.Assistants[0], work},
		Summary: "Two assistants that know nothing of each other: each has its own history, memory, files and budget.",
	}

	company, err := fromManual("company",
		Assistant{ID: "desk", Description: "Answers the staff's questions."},
		Assistant{ID: "finance", Description: "Helps the finance team, without the web."})
	if err != nil {
		return nil, err
	}
	company.Summary = "Every full member of the workspace may use the bot, within a daily limit. A second assistant is for finance's own channel."

	community, err := fromManual("community", Assistant{ID: "community", Description: "Answers a public server's questions."})
	if err != nil {
		return nil, err
	}
	community.Summary = "Anyone in the channels that you admit may ask, within tight limits, and can change nothing. Strangers' direct messages are ignored."

	plain := Recipe{
		ID: "plain", Title: "One plain assistant", Summary: "No instructions and the default limits, to shape as you like.",
		Assistants: []Assistant{{ID: config.MainAgent, Description: "A general assistant."}},
	}
	return []Recipe{both, family, company, community, plain}, nil
}

// recipesFor fits the recipes to what has been set up.
func recipesFor(c *config.Config) ([]Recipe, error) {
	all, err := allRecipes()
	for i := range all {
		all[i].Obstacle = all[i].obstacle(c)
		all[i].Bots = all[i].suggest(c)
		if model := chosenModel(c); model != nil && !c.Models.Priced(model.Ref()) {
			all[i].dropDollarLimits()
		}
	}
	return all, err
}

func (r Recipe) obstacle(c *config.Config) string {
	guide, _ := config.GuideTo(r.platform)
	isThere := func(a config.Account) bool { return a.Platform == r.platform }
	switch {
	case chosenModel(c) == nil:
		return "Choose a model first."
	case r.platform == "":
		return ""
	case !slices.ContainsFunc(c.Accounts(), isThere):
		return "Add a " + guide.Title + " bot first."
	case !hasOwnerOn(c, r.platform):
		// The recipe turns pairing off, and with it the way to become the owner.
		return "Become the owner on " + guide.Title + " first."
	default:
		return ""
	}
}

// suggest gives the first bot to the first assistant, and the others to the last. A recipe that opens
// its bots to a whole workspace or server gives them all to its first, which is the one meant for everybody.
func (r Recipe) suggest(c *config.Config) []Assignment {
	accounts := c.Accounts()
	first := max(0, slices.IndexFunc(accounts, func(a config.Account) bool { return a.ID == config.DefaultAccount }))
	assignments := []Assignment{}
	for i, account := range accounts {
		assistant := r.Assistants[0]
		if i != first && r.platform == "" {
			assistant = r.Assistants[len(r.Assistants)-1]
		}
		assignments = append(assignments, Assignment{Account: account.Account, Agent: assistant.ID})
	}
	return assignments
}

// dropDollarLimits is for a model without a price, with which the config refuses them.
func (r *Recipe) dropDollarLimits() {
	budgets := []*budget{&r.limits}
	for i := range r.Assistants {
		budgets = append(budgets, &r.Assistants[i].settings.Budget)
	}
	for _, b := range budgets {
		if b.DollarsPerDay > 0 {
			r.Note = "Roost does not know this model's price, so the recipe's limits in dollars are left out. The default limit on tokens holds."
		}
		b.DollarsPerDay = 0
	}
}
