package tools

import (
	"roost/agents/workspace"
	"roost/store"
)

// loadLogins keeps apart, in a group, what a requester's own logins bring. The group reads the
// answer, but the next person to ask must not have the mailbox that it was drawn from.
func (c *Caller) loadLogins(tx *store.Tx) error {
	if c.Item.Kind == store.Teamwork && c.Item.Origin.Team != "" {
		if err := c.addTeamRequester(tx); err != nil {
			return err
		}
	}
	from := &c.Item.From
	if len(from.Scopes) == 0 || !from.Scopes[0].IsGroup() {
		return nil
	}
	for _, holder := range from.Holders() {
		logins, err := tx.Logins(holder)
		if err != nil {
			return err
		}
		for _, login := range logins {
			server, exists := c.Config.Agents.Entries[login.Agent].MCP.Servers[login.Server]
			if !exists || holder == store.Owners && server.OAuth.Shared {
				continue
			}
			c.PrivateTo = holder
			c.Folders.Results.Path += workspace.OwnResultsSuffix(holder)
			return nil
		}
	}
	return nil
}

// addTeamRequester is needed because a teammate who was woken for one person may be given a second person's task before that turn ends.
func (c *Caller) addTeamRequester(tx *store.Tx) error {
	team, _, err := tx.Team(c.Item.Origin.Team)
	if err != nil {
		return err
	}
	c.Item.From = c.Item.From.Alongside(team.Request.From)
	return nil
}
