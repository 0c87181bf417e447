package admin

import (
	"context"
	"strings"

	"roost/agents/model"
	"roost/bot/access"
	"roost/config"
	"roost/internal/invalid"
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

// Describe has an agent's own model draft its description from its prompt.
func (a Agents) Describe(ctx context.Context, request Description) (Description, error) {
	agent, err := a.Show(ctx, AgentRef{ID: request.Agent})
	if err != nil {
		return Description{}, err
	}
	text, err := a.draftDescription(ctx, agent)
	if err != nil {
		return Description{}, err
	}
	request.Text = text
	if !request.Save {
		return request, nil
	}
	return request, a.EditConfig(func(d *config.Document, file *config.Config) error {
		// If the file has lost the agent, setting the key would bring the agent back.
		if _, err := file.Agents.Find(agent.ID); err != nil {
			return err
		}
		return d.Set(text, "agents", "entries", string(agent.ID), "description")
	})
}

func (a Agents) draftDescription(ctx context.Context, agent AgentInfo) (string, error) {
	c := a.Current.Config()
	if err := c.Ready(); err != nil {
		return "", err
	}
	if agent.Prompt == "" {
		return "", invalid.Errorf("%s has no prompt to describe: write %s/AGENTS.md first", agent.ID, agent.Folder)
	}
	response, err := a.Models().Complete(ctx, agent.Model, &model.Request{
		System: describePrompt, Messages: []store.Message{{Speaker: store.User, Text: agent.Prompt}},
	})
	if err != nil {
		return "", err
	}
	err = a.Store.Update(func(tx *store.Tx) error {
		today := store.DayOf(tx.Now(), c.Gateway.Timezone)
		return tx.Spend(store.Spending{Day: today, Agent: agent.ID, Sender: access.TerminalSender, Model: response.Model, Usage: response.Usage})
	})
	if err != nil {
		return "", err
	}
	text := strings.Join(strings.Fields(response.Message.Text), " ")
	if text == "" {
		return "", invalid.Errorf("the model gave an empty answer")
	}
	return text, nil
}
