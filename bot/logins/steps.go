package logins

import (
	"context"
	"fmt"

	"roost/agents/tools/mcp"
	"roost/internal/invalid"
	"roost/store"
)

const textLink = "[Sign in to %s](%s) within %d minutes.\n\n" +
	"Your browser will end up on a page that does not load. Copy that page's address, which starts with `127.0.0.1`, and paste it here.\n\n" +
	"The link is for you alone. Do not pass it on, and never paste an address that someone else gives you."

// advance takes a chat's sign-in one step further, and tells the chat if that fails.
func (s *Service) advance(signIn store.SignIn) {
	var err error
	if signIn.Stage == store.SignInRequested {
		_, err = s.offer(s.ctx, signIn)
	} else {
		err = s.redeem(s.ctx, signIn)
	}
	if err == nil || s.ctx.Err() != nil {
		return
	}
	s.log.Warn("a sign-in failed", "agent", signIn.Agent, "server", signIn.Server, "error", err)
	text := "Something went wrong; the gateway's log says what."
	if invalid.Is(err) {
		text = fmt.Sprintf("I %s.", err)
	}
	_, err = s.commitStep(signIn, text, func(tx *store.Tx) error { return tx.DeleteSignIn(signIn.LoginKey) })
	if err != nil {
		s.log.Error("could not report a failed sign-in", "error", err)
	}
}

// offer gets the link of a sign-in that has been requested.
func (s *Service) offer(ctx context.Context, signIn store.SignIn) (link string, err error) {
	server, err := s.serverOf(signIn)
	if err != nil {
		return "", err
	}
	offered, link, err := server.Offer(ctx, signIn)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf(textLink, signIn.Server, link, int(LinkLife.Minutes()))
	return link, s.mustCommitStep(signIn, text, func(tx *store.Tx) error {
		offered.Stage = store.SignInOffered
		offered.Expires = tx.Now().Add(LinkLife)
		return tx.PutSignIn(offered)
	})
}

// redeem turns a sign-in that has been answered into a login.
func (s *Service) redeem(ctx context.Context, signIn store.SignIn) error {
	server, err := s.serverOf(signIn)
	if err != nil {
		return err
	}
	login, err := server.Redeem(ctx, signIn)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Connected. I use your %s account only when I work for you. In a group, everyone reads my answer. `/disconnect %s` ends this.",
		signIn.Server, mcp.ConnectName(s.current.Config(), signIn.Agent, signIn.Server))
	return s.mustCommitStep(signIn, text, func(tx *store.Tx) error {
		// The earlier tokens are not revoked, since some services would end the new ones with them.
		earlier, replaces, err := tx.Login(signIn.LoginKey)
		if err != nil {
			return err
		}
		if replaces {
			if err := s.hangUp(tx, earlier.ID); err != nil {
				return err
			}
		}
		if err := tx.DeleteSignIn(signIn.LoginKey); err != nil {
			return err
		}
		return tx.PutLogin(login)
	})
}

func (s *Service) serverOf(signIn store.SignIn) (mcp.Hosted, error) {
	server, err := mcp.FindHosted(s.current.Config(), signIn.Agent, signIn.Server)
	if err != nil {
		return mcp.Hosted{}, invalid.Errorf("could not log in: %w", err)
	}
	return server, nil
}

// commitStep records a step and tells the sign-in's chat, unless the sign-in has been cancelled, replaced or erased meanwhile.
func (s *Service) commitStep(signIn store.SignIn, text string, record func(*store.Tx) error) (done bool, err error) {
	return store.Write(s.store, func(tx *store.Tx) (bool, error) {
		stored, found, err := tx.FindSignIn(signIn.State)
		if err != nil || !found || stored.Stage != signIn.Stage {
			return false, err
		}
		if err := record(tx); err != nil {
			return false, err
		}
		if !signIn.Chat.Direct() {
			return true, nil
		}
		return true, tx.Post(store.Reply{To: signIn.Chat, Markdown: text})
	})
}

func (s *Service) mustCommitStep(signIn store.SignIn, text string, record func(*store.Tx) error) error {
	done, err := s.commitStep(signIn, text, record)
	if err == nil && !done {
		return invalid.Errorf("could not log in to %s: the sign-in was cancelled, or a newer one has taken its place", signIn.Server)
	}
	return err
}
