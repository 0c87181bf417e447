package store

import (
	"strings"

	"roost/channels"
)

var claimsTable = table[Claim]{rows{name: "claims"}} // key: resource

// Resource is something that only one node at a time may attend to.
type Resource string

// Chores are what the gateway does once and not on every node, such as pruning.
const Chores Resource = "chores"

const (
	botPrefix  = "bot "
	linePrefix = "line "
)

// BotResource is an account's connection, and the sending of all that goes through it.
func BotResource(account channels.Account) Resource { return Resource(botPrefix + account.String()) }

// LineResource is a request that waits at a terminal's address. Only the node that has the request can answer it.
func LineResource(at channels.Address) Resource { return Resource(linePrefix + ChatOf(at)) }

// TrialResource is a run of `roost compare`, with its files.
func TrialResource(name string) Resource { return Resource("trial " + name) }

// IsLine reports that LineResource made the resource.
func (r Resource) IsLine() bool { return strings.HasPrefix(string(r), linePrefix) }

// lasting resources pass to another node. The others are requests, which end with the process that has them.
func (r Resource) lasting() bool { return r == Chores || strings.HasPrefix(string(r), botPrefix) }

// Claim is a node's hold on a resource.
type Claim struct {
	Node NodeID `json:"node"`
	// Since is an id taken when the node got the resource, so whatever has a lower one is from before then.
	Since Seq `json:"since"`
}

// Claims says which node attends to each resource. In a store that is not shared, the one process attends to all, and nothing is written.
type Claims struct{ tx *Tx }

// Claims gives the operations on resources.
func (tx *Tx) Claims() Claims { return Claims{tx} }

// on returns a resource's claim, and leaves a failure in the transaction.
func (c Claims) on(r Resource) Claim {
	if c.tx.alone() {
		return Claim{}
	}
	claim, _, _ := claimsTable.get(c.tx, keyOf(r))
	return claim
}

// Claimed reports that some node attends to a resource. In a store that is not shared, nothing is claimed.
func (c Claims) Claimed(r Resource) bool { return c.on(r).Node != "" }

// Holds reports that a resource is this process's to attend to.
func (c Claims) Holds(r Resource) bool { return c.on(r).Node == c.tx.self() }

// Of lists a node's resources. A failure is left in the transaction.
func (c Claims) Of(node NodeID) []Resource {
	var resources []Resource
	for k, claim := range claimsTable.records(c.tx, under(nil)) {
		if claim.Node == node {
			resources = append(resources, Resource(k.parts()[0]))
		}
	}
	return resources
}

// Claim marks a request as this node's, until Release or the node's end. It does nothing in a process that is no node.
func (c Claims) Claim(r Resource) error {
	if c.tx.alone() || !c.tx.Cluster().Has(c.tx.self()) {
		return c.tx.err
	}
	return claimsTable.put(c.tx, keyOf(r), Claim{Node: c.tx.self()})
}

// Release ends a Claim.
func (c Claims) Release(r Resource) error {
	if c.tx.alone() {
		return nil
	}
	return claimsTable.delete(c.tx, keyOf(r))
}

// ReleaseLine ends the claim on a line that has closed, unless the node has yet to finish a reply to it.
func (c Claims) ReleaseLine(line Resource) error {
	chat := strings.TrimPrefix(string(line), linePrefix)
	if _, queued, err := outboxTable.first(c.tx, keyOf(chat)); err != nil || queued {
		return err
	}
	return c.Release(line)
}

// AssignBots finds owners for those accounts that have none.
func (c Claims) AssignBots(accounts []channels.Account) error {
	for _, account := range accounts {
		c.assign(BotResource(account))
	}
	return c.tx.err
}

// HandOver gives this node's bots and chores to the others. It must have stopped attending to them.
func (c Claims) HandOver() error {
	if err := c.passOn(c.tx.self(), Resource.lasting); err != nil {
		return err
	}
	return c.tx.announceOutbox()
}

// passOn ends some of the claims of a node that takes no more work.
func (c Claims) passOn(node NodeID, picks func(Resource) bool) error {
	for _, r := range c.Of(node) {
		if !picks(r) {
			continue
		}
		if err := claimsTable.delete(c.tx, keyOf(r)); err != nil {
			return err
		}
		if r.lasting() {
			c.assign(r)
		}
	}
	return c.tx.err
}

// assign returns the claim on a lasting resource. One that has none goes to the serving node with the fewest, if there is any.
// A failure is left in the transaction.
func (c Claims) assign(r Resource) Claim {
	claim := c.on(r)
	if claim.Node != "" || c.tx.alone() {
		return claim
	}
	held := map[NodeID]int{}
	for k, other := range claimsTable.records(c.tx, under(nil)) {
		if Resource(k.parts()[0]).lasting() {
			held[other.Node]++
		}
	}
	for _, v := range c.tx.Runners().vacancies() {
		if claim.Node == "" || held[v.node] < held[claim.Node] {
			claim.Node = v.node
		}
	}
	if claim.Node != "" {
		claim.Since, _ = c.tx.NextSeq()
		_ = claimsTable.put(c.tx, keyOf(r), claim)
		c.tx.Raise(ClusterChanged)
	}
	return claim
}

// deliveryOf is the resource whose owner sends to an address. A reply that comes after its terminal has gone is a chore.
func (c Claims) deliveryOf(to channels.Address) Resource {
	if !to.Traits().Fleeting {
		return BotResource(to.Account)
	}
	if line := LineResource(to); c.Claimed(line) {
		return line
	}
	return Chores
}

// Delivers reports that this process is the one to send to an address.
func (c Claims) Delivers(to channels.Address) bool { return c.tx.alone() || c.Holds(c.deliveryOf(to)) }

// Inherited reports that a reply was queued while another node had its account, so that one may have sent it.
func (c Claims) Inherited(reply Reply) bool {
	return !c.tx.alone() && reply.ID < c.on(c.deliveryOf(reply.To)).Since
}
