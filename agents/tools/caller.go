package tools

import (
	"cmp"
	"slices"

	"roost/agents/documents"
	"roost/agents/picture"
	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// Caller is the turn that a tool works for. Tools do not change it.
type Caller struct {
	Config *config.Config
	Store  *store.Store
	// Documents reads files within the limits that all turns share.
	Documents *documents.Reader
	// Pictures and Media are set while a turn runs.
	Pictures *picture.Scaler
	Media    MediaModels
	// Item holds the agent, the requester and the reply address.
	Item    store.Item
	Run     store.Seq
	Session store.Session
	Folders workspace.Folders
	// Team and Member are set while the session is a member of a team.
	Team   *store.Team
	Member store.Member
	// Checkout is set for those in a coding team, and for their sub-agents.
	Checkout *store.Checkout
	// SeveralSenders reports that the turn answers several people at once, of whom Item names only one.
	SeveralSenders bool
	// PageSize is how many bytes of a result the model is shown at once.
	PageSize int
	// Approved reports that an owner has agreed to this very call.
	Approved bool
	// Exposed reports that the model has outside text in its sight. What it writes for others to read inherits that.
	Exposed bool
	// PrivateTo is set in a group if the requester holds a login that is not everyone's, with this agent or another.
	PrivateTo store.Holder
	// Allowed are the accounts that the requester has let this turn use.
	Allowed []store.Target
	// OnGrant reports that this very call goes ahead unseen, because its site has been granted.
	OnGrant bool
}

// NewCaller is a caller that works on an item, with its agent's own folders.
func NewCaller(c *config.Config, s *store.Store, item store.Item) *Caller {
	return &Caller{Config: c, Store: s, Item: item, Folders: FoldersOf(c, item)}
}

// Load adds what the store has to say as things stand: shared folders, logins, and membership of a team.
func (c *Caller) Load() error {
	unloaded := *c
	return c.Store.View(func(tx *store.Tx) error {
		*c = unloaded // a read may run again, and the steps below add to what is there
		if err := c.loadShares(tx); err != nil {
			return err
		}
		if spec := c.Item.Spec; spec != nil && spec.Checkout != nil {
			c.Enter(*spec.Checkout)
		}
		if err := c.loadLogins(tx); err != nil {
			return err
		}
		return c.loadTeam(tx)
	})
}

func (c *Caller) loadShares(tx *store.Tx) error {
	if !c.MayRead(config.SharedFolders) {
		return nil
	}
	shares, err := tx.Shares(c.Item.Agent)
	if err != nil {
		return err
	}
	var folders []workspace.Folder
	for _, share := range shares {
		worksForOwner := c.Item.Spec != nil && slices.Contains(c.Item.Spec.Callers, share.Owner)
		if share.Standing || worksForOwner {
			folders = append(folders, workspace.SharedFolder(c.Config.Home, share))
		}
	}
	c.Folders.Shared = folders
	return nil
}

func (c *Caller) loadTeam(tx *store.Tx) error {
	membership, isMember, err := tx.Membership(c.Item.Session)
	if err != nil || !isMember {
		return err
	}
	return c.joinTeam(tx, membership)
}

func (c *Caller) joinTeam(tx *store.Tx, membership store.Membership) error {
	team, _, err := tx.Team(membership.Team)
	if err != nil {
		return err
	}
	if member := team.Member(membership.Member); member != nil {
		c.Team = &team
		c.Member = *member
	}
	return nil
}

// MayRead reports whether the caller's requester may read some of the agent's material.
func (c *Caller) MayRead(material config.Material) bool {
	return c.Config.MayRead(c.Item.Agent, c.Item.From.Standing(c.Config), material)
}

// Leads reports that the caller is the lead of a team.
func (c *Caller) Leads() bool { return c.Team != nil && c.Team.Lead == c.Member.Name }

// Agent is the settings of the agent that calls.
func (c *Caller) Agent() config.Agent { return c.Config.Agents.Entries[c.Item.Agent] }

// Origin is the request that the caller's work stems from, with nothing left unset.
func (c *Caller) Origin() store.Origin {
	origin := c.Item.Origin
	origin.Run = cmp.Or(origin.Run, c.Run)
	origin.Session = cmp.Or(origin.Session, c.Item.Session)
	origin.Tokens = cmp.Or(origin.Tokens, c.Config.Agents.Entries[c.Item.Agent].Budget.TokensPerTurn)
	if c.Team != nil {
		origin.Team = c.Team.Name
	}
	return origin
}

// NeedsState is Tool.Unavailable for a tool whose purpose is to leave something behind.
func NeedsState(c *Caller) string {
	if c.Item.From.Stateless() {
		return "a request to /v1 leaves nothing behind"
	}
	return ""
}
