package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"roost/config"
)

// knownSubcommand checks the arguments of a command that only holds others.
func knownSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, inner := range cmd.Commands() {
		names = append(names, inner.Name())
	}
	return fmt.Errorf("`%s` has no command %q; %s", cmd.CommandPath(), args[0], config.Suggest(args[0], names))
}

// suggestFlag adds the nearest flag to the error for an unknown one.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return fmt.Errorf("%w; %s", err, config.Suggest("--"+strings.TrimLeft(unknown.GetSpecifiedName(), "-"), names))
}
