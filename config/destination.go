package config

import "roost/channels"

// Destination is a chat that the operator has named.
type Destination struct {
	Channel channels.Platform  `yaml:"channel" json:"channel"`
	Account channels.AccountID `yaml:"accountId" json:"accountId"`
	Peer    channels.Peer      `yaml:"peer" json:"peer"`
}

// Address is where to send.
func (d Destination) Address() channels.Address {
	return channels.AddressOf(channels.Account{Platform: d.Channel, ID: d.Account}, d.Peer)
}

// ResolveDestination checks a destination, and fills in an omitted account.
func (c *Config) ResolveDestination(d Destination) (Destination, error) {
	account, err := c.FindAccount(d.Channel, d.Account)
	if err != nil {
		return d, err
	}
	d.Account = account.ID
	return d, CheckPeer(d.Channel, d.Peer)
}

func (c *Config) resolveAgentDestinations() {
	for id, agent := range c.Agents.Entries {
		for name, written := range agent.Destinations {
			resolved, err := c.ResolveDestination(written)
			agent.Destinations[name] = resolved
			if err != nil {
				c.source.fault(c.agentKey(id, "destinations."+name), "%v", err)
			}
		}
	}
}
