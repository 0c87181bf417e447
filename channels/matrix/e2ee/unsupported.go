//go:build !goolm

package e2ee

import (
	"context"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
)

// Built reports that this build can encrypt.
const Built = false

// Device is the bot as an end of encryption. In this build it has no keys.
type Device struct{ Session }

// NewDevice does no I/O.
func NewDevice(s Session) *Device { return &Device{s} }

// Publish has nothing to publish.
func (*Device) Publish(context.Context) error { return nil }

// Receive drops what other devices have sent.
func (*Device) Receive(context.Context, *mautrix.RespSync) error { return nil }

// Repair has nothing to repair.
func (*Device) Repair(context.Context) {}

// Encrypt fails with ErrNotBuilt.
func (*Device) Encrypt(context.Context, Room, event.Type, any) (*event.EncryptedEventContent, error) {
	return nil, ErrNotBuilt
}

// Decrypt fails with ErrNotBuilt.
func (*Device) Decrypt(context.Context, *event.Event) (*event.Event, error) { return nil, ErrNotBuilt }
