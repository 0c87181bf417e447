//go:build goolm

package e2ee

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/crypto/olm"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/internal/slots"
)

// Built reports that this build can encrypt.
const Built = true

// stockOfKeys is how many one-time keys mautrix keeps at the homeserver.
const stockOfKeys = 50

// maxStaleAttempts is how often a call is made while others keep changing its entries.
const maxStaleAttempts = 5

// longestTurn is how long one call may keep the others waiting, as when a reader's homeserver does not answer for their keys.
// It then goes on beside them, as a call on another node would.
const longestTurn = time.Second

// Device is the bot as an end of encryption. Its methods are safe for concurrent use.
type Device struct {
	Session
	// turn lets one call work at a time, so that calls of one process do not make each other stale.
	turn *slots.Slots
	// broken has the channels that wait for Repair.
	broken chan brokenChannel
}

// NewDevice does no I/O.
func NewDevice(s Session) *Device {
	return &Device{Session: s, turn: slots.New(1, longestTurn), broken: make(chan brokenChannel, maxBroken)}
}

// machine is mautrix's state machine, for the length of one call.
type machine struct {
	*crypto.OlmMachine
	keys *keyStore
}

// run makes one attempt at work, when its turn has come.
func (d *Device) run(ctx context.Context, room Room, work func(machine) error) error {
	release, err := d.turn.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	return d.attempt(ctx, room, work)
}

// runAfresh is run for work that can be repeated, which it is if another call has changed its entries meanwhile.
// So it can go on without its turn, and need not wait behind each of many calls that hang.
func (d *Device) runAfresh(ctx context.Context, work func(machine) error) (err error) {
	patience, cancel := context.WithTimeout(ctx, longestTurn)
	defer cancel()
	if release, err := d.turn.Take(patience); err == nil {
		defer release()
	}
	for range maxStaleAttempts {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err = d.attempt(ctx, Room{}, work); !errors.Is(err, channels.ErrStale) {
			break
		}
	}
	return err
}

// attempt gives work a machine, and stores its changes unless it fails.
func (d *Device) attempt(ctx context.Context, room Room, work func(machine) error) error {
	keys := newKeyStore(d.Session, room)
	client := &mautrix.Client{
		HomeserverURL: d.Client.HomeserverURL, AccessToken: d.Client.AccessToken, UserAgent: d.Client.UserAgent, Log: d.Client.Log,
		UserID: d.Client.UserID, DeviceID: d.Client.DeviceID,
		Client: &http.Client{Transport: writeAhead{keys.batch, d.Client.Client.Transport}, Timeout: d.Client.Client.Timeout},
	}
	m := machine{crypto.NewOlmMachine(client, nil, keys, roomSettings{room.Settings}), keys}
	defer m.Destroy()
	m.DisableDecryptKeyFetching = true
	m.DisableRatchetTracking = true
	m.DisableSharedGroupSessionTracking = true
	m.DisableDeviceChangeKeyRotation = true // Encrypt sees to that
	m.IgnorePostDecryptionParseErrors = true
	m.NeedsUnwedgeCallback = d.noteBroken // the default is a goroutine, which would outlive the call

	err := m.Load(ctx)
	if err == nil {
		err = work(m)
	}
	// mautrix only logs most failures of its store, or takes them for a missing key.
	if keys.err != nil {
		return keys.err
	}
	if err != nil {
		return err
	}
	return keys.commit()
}

// writeAhead commits a batch before each request that shows others the result of its changes.
// Not before a question: mautrix asks those between spending a key and storing what the key opened.
type writeAhead struct {
	batch *batch
	next  http.RoundTripper
}

func (w writeAhead) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.HasSuffix(request.URL.Path, "/keys/query") {
		if err := w.batch.commit(); err != nil {
			return nil, err
		}
	}
	return w.next.RoundTrip(request)
}

// Publish makes the device's keys if it has none, publishes them, and has them cross-signed if it can.
func (d *Device) Publish(ctx context.Context) error {
	return d.run(ctx, Room{}, func(m machine) error { return d.publish(ctx, m) })
}

func (d *Device) publish(ctx context.Context, m machine) error {
	standing, err := d.Standing(ctx)
	switch {
	case err != nil:
		return err
	case standing.Foreign: // apps never accept new keys for a device that they know
		return ErrForeignKeys
	case !standing.Published || !m.GetAccount().Shared:
		m.GetAccount().Shared = false
		if err := m.ShareKeys(ctx, 0); err != nil {
			return err
		}
	}
	// One-time keys serve meanwhile, and a later sync or start tries again.
	_ = m.shareFallbackKey(ctx, false)
	if !standing.CrossSigned {
		// Most apps talk to a device that is not signed, so a refusal stops nothing. Standing reports it.
		_ = d.crossSign(ctx, m, standing.Master)
	}
	return nil
}

// ready publishes the keys of a device that is used before it has ever listened.
func (d *Device) ready(ctx context.Context, m machine) error {
	if m.GetAccount().Shared {
		return nil
	}
	return d.publish(ctx, m)
}

// Receive takes in the keys and the news of devices that a sync has brought. It can be repeated.
//
// The next sync waits for it, so it asks nothing about other people, whose homeservers may be slow: see Repair.
// It does upload the bot's own keys, since the next sync must count those, or they would be replaced twice.
func (d *Device) Receive(ctx context.Context, sync *mautrix.RespSync) error {
	lowOnKeys := sync.DeviceOTKCount.SignedCurve25519 < stockOfKeys
	if len(sync.ToDevice.Events) == 0 && sync.DeviceLists.IsZero() && !lowOnKeys && !needsFallbackKey(sync) {
		return nil
	}
	return d.runAfresh(ctx, func(m machine) error {
		if !m.GetAccount().Shared { // the device has foreign keys
			return nil
		}
		if err := m.keys.MarkTrackedUsersOutdated(ctx, slices.Concat(sync.DeviceLists.Changed, sync.DeviceLists.Left)); err != nil {
			return err
		}
		for _, evt := range sync.ToDevice.Events {
			m.receive(ctx, *evt)
		}
		if lowOnKeys {
			// The next sync tries again. Meanwhile the bot can talk to all the devices that it knows.
			_ = m.ShareKeys(ctx, -1)
		}
		if needsFallbackKey(sync) {
			_ = m.shareFallbackKey(ctx, true) // the homeserver gives out the old one until the next sync succeeds
		}
		return ctx.Err()
	})
}

// receive takes a copy, since an event can be parsed only once.
func (m machine) receive(ctx context.Context, evt event.Event) {
	evt.Type.Class = event.ToDeviceEventType
	if err := evt.Content.ParseRaw(evt.Type); err != nil {
		return
	}
	m.keys.sender = evt.Sender
	switch content := evt.Content.Parsed.(type) {
	case *event.EncryptedEventContent:
		m.HandleEncryptedEvent(ctx, &evt)
	case *event.RoomKeyWithheldEventContent:
		m.HandleRoomKeyWithheld(ctx, content)
	}
}

// Decrypt opens an event of a room. It fails with one of this package's errors if trying again would not help.
func (d *Device) Decrypt(ctx context.Context, sealed *event.Event) (opened *event.Event, err error) {
	parsed := *sealed
	parsed.Content.Parsed = nil
	if err := parsed.Content.ParseRaw(event.EventEncrypted); err != nil {
		return nil, ErrInvalid
	}
	decrypt := func(m machine) error {
		if err := d.ready(ctx, m); err != nil {
			return err
		}
		m.keys.sender = sealed.Sender
		opened, err = m.DecryptMegolmEvent(ctx, &parsed)
		switch {
		case err == nil && opened.Mautrix.TrustState == id.TrustStateUnknownDevice:
			// The news of a new device can come after its first message, whose answer it must be able to read.
			return m.keys.MarkTrackedUsersOutdated(ctx, []id.UserID{sealed.Sender})
		case err == nil:
			return nil
		case errors.Is(err, crypto.ErrGroupSessionWithheld):
			return ErrWithheld
		case errors.Is(err, crypto.ErrNoSessionFound), errors.Is(err, olm.ErrUnknownMessageIndex):
			return ErrNoKey
		default:
			return ErrInvalid
		}
	}
	// A node that reads a room's history notes what it has opened under the same key as the node that listens.
	err = d.runAfresh(ctx, decrypt)
	return opened, err
}

// Encrypt seals an event's content, and first sends a key to the readers' devices if they need one.
func (d *Device) Encrypt(ctx context.Context, room Room, kind event.Type, content any) (sealed *event.EncryptedEventContent, err error) {
	err = d.run(ctx, room, func(m machine) error {
		if err := d.ready(ctx, m); err != nil {
			return err
		}
		audience, err := m.audience(ctx, room.Readers)
		if err != nil {
			return err
		}
		m.keys.sender, m.keys.audience = d.Client.UserID, audience
		if err := m.ShareGroupSession(ctx, room.ID, room.Readers); err != nil {
			return err
		}
		sealed, err = m.EncryptMegolmEvent(ctx, room.ID, kind, content)
		return err
	})
	return sealed, err
}

// audience brings the readers' lists of devices up to date, and returns a digest of them.
func (m machine) audience(ctx context.Context, readers []id.UserID) ([]byte, error) {
	outdated := slices.DeleteFunc(slices.Clone(readers), func(user id.UserID) bool {
		return time.Now().Before(m.keys.user(user).ValidUntil)
	})
	if _, err := m.FetchKeys(ctx, outdated, true); err != nil {
		return nil, err
	}
	digest := sha256.New()
	for _, user := range readers {
		devices := m.keys.user(user).Devices
		for _, device := range slices.Sorted(maps.Keys(devices)) {
			fmt.Fprintln(digest, user, devices[device].IdentityKey)
		}
	}
	return digest.Sum(nil), nil
}

// roomSettings is the crypto.StateStore of one call, which concerns one room at most.
type roomSettings struct{ encryption *event.EncryptionEventContent }

func (roomSettings) IsEncrypted(context.Context, id.RoomID) (bool, error) { return true, nil }

func (r roomSettings) GetEncryptionEvent(context.Context, id.RoomID) (*event.EncryptionEventContent, error) {
	return r.encryption, nil
}

// GetHistoryVisibility marks no key as one that apps may pass on to later members.
func (roomSettings) GetHistoryVisibility(context.Context, id.RoomID) (*event.HistoryVisibilityEventContent, error) {
	return &event.HistoryVisibilityEventContent{HistoryVisibility: event.HistoryVisibilityJoined}, nil
}

func (roomSettings) FindSharedRooms(context.Context, id.UserID) ([]id.RoomID, error) { return nil, nil }
