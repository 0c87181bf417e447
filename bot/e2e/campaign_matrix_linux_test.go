package e2e

import (
	"flag"
	"fmt"
	"strings"

	"roost/channels"
	"roost/channels/matrix/matrixtest"
)

var campaignHomeserver = flag.Bool("campaign.homeserver", false, "gives the campaign the real Matrix homeserver that .ci/matrix installs")

// addMatrix makes the accounts and rooms of the campaign's speakers, and adds them to the config, since a homeserver chooses their ids.
func (c *campaign) addMatrix() {
	start := matrixtest.StandIn
	if *campaignHomeserver {
		start = matrixtest.Real
	}
	service := matrixtest.New(c.world, start(c.world))
	c.services[channels.Matrix] = service
	var people, groups []string
	for _, who := range campaignSpeakers() {
		if who.platform != channels.Matrix {
			continue
		}
		person := service.Person(who.user, "")
		room := service.Room(person, who.group)
		if who.group == "" {
			people = append(people, fmt.Sprintf("%q", person.UserID))
		} else {
			groups = append(groups, fmt.Sprintf("%q: {}", room))
		}
	}
	account := fmt.Sprintf("channels:\n  matrix: {homeserver: %q, accessToken: %q, paceSends: false, deafAfter: 1s, allowFrom: [%s], groups: {%s}}",
		service.URL(), service.Bot.AccessToken, strings.Join(people, ", "), strings.Join(groups, ", "))
	c.write("roost.yaml", strings.Replace(c.read("roost.yaml"), "channels:\n", account+"\n", 1))
}
