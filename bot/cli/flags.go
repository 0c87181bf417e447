package cli

import (
	"encoding"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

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
