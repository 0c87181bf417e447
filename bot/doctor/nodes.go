package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/bot/cluster"
	"roost/config"
	"roost/store"
)

// slowRoundTrip is more than a database in the same region takes. Each commit holds the one write lock for about a round trip.
const slowRoundTrip = 5 * time.Millisecond

// clusterProbes check a store in PostgreSQL, and the nodes that share it.
func (s *Service) clusterProbes() []probe {
	if !s.Store.Shared() {
		return nil
	}
	return []probe{{"database", s.examineDatabase}, {"nodes", s.examineNodes}}
}

func (s *Service) examineDatabase(context.Context) []Finding {
	connection, err := s.Store.Inspect()
	if err != nil {
		return []Finding{fault(err.Error(), "check store.url, and that the database is running")}
	}
	return judgeConnection(connection)
}

func judgeConnection(c store.Connection) []Finding {
	trip := fmt.Sprintf("a round trip to %s takes %.1f ms", c.Server, c.RoundTrip.Seconds()*1000)
	findings := []Finding{fine("%s", trip)}
	if c.RoundTrip > slowRoundTrip {
		findings = []Finding{warning(trip+", which every write of every node waits for", "run the nodes in the same region as the database")}
	}
	if !c.Encrypted && !c.Local {
		findings = append(findings, warning("the connection is not encrypted, and carries every conversation", "add sslmode=verify-full to store.url"))
	}
	if !c.HasCredentials {
		findings = append(findings, warning("it lets Roost in without a password, and so would let in an agent's command that can reach it",
			"give the role a password, require that in pg_hba.conf, and add it to store.url"))
	}
	if !c.Syncs {
		findings = append(findings, warning("it runs with fsync off, so a power cut can lose acknowledged messages", "set fsync = on in postgresql.conf"))
	}
	return findings
}

func (s *Service) examineNodes(context.Context) []Finding {
	members, err := s.Node.Members()
	if err != nil {
		return []Finding{fault(err.Error(), "check store.url, and that the database is running")}
	}
	return judgeNodes(members)
}

func judgeNodes(members []cluster.Member) []Finding {
	var findings []Finding
	for _, m := range members {
		if m.State == cluster.Dead {
			findings = append(findings, warning(fmt.Sprintf("%s has died, and no other node has taken over its work yet", m.ID), "start a node, if none is running"))
			continue
		}
		owns := cmp.Or(strings.Join(m.Owns(), ", "), "no bot")
		findings = append(findings, fine("%s (%s, version %s) has %s; busy sessions: %d", m.ID, m.State, m.Version, owns, m.Sessions))
	}
	serving := cluster.ServingOf(members)
	switch len(serving) {
	case 0:
		return append(findings, warning("no node is serving", "start them with `roost run`"))
	case 1:
		return append(findings, warning("only one node is serving, so nothing answers while it is down", "start another with `roost run`"))
	}
	var versions []string
	for _, m := range serving {
		if !slices.Contains(versions, m.Version) {
			versions = append(versions, m.Version)
		}
	}
	if len(versions) > 1 {
		findings = append(findings, warning("they run different versions: "+strings.Join(versions, ", "), "finish the upgrade, one node at a time"))
	}
	return findings
}

// examineLeftovers looks for what `roost store move` has left, which no retention rule prunes.
func examineLeftovers(home config.Home) []Finding {
	var findings []Finding
	if store.MoveUnfinished(home) {
		findings = append(findings, warning("a move has not finished, and has left rows in PostgreSQL",
			"stop the gateway, set store.url, and run `roost store move` to go there, or `roost store move --to file` to delete them"))
	}
	copies, _ := store.OldCopies(home) // a folder that cannot be read has kept the store from opening
	for _, file := range copies {
		findings = append(findings, warning(file+" is an old copy of the records, which is never pruned", "delete it when you are sure of the move"))
	}
	return findings
}
