package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"roost/agents/model"
	"roost/bot/access"
	"roost/config"
	"roost/store"
)

const describePrompt = "Below is the prompt of an AI agent. Write the description that other agents will read to decide " +
	"whether to hand it a task: when to pick it, and what it does not do. Use two plain sentences, and no private details."

// Description asks for a draft of an agent's description, and returns it.
type Description struct {
	Agent config.AgentID `json:"agent"`
	Text  string         `json:"description,omitempty"`
	// Save writes the draft to the config.
	Save bool `json:"saved"`
}

// DescribeAgent has an agent's own model draft its description from its prompt.
func (g *Service) DescribeAgent(ctx context.Context, d Description) (Description, error) {
	agent, err := g.Agent(ctx, AgentRef{d.Agent})
	if err = errors.Join(err, g.Current.Config().Ready()); err != nil {
		return d, err
	}
	if agent.Prompt == "" {
		return d, fmt.Errorf("%s has no prompt to describe: write %s/AGENTS.md first", d.Agent, agent.Folder)
	}
	response, err := g.Runner.Models().Complete(ctx, agent.Model, &model.Request{
		System: describePrompt, Messages: []store.Message{{Speaker: store.User, Text: agent.Prompt}},
	})
	if err != nil {
		return d, err
	}
	err = g.Store.Update(func(tx *store.Tx) error {
		today := store.DayOf(time.Now(), g.Current.Config().Gateway.Timezone)
		return tx.Spend(store.Spending{Day: today, Agent: d.Agent, Sender: access.TerminalSender, Model: response.Model, Usage: response.Usage})
	})
	if d.Text = strings.Join(strings.Fields(response.Message.Text), " "); d.Text == "" {
		return d, errors.Join(err, errors.New("the model gave an empty answer"))
	}
	if d.Save && err == nil {
		err = g.EditConfig(func(file *config.Document) error {
			return file.Set(d.Text, "agents", "entries", string(d.Agent), "description")
		})
	}
	return d, err
}
