package store

import (
	"time"

	"roost/config"
)

// Delay is a turn's wait for a model that does not answer.
type Delay struct {
	Since time.Time `json:"since"`
	// Counted is the end of the waiting time that has been added to the turn's deadline.
	Counted time.Time `json:"counted"`
	// Model is the turn's first choice, and Trouble what is wrong with it, such as "is out of credit".
	Model   config.ModelRef `json:"model"`
	Trouble string          `json:"trouble"`
	// AnnounceAt is when the requester and the owners are to be told. It is zero once they have been.
	AnnounceAt time.Time `json:"announceAt,omitzero"`
	// Downtimes has the model and its fallbacks, as of the last attempt.
	Downtimes map[config.ModelRef]Downtime `json:"downtimes"`
	// Trying is set while the turn calls its model again. Only then can a crash be its fault, or cut off a call.
	Trying bool `json:"trying,omitempty"`
	// PassedOver counts the attempts that failed although the model had just answered another request.
	PassedOver int `json:"passedOver,omitempty"`
}

// Delays lists the waits of the turns whose model does not answer.
func (tx *Tx) Delays() ([]Delay, error) {
	var delays []Delay
	for _, turn := range turnsTable.records(tx, under(nil)) {
		if turn.Delay != nil {
			delays = append(delays, *turn.Delay)
		}
	}
	return delays, tx.err
}

// Downtime is what is known of a model that fails.
type Downtime struct {
	// Since is its first failure after its last answer.
	Since time.Time `json:"since,omitzero"`
	// HeldUntil is the end of the pause that it asked for with Retry-After.
	HeldUntil time.Time `json:"heldUntil,omitzero"`
}
