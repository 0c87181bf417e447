//go:build goolm

package e2ee

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/crypto/olm"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// inboundRecord is a key to what one device writes in one room, or the news that it is withheld.
type inboundRecord struct {
	Room       id.RoomID                 `json:"room"`
	Pickle     string                    `json:"pickle,omitempty"`
	Withheld   event.RoomKeyWithheldCode `json:"withheld,omitempty"`
	SenderKey  id.SenderKey              `json:"senderKey,omitempty"`
	SigningKey id.Ed25519                `json:"signingKey,omitempty"`
	About      id.UserID                 `json:"about"`
	// Events has the event that each step of the ratchet has opened, so that none can be replayed as another.
	Events map[uint]id.EventID `json:"events,omitempty"`
}

// inboundEntry has the sender in its name, so nobody can replace another's key, or write in their name with their own.
func (s *keyStore) inboundEntry(session id.SessionID) string {
	return s.session.userEntry("inbound", string(s.sender)+" "+string(session))
}

func (s *keyStore) writeInbound(session id.SessionID, record inboundRecord) error {
	life := channels.LikeHistory
	if len(record.Events) == 0 && s.sender != s.session.Client.UserID { // anyone can send keys that open nothing
		life = channels.LikeReceipts
	}
	return s.write(s.inboundEntry(session), record, record.About, life)
}

func (s *keyStore) PutGroupSession(_ context.Context, session *crypto.InboundGroupSession) error {
	record, _ := read[inboundRecord](s.batch, s.inboundEntry(session.ID()))
	return s.writeInbound(session.ID(), inboundRecord{
		Room: session.RoomID, Pickle: s.pickle(session.Internal), SenderKey: session.SenderKey, SigningKey: session.SigningKey,
		About: cmp.Or(s.partner, s.sender), Events: record.Events,
	})
}

func (s *keyStore) PutWithheldGroupSession(_ context.Context, notice event.RoomKeyWithheldEventContent) error {
	if _, known := read[inboundRecord](s.batch, s.inboundEntry(notice.SessionID)); known || notice.SessionID == "" {
		return s.err
	}
	return s.writeInbound(notice.SessionID, inboundRecord{Room: notice.RoomID, Withheld: notice.Code, About: s.sender})
}

func (s *keyStore) GetGroupSession(_ context.Context, room id.RoomID, session id.SessionID) (*crypto.InboundGroupSession, error) {
	record, found := read[inboundRecord](s.batch, s.inboundEntry(session))
	switch {
	case !found || record.Room != room:
		return nil, s.err
	case record.Pickle == "":
		return nil, &event.RoomKeyWithheldEventContent{Code: record.Withheld}
	}
	key, err := olm.InboundGroupSessionFromPickled([]byte(record.Pickle), []byte(pickleKey))
	if err != nil {
		return nil, s.check(err)
	}
	return &crypto.InboundGroupSession{
		Internal: key, RoomID: room, SenderKey: record.SenderKey, SigningKey: record.SigningKey,
		KeySource: id.KeySourceDirect, SourceUser: s.sender,
	}, nil
}

func (s *keyStore) ValidateMessageIndex(_ context.Context, session id.SessionID, evt id.EventID, index uint, _ int64) (bool, error) {
	record, _ := read[inboundRecord](s.batch, s.inboundEntry(session))
	if first, used := record.Events[index]; used {
		return first == evt, nil
	}
	if record.Events == nil {
		record.Events = map[uint]id.EventID{}
	}
	record.Events[index] = evt
	return true, s.writeInbound(session, record)
}

// outboundRecord is the key with which the bot writes in a room.
type outboundRecord struct {
	Pickle string `json:"pickle"`
	// Audience is the digest of the devices for which the key was made.
	Audience []byte `json:"audience"`
	// Missed are the devices to which it could not be sent, as when their homeserver was down.
	Missed      []id.IdentityKey `json:"missed,omitempty"`
	Shared      bool             `json:"shared"`
	Created     time.Time        `json:"created"`
	MaxAge      time.Duration    `json:"maxAge"`
	Messages    int              `json:"messages"`
	MaxMessages int              `json:"maxMessages"`
}

func (s *keyStore) outboundEntry(room id.RoomID) string {
	return s.session.deviceEntry("outbound", string(room))
}

func (s *keyStore) AddOutboundGroupSession(_ context.Context, session *crypto.OutboundGroupSession) error {
	var missed []id.IdentityKey
	for _, user := range s.readers {
		for deviceID, device := range s.user(user).Devices {
			if session.Shared && session.Users[crypto.UserDevice{UserID: user, DeviceID: deviceID}] == crypto.OGSNotShared {
				missed = append(missed, device.IdentityKey)
			}
		}
	}
	return s.writeOutbound(session, missed)
}

func (s *keyStore) UpdateOutboundGroupSession(_ context.Context, session *crypto.OutboundGroupSession) error {
	record, _ := read[outboundRecord](s.batch, s.outboundEntry(session.RoomID))
	return s.writeOutbound(session, record.Missed)
}

func (s *keyStore) writeOutbound(session *crypto.OutboundGroupSession, missed []id.IdentityKey) error {
	return s.write(s.outboundEntry(session.RoomID), outboundRecord{
		Pickle: s.pickle(session.Internal), Audience: s.audience, Missed: missed, Shared: session.Shared,
		Created: session.CreationTime, MaxAge: session.MaxAge, Messages: session.MessageCount, MaxMessages: session.MaxMessages,
	}, s.partner, channels.LikeHistory)
}

// GetOutboundGroupSession finds no key once a device has come or gone, or one that was missed may be in reach.
// mautrix then makes a new one. By itself it would leave that device without a key for 100 messages.
func (s *keyStore) GetOutboundGroupSession(ctx context.Context, room id.RoomID) (*crypto.OutboundGroupSession, error) {
	record, found := read[outboundRecord](s.batch, s.outboundEntry(room))
	inReach := func(device id.IdentityKey) bool {
		return time.Since(record.Created) > devicesRetry || s.HasSession(ctx, device)
	}
	if !found || !bytes.Equal(record.Audience, s.audience) || slices.ContainsFunc(record.Missed, inReach) {
		return nil, s.err
	}
	key, err := olm.OutboundGroupSessionFromPickled([]byte(record.Pickle), []byte(pickleKey))
	if err != nil {
		return nil, s.check(err)
	}
	return &crypto.OutboundGroupSession{
		Internal: key, RoomID: room, Shared: record.Shared, MessageCount: record.Messages, MaxMessages: record.MaxMessages,
		ExpirationMixin: crypto.ExpirationMixin{TimeMixin: crypto.TimeMixin{CreationTime: record.Created}, MaxAge: record.MaxAge},
	}, nil
}

func (s *keyStore) RemoveOutboundGroupSession(_ context.Context, room id.RoomID) error {
	return s.delete(s.outboundEntry(room))
}
