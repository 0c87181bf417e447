package matrix

import (
	"context"

	"roost/channels"
	"roost/channels/matrix/e2ee"
)

// Examine implements channels.Examiner.
func (b *Bot) Examine(ctx context.Context) (findings []channels.Finding, err error) {
	err = b.do(ctx, func(s *session) error {
		standing, err := s.device.Standing(ctx)
		if err != nil {
			return err
		}
		if !e2ee.Built {
			findings = append(findings, channels.Finding{
				Problem:  "this build of Roost has no encryption, and most apps encrypt every new chat",
				Fix:      "install a release, or build with `go build -tags goolm`",
				Optional: true,
			})
		}
		switch {
		case standing.Foreign:
			findings = append(findings, channels.Finding{
				Problem: "the bot cannot use encrypted chats, since its access token is from another app or an admin API, or the keys of its session were lost",
				Fix:     "make a token for Roost alone, with the command in docs/matrix.md",
			})
		case standing.Published && !standing.CrossSigned:
			findings = append(findings, channels.Finding{
				Problem:  "the bot's session is not cross-signed, so apps warn of it, and some withhold their keys",
				Fix:      "give Roost the account's password, under password, so that it can publish cross-signing keys",
				Optional: true,
			})
		}
		return nil
	})
	return findings, err
}
