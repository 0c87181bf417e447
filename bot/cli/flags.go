package cli

import (
	"encoding"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"roost/channels"
	"roost/config"
	"roost/store"
)

// flagValue adapts a parsing function to a flag.
type flagValue func(string) error

func (f flagValue) Set(text string) error { return f(text) }
func (flagValue) String() string          { return "" }
func (flagValue) Type() string            { return "string" }

// textFlag reads a flag into a named type, through its own parser if it has one.
func textFlag[S ~string](cmd *cobra.Command, into *S, name, usage string) {
	if parser, ok := any(into).(encoding.TextUnmarshaler); ok {
		parsedFlag(cmd, parser, name, usage)
		return
	}
	cmd.Flags().Var(flagValue(func(text string) error { *into = S(text); return nil }), name, usage)
}

func parsedFlag(cmd *cobra.Command, into encoding.TextUnmarshaler, name, usage string) {
	cmd.Flags().Var(flagValue(func(text string) error { return into.UnmarshalText([]byte(text)) }), name, usage)
}

// listFlag collects a flag that may be repeated, or hold several values with commas between.
func listFlag[S ~string](cmd *cobra.Command, into *[]S, name, usage string) {
	cmd.Flags().Var(flagValue(func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			*into = append(*into, S(strings.TrimSpace(item)))
		}
		return nil
	}), name, usage)
}

func limitFlag(cmd *cobra.Command, into *int) {
	cmd.Flags().IntVar(into, "limit", 50, "most rows to list; -1 for all")
}

func required(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

// parseID reads the first argument as a number. With no argument it returns zero.
func parseID(args []string) (store.Seq, error) {
	if len(args) == 0 {
		return 0, nil
	}
	id, err := strconv.ParseUint(args[0], 10, 64)
	if err != nil || id == 0 {
		return 0, fmt.Errorf("%q is not an id: give the number from the list", args[0])
	}
	return store.Seq(id), nil
}

// matchFlags are how route describes a message, and bind the messages that it is for.
func matchFlags(cmd *cobra.Command, m *config.Match) {
	textFlag(cmd, &m.Channel, "channel", config.PlatformChoices())
	textFlag(cmd, &m.Account, "account", "the bot's account, if the channel has several")
	peerFlag(cmd, &m.Peer, "peer", "direct:USER or group:CHAT")
	textFlag(cmd, &m.Guild, "guild", "the Discord server")
	listFlag(cmd, &m.Roles, "role", "a Discord role; may be repeated")
	textFlag(cmd, &m.Team, "team", "the Slack workspace")
	required(cmd, "channel")
}

func peerFlag(cmd *cobra.Command, into *channels.Peer, name, usage string) {
	cmd.Flags().Var(flagValue(func(text string) (err error) {
		*into, err = channels.ParsePeer(text)
		return err
	}), name, usage)
}

// optionalFlag leaves its pointer nil unless the flag is given.
func optionalFlag[T any](cmd *cobra.Command, into **T, parse func(string) (T, error), name, usage string) {
	cmd.Flags().Var(setOptional(into, parse), name, usage)
}

func setOptional[T any](into **T, parse func(string) (T, error)) flagValue {
	return func(text string) error {
		value, err := parse(text)
		*into = &value
		return err
	}
}

func asText[S ~string](text string) (S, error) { return S(text), nil }

func unmarshalled[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](text string) (value T, err error) {
	err = P(&value).UnmarshalText([]byte(text))
	return value, err
}
