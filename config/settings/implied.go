package settings

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"roost/channels"
	"roost/config"
	"roost/config/yamledit"
)

// A file may leave things unsaid that adding one line would take away: its only agent, its only
// bot, a list that an entry inherits. They are written down first, so that a change does only what it says.

func (e editor) spellOut(change Change, shapes []*config.Shape) error {
	at := change.Path
	switch {
	case len(at) >= 3 && at.under("agents", "entries") && change.Action != Remove:
		if _, exists := e.before.Agents.Entries[config.AgentID(at[2])]; !exists || change.Action == Create && len(at) == 3 {
			if err := e.document.ListOnlyAgent(e.before); err != nil {
				return err
			}
		}
	case at.under("channels") && !e.yaml.Has("channels"):
		if err := e.document.ListAccounts(e.before); err != nil {
			return err
		}
	}
	if isBot(at) && change.Action != Remove && !e.yaml.Has(at[:4]...) {
		if err := e.nameOnlyBot(channels.Platform(at[1])); err != nil {
			return err
		}
	}
	return e.copyInherited(change, shapes)
}

// isBot reports a path at or below channels.PLATFORM.accounts.ID.
func isBot(at Path) bool { return len(at) >= 4 && at[0] == "channels" && at[2] == "accounts" }

// nameOnlyBot lists a platform's one bot, and names it in the bindings and destinations that mean it.
func (e editor) nameOnlyBot(platform channels.Platform) error {
	only, err := e.before.FindAccount(platform, "")
	if err != nil {
		return nil //nolint:nilerr // with no bot or several, nothing is left unsaid
	}
	if entry := (Path{"channels", string(platform), "accounts", string(only.ID)}); !e.yaml.Has(entry...) {
		if err := e.yaml.Set(mapping(), entry...); err != nil {
			return err
		}
	}
	for _, p := range places(e.yaml) {
		if p.shape.Below("channel") == nil || !p.is(config.SectionKind) || e.yaml.Has(p.path.with("accountId")...) {
			continue
		}
		if channel := e.yaml.Get(p.path.with("channel")...); channel == nil || channel.Value != string(platform) {
			continue
		}
		if err := e.yaml.Set(plainText(string(only.ID)), p.path.with("accountId")...); err != nil {
			return err
		}
	}
	return nil
}

// keepNewBotApart stops a new bot from admitting whomever the platform's first bot admits, by inheriting that bot's keys.
func (e editor) keepNewBotApart(at Path) error {
	if !isBot(at) {
		return nil
	}
	platform, bot := at[:2], at[:4]
	isThisBot := func(a config.Account) bool { return string(a.Platform) == at[1] && string(a.ID) == at[3] }
	firstToken := config.Tokens(channels.Platform(at[1]))[0].Key
	if slices.ContainsFunc(e.before.Accounts(), isThisBot) || !e.yaml.Has(platform.with(firstToken)...) {
		return nil
	}
	closed := []struct {
		key   string
		value *yaml.Node
	}{
		{"dmPolicy", plainText(string(config.Pairing))},
		{"allowFrom", &yaml.Node{Kind: yaml.SequenceNode}},
		{"allowWorkspace", &yaml.Node{Kind: yaml.ScalarNode, Value: "false"}},
		{"password", plainText("")}, // it would go to the new bot's server
		{"groups", mapping()},
		{"channels", mapping()},
		{"guilds", mapping()},
	}
	for _, setting := range closed {
		if !e.yaml.Has(platform.with(setting.key)...) || e.yaml.Has(bot.with(setting.key)...) {
			continue
		}
		if err := e.yaml.Set(setting.value, bot.with(setting.key)...); err != nil {
			return err
		}
	}
	return nil
}

// copyInherited gives an entry its own copy of the list or map that a change reaches into.
// Those are replaced whole, so an entry that stated only the change would lose the rest.
func (e editor) copyInherited(change Change, shapes []*config.Shape) error {
	at := change.Path
	var source Path // where the value at each step would be inherited from; nil outside an heir
	for depth := 1; depth <= len(at); depth++ {
		shape := shapes[depth]
		if source != nil {
			source = source.with(at[depth-1])
		}
		if inherits := shapes[depth-1].Inherits; inherits != nil {
			source = at[:depth-2].with(inherits...)
		}
		reachedInto := depth < len(at) || change.Action == Append
		if source == nil || !reachedInto || shape.Kind == config.SectionKind && shape.Short == "" {
			continue
		}
		own, inherited := e.yaml.Get(at[:depth]...), e.yaml.Get(source...)
		if (own == nil || yamledit.IsNull(own)) && inherited != nil {
			if err := e.yaml.Set(clone(inherited), at[:depth]...); err != nil {
				return err
			}
		}
		source = nil
	}
	return nil
}
