package slack

import (
	"cmp"
	"context"
	"slices"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

// maxMentions bounds the lookups that one message can cause.
const maxMentions = 10

// person is the zero value for someone whom Slack will not describe.
type person struct {
	name  string
	isBot bool
	// memberOf lists the workspaces of a full member: several, in an Enterprise Grid.
	memberOf []string
}

func (p person) isStaffOf(team channels.TeamID) bool {
	return team != "" && slices.Contains(p.memberOf, string(team))
}

func personOf(user *slackapi.User) person {
	p := person{name: cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.RealName, user.Name), isBot: user.IsBot}
	if !user.IsRestricted && !user.IsUltraRestricted && !user.IsStranger && !user.Deleted {
		p.memberOf = append([]string{user.TeamID}, user.Enterprise.Teams...)
	}
	return p
}

// directory is a cache of users.info.
type directory struct {
	*lookups[channels.UserID, person]
}

func newDirectory(api *slackapi.Client) *directory {
	return &directory{newLookups("users.info", func(ctx context.Context, id channels.UserID) (person, error) {
		user, err := api.GetUserInfoContext(ctx, string(id))
		err = classify("users.info", err)
		switch {
		case err == nil:
			return personOf(user), nil
		case channels.FailedAs(err, channels.Refused): // an answer too: Slack hides some outsiders
			return person{}, nil
		default:
			return person{}, err
		}
	})}
}

// namer names the people mentioned in one message, or gives "".
func (d *directory) namer(ctx context.Context) func(channels.UserID) string {
	names := map[channels.UserID]string{}
	return func(id channels.UserID) string {
		if name, asked := names[id]; asked || len(names) >= maxMentions {
			return name
		}
		p, _ := d.find(ctx, id)
		names[id] = p.name
		return p.name
	}
}
