package openclaw

import (
	"cmp"
	"strings"

	"roost/channels"
	"roost/config"
)

// matrixID reads the id of a user or a room, whose sigil is given, in any of the ways that OpenClaw lets it be written.
// Unlike other platforms' ids, it has a colon, and its case counts.
func matrixID(written, sigil string) (string, bool) {
	id := strings.TrimSpace(written)
	for _, prefix := range []string{"matrix:", "user:", "room:", "channel:"} {
		id = strings.TrimPrefix(id, prefix)
	}
	peer := channels.Peer{Kind: channels.Group, ID: channels.PeerID(id)}
	return id, strings.HasPrefix(id, sigil) && config.CheckPeer(channels.Matrix, peer) == nil
}

// matrixPeer reads a user or a room. Its sigil says which.
func matrixPeer(written string) (channels.Peer, bool) {
	if user, isUser := matrixID(written, "@"); isUser {
		return channels.Peer{Kind: channels.Direct, ID: channels.PeerID(user)}, true
	}
	room, isRoom := matrixID(written, "!")
	return channels.Peer{Kind: channels.Group, ID: channels.PeerID(room)}, isRoom
}

// matrixSignIn converts what a Matrix account has beside its token.
func (c *converter) matrixSignIn(a *account) {
	for _, field := range config.BotFields(channels.Matrix) {
		found := c.tokenOf(a, field)
		switch {
		case field.Key == "homeserver" && found.value != "":
			a.entry.Homeserver = word{text: found.value}
		case field.Key == "homeserver":
			a.entry.Homeserver = word{reference: c.keep(found)}
		case field.Key == "password" && found.value != "":
			a.entry.Password = c.keep(found)
		case field.Key == "accessToken" && found.value == "":
			a.settings.get("userId", "password").remark("Roost signs in with a token: make one as docs/matrix.md says, and put it in .env as %s", found.variable)
		}
	}
	if encryption := a.settings.get("encryption"); encryption.isTrue() {
		encryption.remark("the keys of the old session stay with OpenClaw: for encrypted chats, make a new token as docs/matrix.md says")
	}
}

func (c *converter) matrixRooms(a *account) groups {
	listed := a.settings.get("groups", "rooms")
	policy := c.groupPolicy(a.settings...)
	if policy == "disabled" {
		listed.leaveBehind("groupPolicy was disabled")
		return nil
	}
	open := policy == "open" && !a.settings.get("allowlistOnly").isTrue()
	return listing(a.Platform, listed, open, func(id string, entry *setting) group {
		scopes := layers{entry, listed.field(config.Any)}
		heard := senders{everyone: true}
		for _, list := range []*setting{scopes.get("users"), a.settings.get("groupAllowFrom")} {
			if markRead(list); !list.isEmpty() {
				heard = heard.within(c.sendersIn(a.Platform, list.list()))
			}
		}
		only := scopes.get("account")
		if scopes.get("enabled", "allow").isFalse() || accountID(cmp.Or(only.text(), string(a.ID))) != a.ID {
			heard = senders{}
		}
		g := c.terms(a, id, scopes, heard, !scopes.get("requireMention").isFalse() && !scopes.get("autoReply").isTrue())
		g.AutoThread = a.settings.get("threadReplies").text() == "always"
		return g
	})
}
