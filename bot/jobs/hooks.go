package jobs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"roost/bot/webhook"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// duplicateWindow is how long a delivery's id is recognised.
const duplicateWindow = 14 * 24 * time.Hour

// Why a valid request to a hook was turned away. The sender may try again later.
var (
	ErrHookBusy   = invalid.Errorf("too many of this hook's runs are waiting")
	ErrHookPaused = invalid.Errorf("this hook is paused")
)

// HookStatus is what became of a valid request to a hook.
type HookStatus string

// The statuses.
const (
	HookQueued    HookStatus = "queued"
	HookFiltered  HookStatus = "filtered"
	HookDuplicate HookStatus = "duplicate"
)

// HookReceipt answers a request to a hook.
type HookReceipt struct {
	Status HookStatus `json:"status"`
	Run    store.Seq  `json:"run,omitempty"`
	Reason string     `json:"reason,omitempty"`
}

// Trigger queues a hook's run, and returns once the run is on disk. The request
// only fills in the template: the agent and the destination are the config's.
func (s *Service) Trigger(request webhook.Request) (HookReceipt, error) {
	hook, known := s.current.Config().Hooks[request.Name]
	event, err := webhook.Read(hook, request)
	if known && errors.Is(err, webhook.ErrSecret) {
		s.log.Warn("a webhook's secret or signature is wrong", "hook", request.Name)
	}
	if err != nil {
		return HookReceipt{}, err
	}
	if event.Mismatch != "" {
		s.log.Info("a webhook's request does not match", "hook", request.Name, "field", event.Mismatch)
		return HookReceipt{Status: HookFiltered, Reason: string(event.Mismatch) + " does not match"}, nil
	}
	if !s.serving.Load() {
		return HookReceipt{}, ErrHookPaused
	}
	return store.Write(s.store, func(tx *store.Tx) (HookReceipt, error) {
		return s.queueHook(tx, request.Name, event)
	})
}

func (s *Service) queueHook(tx *store.Tx, name config.HookName, event webhook.Event) (HookReceipt, error) {
	job, err := tx.Job(name.Job())
	if err != nil {
		return HookReceipt{}, err
	}
	if job == nil || job.Paused != "" {
		return HookReceipt{}, ErrHookPaused
	}
	if job.Busy() {
		return HookReceipt{}, ErrHookBusy
	}
	var delivery string
	if event.DeliveryID != "" {
		delivery = fmt.Sprintf("%s %x", job.ID, sha256.Sum256([]byte(event.DeliveryID)))
		wanted, err := claimDelivery(tx, delivery)
		if err != nil {
			return HookReceipt{}, err
		}
		if !wanted {
			return HookReceipt{Status: HookDuplicate}, nil
		}
	}
	run, err := s.scheduler.Trigger(tx, job, event.Text, delivery)
	if err != nil {
		return HookReceipt{}, err
	}
	return HookReceipt{Status: HookQueued, Run: run}, nil
}

// claimDelivery reports that a delivery is new, or repeats one whose run was set aside. The repeat then replaces that run.
func claimDelivery(tx *store.Tx, delivery string) (bool, error) {
	first, err := tx.FirstNotice(delivery, tx.Now(), duplicateWindow)
	if err != nil || first {
		return first, err
	}
	failed, found, err := tx.DeadDelivery(delivery)
	if err != nil || !found {
		return false, err
	}
	return true, tx.DropDeadLetter(failed.ID)
}

// RetryHook queues a new run for a webhook's request that was set aside. The hook must exist.
func (s *Service) RetryHook(tx *store.Tx, failed store.Item) error {
	job, err := tx.Job(failed.Origin.Job)
	if err != nil {
		return err
	}
	if err := tx.DropDeadLetter(failed.ID); err != nil {
		return err
	}
	_, err = s.scheduler.Trigger(tx, job, failed.Text, failed.Delivery)
	return err
}
