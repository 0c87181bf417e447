package openclaw

import (
	"slices"
	"strings"

	"roost/channels"
	"roost/config"
)

// senders are the people whom a list admits. The zero value admits nobody.
type senders struct {
	everyone bool
	users    []channels.UserID
}

// within is those whom both admit.
func (s senders) within(other senders) senders {
	switch {
	case s.everyone:
		return other
	case other.everyone:
		return s
	}
	return senders{users: slices.DeleteFunc(slices.Clone(s.users), func(user channels.UserID) bool { return !slices.Contains(other.users, user) })}
}

func (c *converter) sendersIn(platform channels.Platform, entries []*setting) (s senders) {
	add := func(entry *setting) {
		user, ok := userID(platform, entry.text())
		switch {
		case entry.text() == config.Any:
			s.everyone = true
		case !ok:
			entry.leaveBehind("it is not a %s user's id, and Roost matches nobody by name; /whoami shows the id", platform)
		case !slices.Contains(s.users, user):
			s.users = append(s.users, user)
		}
	}
	for _, entry := range entries {
		name, isGroup := strings.CutPrefix(entry.text(), "accessGroup:")
		if !isGroup {
			add(entry)
			continue
		}
		group := c.root.get("accessGroups").field(name)
		if group.get("type").text() != "message.senders" {
			entry.leaveBehind("only an access group that lists its members can be converted")
			continue
		}
		for _, member := range append(group.get("members").field(string(platform)).list(), group.get("members").field(config.Any).list()...) {
			if member.text() != config.Any {
				add(member)
			}
		}
	}
	return s
}

// userID reads a user's id, in any of the ways that OpenClaw lets it be written.
func userID(platform channels.Platform, written string) (channels.UserID, bool) {
	if platform == channels.Matrix {
		id, ok := matrixID(written, "@")
		return channels.UserID(id), ok
	}
	id := strings.TrimSuffix(strings.ToLower(written), ">")
	for _, prefix := range []string{string(platform) + ":", "tg:", "user:", "<@", "!"} {
		id = strings.TrimPrefix(id, prefix)
	}
	id = strings.ToUpper(id)
	if platform == channels.Slack {
		return channels.UserID(id), looksLikeSlackID(written, id, "UWB")
	}
	return channels.UserID(id), isID(platform, id) && id[0] != '-'
}

func isID(platform channels.Platform, id string) bool {
	return config.CheckPeer(platform, channels.Peer{Kind: channels.Group, ID: channels.PeerID(id)}) == nil && !strings.Contains(id, ":")
}

// looksLikeSlackID tells an id from a name such as "general": in lower case, only an id has digits.
func looksLikeSlackID(written, id, initials string) bool {
	return isID(channels.Slack, id) && strings.Contains(initials, id[:1]) && (strings.Contains(written, id) || strings.ContainsAny(id, "0123456789"))
}

// chatID reads the key of a group, a channel or a server.
func chatID(platform channels.Platform, written string) (string, bool) {
	if platform == channels.Matrix && written != config.Any {
		return matrixID(written, "!")
	}
	id := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(written)), "CHANNEL:")
	if platform == channels.Slack && id != config.Any {
		return id, looksLikeSlackID(written, id, "CG")
	}
	return id, id == config.Any || isID(platform, id)
}
