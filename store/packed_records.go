package store

import (
	"roost/channels"
	"roost/config"
)

// This file lists the packed fields of each record. packing.go has the format.

func (i *Item) pack(p *packer) {
	packNumber(p, &i.ID)
	packText(p, &i.Kind)
	packText(p, &i.Session)
	packText(p, &i.Agent)
	packTime(p, &i.At)
	packText(p, &i.Text)
	packNumber(p, &i.WordBytes)
	packRequester(p, &i.From)
	packAddress(p, &i.ReplyTo)
	packText(p, &i.Message)
	packText(p, &i.Bot)
	packText(p, &i.Attention)
	packText(p, &i.Origin.Zone)
}

func packRequester(p *packer, r *Requester) {
	packText(p, &r.Sender)
	packText(p, &r.Name)
	packNumber(p, &r.Role)
	if r.Role < 0 || r.Role > config.Owner {
		p.in.broken = true
	}
	packList(p, &r.Scopes, packText)
	packText(p, &r.Identity.User)
	packText(p, &r.Identity.Guild)
	packList(p, &r.Identity.Roles, packText)
	packText(p, &r.Identity.Team)
}

func packAddress(p *packer, a *channels.Address) {
	packText(p, &a.Platform)
	packText(p, &a.ID)
	packText(p, &a.Chat)
	packText(p, &a.Thread)
	packText(p, &a.User)
}

func (r *Receipt) pack(p *packer) {
	packNumber(p, &r.ID)
	packTime(p, &r.At)
	packAddress(p, &r.Address)
	packText(p, &r.Message)
	packText(p, &r.Bot)
	packText(p, &r.Sender)
	packText(p, &r.Disposition)
	packText(p, &r.Reason)
	packText(p, &r.Agent)
	packText(p, &r.Session)
	packNumber(p, &r.Run)
}

func (s *Session) pack(p *packer) {
	packText(p, &s.Key)
	packNumber(p, &s.Floor)
	packNumber(p, &s.Length)
	packText(p, &s.Summary)
	packFlag(p, &s.Exposed)
	packNumber(p, &s.Epoch)
	packText(p, &s.ChatTitle)
	packTime(p, &s.Called)
	packText(p, &s.For)
	packTime(p, &s.Updated)
}

func (r *Run) pack(p *packer) {
	packNumber(p, &r.ID)
	packNumber(p, &r.Root)
	packNumber(p, &r.Parent)
	packText(p, &r.Job)
	packText(p, &r.Member)
	packText(p, &r.Session)
	packText(p, &r.Agent)
	packText(p, &r.Trigger)
	packText(p, &r.Sender)
	packText(p, &r.Model)
	packList(p, &r.Steps, packStep)
	packUsage(p, &r.Usage)
	packTime(p, &r.Started)
	packTime(p, &r.Ended)
	packText(p, &r.Outcome)
	packText(p, &r.Input)
	packText(p, &r.Output)
	packTime(p, &r.Delivery.At)
}

func packStep(p *packer, s *Step) {
	packText(p, &s.Model)
	packText(p, &s.Tool)
	packText(p, &s.Media)
	packTime(p, &s.At)
	packNumber(p, &s.Took)
	packNumber(p, &s.Tokens)
	packFlag(p, &s.Failed)
}

func packUsage(p *packer, u *Usage) {
	for _, count := range u.counts() {
		packNumber(p, count)
	}
	packFloat(p, &u.Dollars)
	packFlag(p, &u.Estimated)
}

func (r *Reply) pack(p *packer) {
	packNumber(p, &r.ID)
	packAddress(p, &r.To)
	packText(p, &r.Quoting)
	packText(p, &r.Bot)
	packText(p, &r.Markdown)
	packText(p, &r.Tone)
	packNumber(p, &r.Run)
	packText(p, &r.For)
	packTime(p, &r.Queued)
}

func (post *Post) pack(p *packer) {
	packAddress(p, &post.Address)
	packText(p, &post.Message)
	packNumber(p, &post.Run)
	packTime(p, &post.At)
	packText(p, &post.Bot)
}
