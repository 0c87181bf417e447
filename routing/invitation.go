package routing

import (
	"roost/channels"
	"roost/config"
)

// Declines returns why a bot should not enter the chat to which a person has invited it, or "" if it should.
// paired says whether an owner has paired that person with the account.
// An invitation that is Addressed asks for more: that the person would be answered, and not only get a pairing code.
func (r *Router) Declines(invitation channels.Message, paired bool) (reason string) {
	d := r.Admit(invitation, paired)
	account := r.accounts[invitation.Address.Account]
	if invitation.Address.Direct() || !account.Enabled {
		if d.Outcome == Refused || d.Outcome == Unpaired && invitation.Addressed {
			return d.Reason
		}
		return ""
	}
	// The entry "*" gives terms to the groups that the bot is in. It does not let strangers choose those.
	group, listed := account.Groups[invitation.Address.Chat]
	known := paired || account.allowFrom[invitation.Sender.ID] || r.config.People[d.Person].Role >= config.Member
	switch {
	case listed && !group.Open():
		return "the group is listed with enabled: false"
	case !listed && !known:
		return "the group is not listed for this account, and the sender is neither an owner nor a member"
	default:
		return ""
	}
}
