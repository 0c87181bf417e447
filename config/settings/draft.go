package settings

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"roost/config"
	"roost/config/yamledit"
	"roost/internal/invalid"
)

// variablePrefix marks the variables that an edit made, and that may go once nothing names them.
const variablePrefix = "ROOST_SAVED_"

// Rewrite drafts a whole new text, in which the placeholders of Text stand for their secrets.
func (f *File) Rewrite(text string) (config.Draft, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	restored, unknown := f.mask.restore(text)
	if unknown != "" {
		return config.Draft{}, f.placeholderProblem(text, unknown, "stands for no secret of this file")
	}
	next, err := Open(f.home, restored)
	if err != nil {
		return config.Draft{}, err
	}
	toCheck := text
	if _, err := f.Load(); err != nil {
		toCheck = f.mask.withoutMended(text)
	}
	if moved := f.mask.uncovered(toCheck, next.Text()); moved != "" {
		return config.Draft{}, f.placeholderProblem(text, moved, wouldShow)
	}
	return f.draft(strings.ReplaceAll(restored, "\n", yamledit.Newline(f.text)))
}

const wouldShow = "would show its secret here: leave it under its key, or delete it"

func (f *File) placeholderProblem(text, placeholder, what string) config.Problems {
	before, _, _ := strings.Cut(text, placeholder)
	return config.Problems{{File: f.home.ConfigFile, Line: strings.Count(before, "\n") + 1, Message: placeholder + " " + what}}
}

// draft checks a new text, and moves its new secrets to variables.
func (f *File) draft(text string) (config.Draft, error) {
	next, err := Open(f.home, text)
	if err != nil {
		return config.Draft{}, err
	}
	if _, err := next.Load(); err != nil {
		return config.Draft{}, f.Conceal(err)
	}
	if err := f.checkNothingShown(next); err != nil {
		return config.Draft{}, err
	}
	stood := map[string]bool{}
	if f.document != nil {
		for _, p := range literalSecrets(f.document) {
			stood[strings.Join(p.path.with(p.node.Value), "\x00")] = true
		}
	}
	draft := config.Draft{Variables: map[string]string{}}
	for _, p := range literalSecrets(next.document) {
		if stood[strings.Join(p.path.with(p.node.Value), "\x00")] {
			continue
		}
		name := f.freshVariable(p.path, draft.Variables)
		draft.Variables[name] = strings.TrimSpace(unescape(p.node.Value))
		if err := refer(next.document, p.path, "${"+name+"}"); err != nil {
			return config.Draft{}, err
		}
	}
	if err := f.moveEmbedded(next.document, draft.Variables); err != nil {
		return config.Draft{}, err
	}
	draft.Text = next.document.Text()
	return draft, nil
}

// refer writes a value that names variables.
func refer(document *yamledit.Document, at Path, value string) error {
	reference := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
	if err := document.Set(reference, at...); err != nil {
		return at.problem("the secret cannot be moved to .env: " + err.Error())
	}
	return nil
}

// moveEmbedded moves the new secrets of arguments and addresses to variables.
// It also moves an old one that has lost its flag, and so would no longer be known for a secret,
// and a private argument that has come to stand where it would be shown.
func (f *File) moveEmbedded(next *yamledit.Document, variables map[string]string) error {
	all := places(next)
	private := privateArguments(all)
	for _, c := range carriers(all) {
		value := c.node.Value
		isAddress := c.is(config.TextKind) && !strings.ContainsFunc(value, unicode.IsSpace)
		if !c.path.inArguments() && !isAddress {
			continue
		}
		moving := slices.DeleteFunc(c.secrets, func(span yamledit.Span) bool {
			secret := value[span.Start:span.End]
			return onlyRefers(secret) || strings.Contains(secret, "${") || f.mask.hasEmbedded(secret)
		})
		wasHidden := f.mask.hasEmbedded(value) || private[c.node] == "" && slices.Contains(f.mask.private, value) && !strings.Contains(value, "${")
		if len(c.secrets) == 0 && wasHidden && !f.showsAnywhere(value) {
			moving = []yamledit.Span{{End: len(value)}}
		}
		for _, span := range slices.Backward(moving) {
			name := f.freshVariable(c.path, variables)
			variables[name] = value[span.Start:span.End]
			value = value[:span.Start] + "${" + name + "}" + value[span.End:]
		}
		if value == c.node.Value {
			continue
		}
		if err := refer(next, c.path, value); err != nil {
			return err
		}
	}
	return nil
}

// showsAnywhere reports a value that the file's text has in sight.
func (f *File) showsAnywhere(value string) bool {
	return strings.Contains(patterns().placeholder.ReplaceAllString(f.mask.text, ""), value)
}

func literalSecrets(document *yamledit.Document) []place {
	return slices.DeleteFunc(places(document), func(p place) bool {
		return !p.is(config.SecretKind) || onlyRefers(p.node.Value) || len(variablesIn(p.node.Value)) > 0
	})
}

// freshVariable names a secret after its place. The name is never one in use, so that the
// earlier secret is still there if the edit is undone, and no other place changes with this one.
func (f *File) freshVariable(at Path, drafted map[string]string) string {
	var words []string
	for _, key := range at {
		if !slices.Contains([]string{"agents", "entries", "channels", "accounts", "models", "providers", "servers"}, key) {
			words = append(words, upperSnake(key))
		}
	}
	stem := variablePrefix + strings.Join(words, "_")
	name := stem
	for n := 2; f.variables[name] != "" || drafted[name] != "" || os.Getenv(name) != ""; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	return name
}

// upperSnake turns botToken into BOT_TOKEN.
func upperSnake(key string) string {
	var out strings.Builder
	var last rune
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			out.WriteByte('_')
		}
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = '_'
		}
		out.WriteRune(unicode.ToUpper(r))
		last = r
	}
	return out.String()
}

// SavedVariables names the variables in a text that an edit made.
func SavedVariables(text string) []string {
	return slices.DeleteFunc(variablesIn(text), func(name string) bool { return !strings.HasPrefix(name, variablePrefix) })
}

// checkNothingShown refuses a text that newly puts a secret, or its variable, where pages and models would read it.
func (f *File) checkNothingShown(next *File) error {
	shown := next.shownValues()
	shownBefore := f.shownAlready(next, shown)
	for _, secret := range f.knownSecrets(next) {
		holds := func(v shownValue) bool { return strings.Contains(v.text, secret) }
		if i := slices.IndexFunc(shown, holds); i >= 0 && !slices.ContainsFunc(shownBefore, holds) {
			message := "this would show a secret to whoever reads the setting: put secrets only under keys such as apiKey, env and headers"
			return config.Problems{{File: f.home.ConfigFile, Line: shown[i].node.Line, Key: shown[i].path.String(), Message: message}}
		}
	}
	return nil
}

// shownAlready is the file's shown values. A text that is not YAML has none to read, so the next text's count if their lines are not new.
func (f *File) shownAlready(next *File, shown []shownValue) []shownValue {
	if f.document != nil {
		return f.shownValues()
	}
	lines := strings.Split(next.text, "\n")
	return slices.DeleteFunc(slices.Clone(shown), func(v shownValue) bool {
		return !strings.Contains(f.text, strings.TrimSpace(lines[min(v.node.Line, len(lines))-1]))
	})
}

// knownSecrets are the credentials of the file and of the variables that either text names.
func (f *File) knownSecrets(next *File) []string {
	secrets := slices.Clone(f.mask.credentials)
	for _, value := range next.variables {
		if slices.Contains(next.mask.credentials, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// shownValue is a value that is no secret, with the values of its variables after it.
type shownValue struct {
	place
	text string
}

func (f *File) shownValues() []shownValue {
	var values []shownValue
	for _, p := range places(f.document) {
		// A program's arguments and a request's body have no other way to carry a key, and pages get them with the key hidden.
		passedOn := p.is(config.JSONKind) || slices.Contains(p.path, "args") || slices.Contains(p.path, "command")
		if p.node.Kind != yaml.ScalarNode || p.shape == nil || p.is(config.SecretKind) || passedOn {
			continue
		}
		text := p.node.Value
		for _, name := range variablesIn(p.node.Value) {
			text += " " + f.variables[name]
		}
		values = append(values, shownValue{p, text})
	}
	return values
}

// Expect refuses if the file is no longer the one that was read. An empty version expects nothing.
func (f *File) Expect(version Version) error {
	if version != "" && version != f.Version() {
		return invalid.Errorf("the config file has changed since you opened it, so nothing was saved")
	}
	return nil
}
