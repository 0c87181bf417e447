//go:build goolm

package e2ee

import (
	"context"

	"maunium.net/go/mautrix/id"
)

// maxBroken is how many channels may wait for their repair. Anyone can send what looks like a broken one.
const maxBroken = 100

// brokenChannel is one on which a device has sent what the bot could not open, as after a restore from a backup.
type brokenChannel struct {
	user   id.UserID
	device id.SenderKey
}

// noteBroken does not wait. A channel that is forgotten, here or in a crash, is noted again with its next key.
func (d *Device) noteBroken(_ context.Context, user id.UserID, device id.SenderKey) {
	select {
	case d.broken <- brokenChannel{user, device}:
	default:
	}
}

// Repair opens a new channel in place of each that Receive finds broken, until ctx ends.
func (d *Device) Repair(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case broken := <-d.broken:
			// After a failure too, the channel's next key brings it here again.
			_ = d.runAfresh(ctx, func(m machine) error {
				m.UnwedgeDevice(ctx, broken.user, broken.device)
				return nil
			})
		}
	}
}
