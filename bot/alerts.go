package bot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"roost/agents"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// OwnerChats finds a direct chat with each owner, through a bot that is working if there is one.
func (g *Gateway) OwnerChats(tx *store.Tx) ([]channels.Address, error) {
	return agents.OwnerChats(tx, g.Config(), g.accounts.working)
}

func (g *Gateway) tellOwners(tx *store.Tx, text string, buttons ...channels.Button) error {
	chats, err := g.OwnerChats(tx)
	for _, to := range chats {
		err = errors.Join(err, tx.Post(store.Reply{To: to, Markdown: text, Tone: channels.Interim, Buttons: buttons}))
	}
	return err
}

// alarm tells the owners of trouble with a subject, once until allClear.
func (g *Gateway) alarm(tx *store.Tx, subject, text string) error {
	if opened, err := tx.OpenIncident(store.Incident{Subject: subject, Text: text, Since: time.Now()}); !opened || err != nil {
		return err
	}
	return g.tellOwners(tx, "⚠️ "+text)
}

// allClear tells the owners that a subject's trouble is over, if it had any.
func (g *Gateway) allClear(tx *store.Tx, subject, text string) error {
	if closed, err := tx.CloseIncident(subject); !closed || err != nil {
		return err
	}
	return g.tellOwners(tx, "✅ "+text)
}

// watchProvider raises and clears the alarm for a model provider that only its operator can mend.
// A provider has one alarm, which bears the name of the model that raised it.
func (g *Gateway) watchProvider(tx *store.Tx, run store.Run) (err error) {
	for _, step := range run.Steps {
		if step.Model != "" && !step.Failed && run.Troubles[step.Model] == "" {
			err = errors.Join(err, g.modelAnswered(tx, step.Model))
		}
	}
	for model, trouble := range run.Troubles {
		provider, _ := model.Split()
		_, raised, unread := providerAlarm(tx, provider)
		if err = errors.Join(err, unread); !raised {
			err = errors.Join(err, g.alarm(tx, modelSubject(model), fmt.Sprintf("The model provider %s %s.", provider, trouble)))
		}
	}
	return err
}

func modelSubject(model config.ModelRef) string { return "model " + string(model) }

func providerAlarm(tx *store.Tx, provider config.ProviderID) (store.Incident, bool, error) {
	return tx.IncidentUnder(modelSubject(config.ModelRef(provider + "/")))
}

// modelAnswered clears the alarm that this model raised. Another model's stands, since a provider that is
// out of credit may still serve a free one, but only for a day, since that model may no longer be in use.
func (g *Gateway) modelAnswered(tx *store.Tx, model config.ModelRef) error {
	provider, _ := model.Split()
	incident, raised, err := providerAlarm(tx, provider)
	switch {
	case !raised || err != nil:
	case incident.Subject == modelSubject(model):
		err = g.allClear(tx, incident.Subject, fmt.Sprintf("The model provider %s answers again.", provider))
	case time.Since(incident.Since) > 24*time.Hour:
		_, err = tx.CloseIncident(incident.Subject)
	}
	return err
}

// settled is called in the transaction that takes a reply out of the outbox.
func (h host) settled(tx *store.Tx, reply store.Reply) error {
	h.meters.reply(tx, reply)
	if ofJob, err := h.jobReplySettled(tx, reply); ofJob && reply.Problem != "" || err != nil {
		return err
	}
	subject := "chat " + string(store.ChatOf(reply.To))
	switch {
	case reply.To.Platform == channels.Terminal && reply.To.ID == programAccount:
		return tx.DropAside(reply.ID) // nothing of an exchange is kept
	case reply.To.Platform == channels.Terminal:
		return nil
	case reply.Problem == "":
		if reply.File != nil {
			tx.AfterCommit(func() { _ = os.Remove(filepath.Join(outboxDir(h.Config().Home), reply.File.Copy)) }) // housekeeping gets what is left
		}
		return h.allClear(tx, subject, fmt.Sprintf("Replies reach `%s` again.", reply.To))
	case reply.File != nil:
		// The chat itself may be fine. If it is not, this sentence will raise the alarm.
		return tx.Post(store.Reply{To: reply.To, Markdown: fmt.Sprintf("I could not send the file `%s`: %s.", reply.File.Name, reply.Problem)})
	default:
		return h.alarm(tx, subject, fmt.Sprintf("A reply to `%s` could not be delivered and was set aside: %s", reply.To, reply.Problem))
	}
}
