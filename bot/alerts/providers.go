package alerts

import (
	"fmt"
	"time"

	"roost/config"
	"roost/store"
)

// staleAfter is when another model's answer ends a provider's alarm, whose own model may be out of use by then.
const staleAfter = 24 * time.Hour

// ownTrouble is for how long an alarm is left to the node that raised it. The provider may be out of that
// node's reach alone, and then the owners would be told of each failure there and of each answer elsewhere.
const ownTrouble = time.Hour

// WatchProviders raises and clears alarms for the troubles of a run's providers.
// A provider has one alarm, which bears the name of the model that raised it.
func (s *Service) WatchProviders(tx *store.Tx, run store.Run) error {
	for _, step := range run.Steps {
		if step.Model == "" || step.Failed || run.Troubles[step.Model] != "" {
			continue
		}
		if err := s.modelAnswered(tx, step.Model, step.At.Add(step.Took)); err != nil {
			return err
		}
	}
	for model, trouble := range run.Troubles {
		if err := s.modelFailed(tx, model, trouble); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) modelFailed(tx *store.Tx, model config.ModelRef, trouble string) error {
	provider, _ := model.Split()
	_, raised, err := providerAlarm(tx, provider)
	if err != nil || raised {
		return err
	}
	return s.Raise(tx, modelSubject(model), fmt.Sprintf("The model provider %s %s.", provider, trouble))
}

// modelAnswered clears the alarm that this model raised. Another model's alarm stands,
// since a provider that is out of credit may still serve a free model.
func (s *Service) modelAnswered(tx *store.Tx, model config.ModelRef, at time.Time) error {
	provider, _ := model.Split()
	incident, raised, err := providerAlarm(tx, provider)
	if err != nil || !raised {
		return err
	}
	if at.Before(incident.Since) { // the run has waited since, and may have been stopped
		return nil
	}
	if tx.Cluster().HasOther(incident.Node) && tx.Now().Sub(incident.Since) < ownTrouble {
		return nil
	}
	if incident.Subject == modelSubject(model) {
		return s.Clear(tx, incident.Subject, fmt.Sprintf("The model provider %s answers again.", provider))
	}
	if tx.Now().Sub(incident.Since) > staleAfter {
		_, err = tx.CloseIncident(incident.Subject)
	}
	return err
}

func modelSubject(model config.ModelRef) string { return "model " + string(model) }

func providerAlarm(tx *store.Tx, provider config.ProviderID) (store.Incident, bool, error) {
	return tx.IncidentUnder(modelSubject(config.ModelRef(provider + "/")))
}
