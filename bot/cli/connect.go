package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"roost/agents/teams"
	"roost/bot"
	"roost/bot/api"
)

func (a *app) connect(ctx context.Context, level slog.Level) (*api.Client, error) {
	if member := api.Member(); member != nil {
		return member, nil
	}
	home, err := a.home()
	if err != nil {
		return nil, err
	}
	return api.Connect(ctx, home, a.logger(level))
}

// withGateway runs f with a client of a gateway that runs turns: the one that is running, or one that is started for as long as f runs.
func (a *app) withGateway(ctx context.Context, mode bot.Mode, f func(*api.Client) error) error {
	client, err := a.connect(ctx, slog.LevelWarn)
	if err != nil {
		return err
	}
	if client.Gateway == nil {
		return f(client)
	}
	return serving(client.Gateway, mode, "", func(*api.Server) error { return f(client) })
}

// ask carries out one operation.
func ask[Service, In, Out any](ctx context.Context, a *app, op api.Method[Service, In, Out], in In) (Out, error) {
	client, err := a.connect(ctx, slog.LevelError)
	if err != nil {
		var none Out
		return none, err
	}
	out, err := api.Call(ctx, client, op, in)
	return out, errors.Join(err, client.Close())
}

// perform carries out one operation and shows its result.
func perform[Service, In, Out any](ctx context.Context, a *app, op api.Method[Service, In, Out], in In, render func(*page, Out)) error {
	out, err := ask(ctx, a, op, in)
	if err != nil {
		return err
	}
	return show(a, out, render)
}

// serving runs a gateway and its API while f does, and then closes both. The API
// is up before any bot connects, and stays up until the last reply has gone. An address replaces gateway.listen.
func serving(g *bot.Gateway, mode bot.Mode, address string, f func(*api.Server) error) error {
	address = cmp.Or(address, g.Config().Gateway.Listen)
	if mode != bot.Serving {
		address = "127.0.0.1:0" // only for other roost commands, which find it through the home
	}
	g.Version = version()
	server, err := api.Listen(g, address)
	if err != nil {
		return errors.Join(err, g.Close())
	}
	err = g.Start(mode)
	if err == nil {
		server.Serve()
		err = f(server)
	}
	return errors.Join(err, server.Withdraw(), g.Close(), server.Close())
}

// poll is ask for an operation that waits. With no gateway to wait in, it asks again and
// again, and lets go of the store in between, so that a gateway can start.
func poll[Service, In, Out any](a *app, op api.Method[Service, In, Out]) func(context.Context, In) (Out, error) {
	const interval = 500 * time.Millisecond
	explain := sync.OnceFunc(func() {
		fmt.Fprintln(a.errOut, "No gateway is running, so no member works until `roost run` starts one. Waiting.")
	})
	return func(ctx context.Context, in In) (Out, error) {
		for {
			out, err := ask(ctx, a, op, in)
			if !errors.Is(err, teams.ErrWouldWait) {
				return out, err
			}
			explain()
			select {
			case <-time.After(interval):
			case <-ctx.Done():
				return out, ctx.Err()
			}
		}
	}
}
