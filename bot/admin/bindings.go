package admin

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"roost/bot/doctor"
	"roost/config"
)

// BindingInfo is a binding with its number in the file, counted from 1.
type BindingInfo struct {
	Number int `json:"binding"`
	config.Binding
	// Warnings, for a binding that has just been made, are what `roost check` would say of it.
	Warnings []string `json:"warnings,omitempty"`
}

func (g *Service) Bindings(context.Context, None) ([]BindingInfo, error) {
	infos := []BindingInfo{}
	for i, binding := range g.Current.Config().Bindings {
		infos = append(infos, BindingInfo{Number: i + 1, Binding: binding})
	}
	return infos, nil
}

// Bind adds a binding, or points the one with the same match at the new agent.
func (g *Service) Bind(_ context.Context, binding config.Binding) (BindingInfo, error) {
	c := g.Current.Config()
	if _, err := c.Agents.Find(binding.Agent); err != nil {
		return BindingInfo{}, err
	}
	if binding.Match.Account != config.Any {
		account, err := c.FindAccount(binding.Match.Channel, binding.Match.Account)
		if err != nil {
			return BindingInfo{}, err
		}
		binding.Match.Account = account.ID
	}
	info := BindingInfo{Binding: binding}
	err := g.EditConfig(func(d *config.Document) (err error) {
		info.Number, err = WriteBinding(d, c, binding)
		return err
	})
	for _, warning := range doctor.Warnings(g.Current.Config()) {
		if strings.HasPrefix(warning.Key, fmt.Sprintf("bindings[%d]", info.Number-1)) {
			info.Warnings = append(info.Warnings, warning.Message)
		}
	}
	return info, err
}

// WriteBinding returns the binding's number.
func WriteBinding(d *config.Document, c *config.Config, binding config.Binding) (int, error) {
	if i := slices.IndexFunc(c.Bindings, func(b config.Binding) bool { return b.Match.String() == binding.Match.String() }); i >= 0 {
		return i + 1, d.Set(binding.Agent, "bindings", strconv.Itoa(i), "agentId")
	}
	return len(c.Bindings) + 1, d.Append(binding, "bindings")
}

// Unbind removes the binding with a number.
func (g *Service) Unbind(_ context.Context, ref Ref) (BindingInfo, error) {
	bindings, i := g.Current.Config().Bindings, int(ref.ID)-1
	if i < 0 || i >= len(bindings) {
		return BindingInfo{}, fmt.Errorf("there is no binding %d; `roost bind list` numbers them", ref.ID)
	}
	return BindingInfo{Number: i + 1, Binding: bindings[i]}, g.EditConfig(func(d *config.Document) error { return d.Delete("bindings", strconv.Itoa(i)) })
}
