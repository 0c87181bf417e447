package store

import (
	"fmt"
	"time"

	"roost/channels"
)

// format changes whenever an older release could misread what a newer one stores.
const format = 2

// The comment after each table gives its key. The quoted names are part of the format.
var (
	metaTable = table[int]{"meta"} // name

	// Intake
	marksTable    = table[string]{"marks"}          // account, name
	receiptsTable = table[Receipt]{"receipts"}      // id
	seenTable     = table[Seq]{"seen"}              // account, chat, message, bot if it numbers them
	erasedTable   = table[time.Time]{"erased"}      // digest of a key of seen
	ratesTable    = table[minuteCount]{"rates"}     // sender
	noticesTable  = table[time.Time]{"notices"}     // topic
	chatterTable  = table[[]Remark]{"chatter"}      // chat, thread
	movesTable    = table[channels.ChatID]{"moves"} // account, new chat

	// People
	pairingRequestsTable = table[Pairing]{"requests"}          // account, user
	pairedTable          = table[Pairing]{"paired"}            // account, user
	contactsTable        = table[channels.Address]{"contacts"} // sender
	aliasesTable         = table[Alias]{"aliases"}             // person, identity

	// Sessions and their work
	inboxTable      = table[Item]{"inbox"}       // session, id
	turnsTable      = table[Turn]{"turns"}       // session
	asksTable       = table[Ask]{"asks"}         // id
	asideItemsTable = table[AsideItem]{"stuck"}  // id
	sessionsTable   = table[Session]{"sessions"} // session
	historyTable    = table[Message]{"history"}  // session, position
	floorsTable     = table[floor]{"floors"}     // session, position

	// Runs and delegation
	runsTable     = table[Run]{"runs"}        // id
	branchesTable = table[branch]{"branches"} // root run, run
	treesTable    = table[treeTotal]{"trees"} // root run
	errandsTable  = table[Errand]{"errands"}  // parent session, id
	sharesTable   = table[Share]{"shares"}    // holder, owner, name

	// Delivery
	outboxTable       = table[Reply]{"outbox"}         // chat, id
	progressTable     = table[int]{"progress"}         // reply
	previewsTable     = table[Preview]{"previews"}     // run
	postsTable        = table[Post]{"posts"}           // chat, message
	threadlessTable   = table[time.Time]{"threadless"} // chat, thread
	asideRepliesTable = table[Reply]{"aside"}          // id
	incidentsTable    = table[Incident]{"incidents"}   // subject

	// Spending
	ledgerTable = table[Usage]{"ledger"} // day, agent, sender, model, job
	totalsTable = table[Usage]{"totals"} // day, "agent" or "sender", its id

	// Jobs
	jobsTable     = table[ScheduledJob]{"jobs"}     // job
	busyJobsTable = table[ScheduledJob]{"busyjobs"} // job; it overrides jobsTable
	jobIndexTable = table[struct{}]{"jobindex"}     // shelf, times if it is "due", job
	jobLogTable   = table[LogEntry]{"joblog"}       // job, position

	// Memory, knowledge and their index
	memoriesTable        = table[Memory]{"memories"}           // id
	memoriesByScopeTable = table[struct{}]{"scoped"}           // shelf, id
	digestsTable         = table[Seq]{"digests"}               // shelf, digest of the text
	documentsTable       = table[indexedDocument]{"documents"} // agent, name
	passagesTable        = table[Passage]{"passages"}          // id
	shelvesTable         = table[shelfSize]{"shelves"}         // shelf
	postingsTable        = table[block]{"postings"}            // shelf, term, bound; not JSON

	// Teams
	teamsTable     = table[Team]{"teams"}      // name
	seatsTable     = table[Seat]{"seats"}      // session
	teamUsageTable = table[Usage]{"teamUsage"} // team
	boardTable     = table[BoardTask]{"board"} // team, id
	readyTable     = table[TaskID]{"ready"}    // team, owner, rank, id
	mailTable      = table[Mail]{"mail"}       // team, receiver, "wakes" or "waits", id
	teamLogTable   = table[Mail]{"teamLog"}    // team, id
)

func buckets() []bucket {
	return []bucket{
		metaTable.bucket,
		marksTable.bucket, receiptsTable.bucket, seenTable.bucket, erasedTable.bucket,
		ratesTable.bucket, noticesTable.bucket, chatterTable.bucket, movesTable.bucket,
		pairingRequestsTable.bucket, pairedTable.bucket, contactsTable.bucket, aliasesTable.bucket,
		inboxTable.bucket, turnsTable.bucket, asksTable.bucket, asideItemsTable.bucket,
		sessionsTable.bucket, historyTable.bucket, floorsTable.bucket,
		runsTable.bucket, branchesTable.bucket, treesTable.bucket, errandsTable.bucket, sharesTable.bucket,
		outboxTable.bucket, progressTable.bucket, previewsTable.bucket, postsTable.bucket, threadlessTable.bucket, asideRepliesTable.bucket, incidentsTable.bucket,
		ledgerTable.bucket, totalsTable.bucket,
		jobsTable.bucket, busyJobsTable.bucket, jobIndexTable.bucket, jobLogTable.bucket,
		memoriesTable.bucket, memoriesByScopeTable.bucket, digestsTable.bucket, documentsTable.bucket,
		passagesTable.bucket, shelvesTable.bucket, postingsTable.bucket,
		teamsTable.bucket, seatsTable.bucket, teamUsageTable.bucket, boardTable.bucket,
		readyTable.bucket, mailTable.bucket, teamLogTable.bucket,
	}
}

// prepare checks the format and creates what is missing. On most starts it writes nothing.
func (tx *Tx) prepare() error {
	found := 0
	if metaTable.in(tx) != nil {
		var err error
		if found, _, err = metaTable.get(tx, key("format")); err != nil {
			return err
		}
	}
	if found > format {
		return fmt.Errorf("it has format %d and this roost knows only %d: upgrade roost", found, format)
	}
	for _, name := range buckets() {
		if tx.bolt.Bucket([]byte(name)) == nil {
			if _, err := tx.bolt.CreateBucket([]byte(name)); err != nil {
				return err
			}
			tx.writes++
		}
	}
	if found == format {
		return nil
	}
	return metaTable.put(tx, key("format"), format)
}
