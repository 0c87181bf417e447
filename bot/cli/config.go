package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"roost/bot/editing"
	"roost/config"
	"roost/config/settings"
)

// editFlags are shared by the subcommands that change the config.
type editFlags struct {
	version settings.Version
	dryRun  bool
}

func (a *app) configCommand() *cobra.Command {
	var f editFlags
	edits := []*cobra.Command{
		a.changeCommand(&f, settings.Set, "set PATH [VALUE]", "Set a key; without VALUE, ask for it unseen or read standard input"),
		a.changeCommand(&f, settings.Append, "add PATH [VALUE]", "Add an item to a list"),
		command("unset PATH", "Take a key or an item out of the file", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			return a.edit(ctx, &f, editing.Edit{Changes: []settings.Change{{Action: settings.Remove, Path: settings.ParsePath(args[0])}}})
		}),
		command("replace FILE", "Replace the whole text with an edited copy of what `show` printed", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			return a.replaceConfig(ctx, &f, args[0])
		}),
	}
	for _, cmd := range edits {
		textFlag(cmd, &f.version, "if-version", "refuse if the file is no longer the version that `config show` named")
		cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only check the edit")
	}
	required(edits[len(edits)-1], "if-version")
	return group("config", "Read and change the config, keeping its comments",
		append(edits, a.showConfigCommand(), a.getConfigCommand(), a.historyCommand(), a.undoCommand())...)
}

func (a *app) changeCommand(f *editFlags, action settings.Action, use, short string) *cobra.Command {
	return command(use, short, cobra.RangeArgs(1, 2), func(ctx context.Context, args []string) error {
		typed, err := a.valueIn(ctx, args)
		if err != nil {
			return err
		}
		path := settings.ParsePath(args[0])
		value, err := settings.ValueOf(path, action, typed)
		if err != nil {
			return err
		}
		return a.edit(ctx, f, editing.Edit{Changes: []settings.Change{{Action: action, Path: path, Value: value}}})
	})
}

// valueIn lets a secret stay out of the shell's history.
func (a *app) valueIn(ctx context.Context, args []string) (string, error) {
	if len(args) == 2 {
		return args[1], nil
	}
	var typed string
	if a.interactive() {
		typed = newInterview(a).askSecret(ctx, args[0])
	} else {
		piped, err := io.ReadAll(a.in)
		if err != nil {
			return "", err
		}
		typed = strings.TrimRight(string(piped), "\r\n")
	}
	if typed == "" {
		return "", errors.New("no value was given, so nothing was changed")
	}
	return typed, nil
}

func (a *app) replaceConfig(ctx context.Context, f *editFlags, file string) error {
	text, err := config.ReadText(file)
	if err != nil {
		return err
	}
	return a.edit(ctx, f, editing.Edit{Text: &text})
}

func (a *app) edit(ctx context.Context, f *editFlags, edit editing.Edit) error {
	edit.Version = f.version
	if f.dryRun {
		return a.checkEdit(ctx, edit)
	}
	return perform(ctx, a, (*editing.Service).Save, edit, func(p *page, saved editing.Saved) {
		renderWarnings(p, saved.Warnings)
		if saved.Edit == nil {
			p.line("The config already says that.")
			return
		}
		renderEdit(p, *saved.Edit)
	})
}

func (a *app) checkEdit(ctx context.Context, edit editing.Edit) error {
	verdict, err := ask(ctx, a, (*editing.Service).Check, edit)
	if err != nil {
		return err
	}
	if len(verdict.Problems) > 0 {
		return verdict.Problems
	}
	return show(a, verdict, func(p *page, verdict editing.Verdict) {
		renderWarnings(p, verdict.Warnings)
		p.line("The edit is valid. Nothing was saved.")
	})
}

func renderWarnings(p *page, warnings config.Problems) {
	for _, warning := range warnings {
		p.line("warning: %s", warning)
	}
}

func renderEdit(p *page, record editing.Record) {
	p.line("Changed %s. %s", strings.Join(record.Changed, ", "), undoHint(1))
}

func undoHint(edits int) string {
	if edits > 1 {
		return "Each `roost config undo` takes one back."
	}
	return "`roost config undo` takes that back."
}

func (a *app) showConfigCommand() *cobra.Command {
	return command("show", "Print the config's text, with its secrets hidden", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, (*editing.Service).ReadText, editing.None{}, func(p *page, text editing.Text) {
			p.line("%s", strings.TrimSuffix(text.Text, "\n"))
			fmt.Fprintln(a.errOut, "version:", text.Version)
		})
	})
}

func (a *app) getConfigCommand() *cobra.Command {
	return command("get [PATH]", "Print what a key comes to, with the defaults filled in", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		read, err := ask(ctx, a, (*editing.Service).Read, editing.Query{})
		if err != nil {
			return err
		}
		if read.Effective == nil {
			return read.Problems
		}
		path := settings.ParsePath(strings.Join(args, ""))
		if err := path.Check(); err != nil {
			return err
		}
		// What the file states as zero or false is not among the effective values.
		value := valueAt(read.Effective, path)
		if value == nil {
			value = valueAt(read.Stated, path)
		}
		if value == nil {
			return fmt.Errorf("%s is not set", path)
		}
		if text, single := value.(string); single && !a.json {
			_, err := fmt.Fprintln(a.out, printable(text))
			return err
		}
		text, err := yaml.Marshal(value)
		if err != nil {
			return err
		}
		return show(a, value, func(p *page, _ any) { p.line("%s", strings.TrimSuffix(string(text), "\n")) })
	})
}

// valueAt returns nil if the tree has nothing there.
func valueAt(tree json.RawMessage, path settings.Path) any {
	var value any
	_ = json.Unmarshal(tree, &value) // it came as JSON
	for _, key := range path {
		items, _ := value.([]any)
		entries, _ := value.(map[string]any)
		value = entries[key]
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(items) {
			value = items[i]
		}
	}
	return value
}

func (a *app) historyCommand() *cobra.Command {
	return command("history", "List the latest edits", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, (*editing.Service).History, editing.None{}, table("Nothing has been edited.", "ID TIME CHANGED UNDO", func(r editing.Record) []any {
			undo := ""
			if r.Undoable {
				undo = "possible"
			}
			return []any{r.ID, r.Time, strings.Join(r.Changed, ", "), undo}
		}))
	})
}

func (a *app) undoCommand() *cobra.Command {
	return command("undo [ID]", "Take back the latest edit, or the one with an id", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		id, err := parseID(args)
		if err != nil {
			return err
		}
		return perform(ctx, a, (*editing.Service).Undo, editing.EditRef{ID: int64(id)}, func(p *page, record editing.Record) {
			p.line("Undid the change to %s.", strings.Join(record.Changed, ", "))
		})
	})
}
