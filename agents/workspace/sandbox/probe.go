package sandbox

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Readable runs a shell in a command's place, and returns those of some files that the shell could open.
func Readable(ctx context.Context, command Command, files []string) ([]string, error) {
	const script = `for file; do if (: <"$file") 2>/dev/null; then printf '%s\0' "$file"; fi; done`
	command.Args = append([]string{shell, "-c", script, "sh"}, files...)
	command.Timeout = 30 * time.Second
	output, err := Run(ctx, command)
	if err != nil {
		return nil, err
	}
	if output.Status != 0 {
		return nil, fmt.Errorf("the shell ended with status %d: %s", output.Status, output.Text)
	}
	return strings.FieldsFunc(output.Text, func(r rune) bool { return r == 0 }), nil
}
