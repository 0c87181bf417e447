package matrix_test

import (
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix"
	"roost/channels/matrix/e2ee"
	"roost/channels/matrix/matrixtest"
)

func runContract(t *testing.T, homeserver func(*testing.T) *matrixtest.Homeserver, deafAfter time.Duration) {
	aboutTheBuild := 1
	if e2ee.Built {
		aboutTheBuild = 0
	}
	channeltest.Run(t, func(t *testing.T) (channeltest.Service, channels.Channel) {
		service := matrixtest.New(t, homeserver(t))
		options := optionsFor(service)
		options.DeafAfter = deafAfter
		return service, matrix.New(options)
	},
		channeltest.Secrets("syt_", matrixtest.Password), channeltest.AlwaysFinds(aboutTheBuild),
		channeltest.Lacks(channeltest.CommandMenu, channeltest.Interactions, channeltest.Moves,
			channeltest.Forwards, channeltest.Albums, channeltest.SplitPastes))
}

func optionsFor(service *matrixtest.Service) matrix.Options {
	return matrix.Options{Homeserver: service.URL(), Token: service.Bot.AccessToken, Password: matrixtest.Password, Vault: &channeltest.Vault{}}
}

func standIn(t *testing.T) *matrixtest.Homeserver { return matrixtest.StandIn(t) }

func TestContract(t *testing.T) { runContract(t, standIn, time.Second) }
