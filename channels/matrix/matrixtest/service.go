package matrixtest

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
)

// Service is a channeltest.Service: a bot's account on a homeserver, and people in rooms without encryption.
// The bot reaches the homeserver through a proxy, which notes what it does and has the faults.
type Service struct {
	*proxy
	Bot        *User
	tb         testing.TB
	homeserver *Homeserver

	// The tests' digits stand for accounts, rooms and threads, which are made when they are first named.
	cast    sync.Mutex
	people  map[channels.UserID]*User
	rooms   map[string]id.RoomID
	members map[string]bool
	threads map[channels.ThreadID]id.EventID

	said      sync.Map // each message's utterance, by id
	reactions sync.Map // the id of each reaction that stands
}

// New registers a bot.
func New(tb testing.TB, h *Homeserver) *Service {
	bot := h.Register(tb, "roost", "Roost")
	return &Service{
		proxy: newProxy(tb, h, bot), Bot: bot, tb: tb, homeserver: h,
		people: map[channels.UserID]*User{}, rooms: map[string]id.RoomID{}, members: map[string]bool{}, threads: map[channels.ThreadID]id.EventID{},
	}
}

// Person returns the account for which some digits stand. The name counts only the first time.
func (s *Service) Person(digits channels.UserID, name string) *User {
	s.cast.Lock()
	defer s.cast.Unlock()
	if s.people[digits] == nil {
		s.people[digits] = s.homeserver.Register(s.tb, "u"+string(digits), cmp.Or(name, "Someone"))
	}
	return s.people[digits]
}

// Room returns a group, or with none the direct chat. The person and the bot are in it.
func (s *Service) Room(person *User, group channels.ChatID) id.RoomID {
	s.cast.Lock()
	defer s.cast.Unlock()
	name := cmp.Or(string(group), string(person.UserID))
	if s.rooms[name] == "" {
		s.rooms[name] = s.create(person, group)
	}
	if member := name + string(person.UserID); !s.members[member] {
		s.members[member] = true
		person.Join(s.rooms[name])
	}
	return s.rooms[name]
}

// create joins in the bot's name, since the bot may not be listening.
func (s *Service) create(person *User, group channels.ChatID) id.RoomID {
	if group != "" {
		room := person.Create(mautrix.ReqCreateRoom{Preset: "public_chat", Name: "Group " + string(group)})
		s.Bot.Join(room)
		return room
	}
	room := person.Create(DirectWith(s.Bot))
	chats := map[id.UserID][]id.RoomID{person.UserID: {room}}
	for name, known := range s.rooms {
		if strings.HasPrefix(name, "@") {
			chats[id.UserID(name)] = []id.RoomID{known}
		}
	}
	must(s.tb, s.Bot.SetAccountData(context.Background(), event.AccountDataDirectChats.Type, chats))
	s.Bot.Join(room)
	return room
}

// thread returns a thread's root, which for digits is a notice.
func (s *Service) thread(person *User, room id.RoomID, thread channels.ThreadID) id.EventID {
	if thread == "" || thread[0] == '$' {
		return id.EventID(thread)
	}
	s.cast.Lock()
	defer s.cast.Unlock()
	if s.threads[thread] == "" {
		s.threads[thread] = person.Send(room, event.EventMessage, &event.MessageEventContent{MsgType: event.MsgNotice, Body: "A thread"})
	}
	return s.threads[thread]
}

// Say implements channeltest.Service. It writes as Element does.
func (s *Service) Say(u channeltest.Utterance) (channels.Address, channels.MessageID) {
	person := s.Person(u.From, u.Name)
	room := s.Room(person, u.Group)
	root := s.thread(person, room, u.Thread)
	content := &event.MessageEventContent{MsgType: event.MsgText, Body: u.Text, Mentions: &event.Mentions{}}
	extra := object{}
	if u.Mention {
		content.Body = "Roost: " + u.Text
		content.Format = event.FormatHTML
		content.FormattedBody = fmt.Sprintf(`<a href="https://matrix.to/#/%s">Roost</a>: %s`, s.Bot.UserID, event.TextToHTML(u.Text))
		content.Mentions.Add(s.Bot.UserID)
	}
	switch files := u.Attached(); {
	case u.FromBot:
		content.MsgType = event.MsgNotice
	case len(files) > 0:
		s.attach(person, content, files[0])
	case u.Location != nil:
		content.MsgType, content.GeoURI = event.MsgLocation, fmt.Sprintf("geo:%v,%v;u=10", u.Location.Latitude, u.Location.Longitude)
		content.Body = "Location " + content.GeoURI
		extra["org.matrix.msc3488.location"] = object{"uri": content.GeoURI, "description": u.Location.Title}
	}
	if quoted := cmp.Or(u.ReplyTo, u.Quotes); quoted != "" {
		content.GetRelatesTo().SetReplyTo(id.EventID(quoted))
	}
	if root != "" {
		content.GetRelatesTo().SetThread(root, root)
	}
	said := channels.MessageID(person.Send(room, event.EventMessage, &event.Content{Parsed: content, Raw: extra}))
	s.said.Store(said, u)

	at := channels.Address{Account: channels.Account{Platform: channels.Matrix}, Chat: channels.ChatID(room), Thread: channels.ThreadID(root)}
	if u.Group == "" {
		at.User = channels.UserID(person.UserID)
	}
	return at, said
}

func (s *Service) attach(person *User, content *event.MessageEventContent, file channeltest.File) {
	content.MsgType, content.FileName, content.Body = event.MsgFile, file.Name, cmp.Or(content.Body, file.Name)
	content.Info = &event.FileInfo{MimeType: file.MediaType(), Size: len(file.Content)}
	switch file.Kind {
	case channels.Image:
		content.MsgType = event.MsgImage
	case channels.Voice:
		content.MsgType, content.MSC3245Voice = event.MsgAudio, &event.MSC3245Voice{}
	default:
	}
	content.URL = "mxc://" + serverName + "/gone"
	if !file.Gone {
		stored, err := person.UploadBytes(context.Background(), file.Content, file.MediaType())
		must(s.tb, err)
		content.URL = stored.ContentURI.CUString()
	}
}

// Invoke implements channeltest.Service. Matrix has no native commands, so the person types it.
func (s *Service) Invoke(u channeltest.Utterance) channels.Address {
	at, _ := s.Say(u)
	return at
}

// Press implements channeltest.Service. A reaction that stands must be taken back first.
func (s *Service) Press(by channels.UserID, on channeltest.Post, label string) {
	key := on.Button(s.tb, label).Data
	s.Unreact(by, on, key)
	s.React(by, on, key)
}

// Amend implements channeltest.Responder.
func (s *Service) Amend(message channels.MessageID, text string) {
	said, _ := s.said.Load(message)
	u := said.(channeltest.Utterance)
	person := s.Person(u.From, "")
	content := &event.MessageEventContent{MsgType: event.MsgText, Body: text}
	content.SetEdit(id.EventID(message))
	person.Send(s.Room(person, u.Group), event.EventMessage, content)
}

// React implements channeltest.Responder.
func (s *Service) React(by channels.UserID, on channeltest.Post, emoji string) {
	sent, err := s.Person(by, "").SendReaction(context.Background(), id.RoomID(on.Chat), id.EventID(on.ID), emoji)
	must(s.tb, err)
	s.reactions.Store(fmt.Sprint(by, on.ID, emoji), sent.EventID)
}

// Unreact implements channeltest.Responder.
func (s *Service) Unreact(by channels.UserID, on channeltest.Post, emoji string) {
	if reaction, stands := s.reactions.LoadAndDelete(fmt.Sprint(by, on.ID, emoji)); stands {
		_, err := s.Person(by, "").RedactEvent(context.Background(), id.RoomID(on.Chat), reaction.(id.EventID))
		must(s.tb, err)
	}
}

// Misconfigure implements channeltest.Service. The token turns out to be that of a session of another app.
func (s *Service) Misconfigure() {
	const foreign = "3C5BFWi2Y8MaVvjM8M22DBmh24PmgR0nPvJOIArzgyI"
	device := s.Bot.DeviceID
	_, err := s.Bot.UploadKeys(context.Background(), &mautrix.ReqUploadKeys{DeviceKeys: &mautrix.DeviceKeys{
		UserID: s.Bot.UserID, DeviceID: device, Algorithms: []id.Algorithm{id.AlgorithmOlmV1},
		Keys:       mautrix.KeyMap{id.NewDeviceKeyID(id.KeyAlgorithmCurve25519, device): foreign, id.NewDeviceKeyID(id.KeyAlgorithmEd25519, device): foreign},
		Signatures: map[id.UserID]map[id.KeyID]string{s.Bot.UserID: {}},
	}})
	must(s.tb, err)
}
