//go:build linux

package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
	"roost/channels/slack/slacktest"
	"roost/channels/telegram/telegramtest"
)

// patience only bounds a benchmark that has gone wrong.
const patience = time.Minute

// person numbers people from 0.
func person(n int) channels.UserID { return channels.UserID(strconv.Itoa(700_000_000 + n)) }

// list joins n items of a YAML collection.
func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

// platform is one bot's unthrottled stand-in, which hands each post to whoever waits in that chat.
type platform struct {
	channeltest.Service
	name  channels.Platform
	keys  string   // of its account in the config
	chats sync.Map // of chan string, by chat
}

// newPlatform admits the first so many people.
func newPlatform(b *testing.B, name channels.Platform, people int) *platform {
	switch name {
	case channels.Slack:
		return serve(name, slacktest.New(b), people, fmt.Sprintf("botToken: %q, appToken: %q", slacktest.BotToken, slacktest.AppToken))
	case channels.Discord:
		return serve(name, discordtest.New(b), people, fmt.Sprintf("token: %q", discordtest.Token))
	default:
		return newTelegram(b, telegramtest.Token, people)
	}
}

func newTelegram(b *testing.B, token string, people int) *platform {
	return serve(channels.Telegram, telegramtest.NewWithToken(b, token), people, fmt.Sprintf("botToken: %q", token))
}

type standIn interface {
	channeltest.Service
	Unthrottle()
}

func serve(name channels.Platform, service standIn, people int, credentials string) *platform {
	service.Unthrottle()
	allowed := list(people, func(i int) string { return string(person(i)) })
	p := &platform{Service: service, name: name}
	p.keys = fmt.Sprintf("%s, apiRoot: %q, paceSends: false, allowFrom: [%s]", credentials, service.URL(), allowed)
	service.Transcript().Divert(func(post channeltest.Post) {
		select {
		case p.postsIn(post.Chat) <- post.Text:
		default: // nobody is reading
		}
	})
	return p
}

func (p *platform) section() string { return fmt.Sprintf("channels: {%s: {%s}}", p.name, p.keys) }

func (p *platform) postsIn(chat channels.ChatID) chan string {
	posts, known := p.chats.Load(chat)
	if !known {
		posts, _ = p.chats.LoadOrStore(chat, make(chan string, 1000))
	}
	return posts.(chan string)
}

// exchange says something, and waits for a post that has any of the wanted texts.
func (p *platform) exchange(u channeltest.Utterance, wanted ...string) error {
	at, _ := p.Say(u)
	last, timeout := "", time.After(patience)
	for !slices.ContainsFunc(wanted, func(text string) bool { return strings.Contains(last, text) }) {
		select {
		case last = <-p.postsIn(at.Chat):
		case <-timeout:
			return fmt.Errorf("no post in %s has %q; the last was %.200q", at.Chat, wanted, last)
		}
	}
	return nil
}

// gist is in the answer however a platform formats it.
const gist = "the school run"

// turn has a person ask the question, and waits for the answer.
func (p *platform) turn(who int) error {
	return p.exchange(channeltest.Utterance{From: person(who), Text: question}, gist)
}

// crowd has people take turns at the same time, each waiting for one answer before asking again.
func crowd(people, turnsEach int, turn func(who int) error) error {
	var group errgroup.Group
	for who := range people {
		group.Go(func() (err error) {
			for i := 0; i < turnsEach && err == nil; i++ {
				err = turn(who)
			}
			return err
		})
	}
	return group.Wait()
}
