package store

import (
	"time"

	"roost/channels"
)

// The comments give each table's key.
var (
	metaTable     = table[int]{"meta"}
	marksTable    = table[string]{"marks"}      // account, name
	receiptsTable = table[Receipt]{"receipts"}  // id
	seenTable     = table[Seq]{"seen"}          // account, chat, message
	inboxTable    = table[Item]{"inbox"}        // session, id
	turnsTable    = table[Turn]{"turns"}        // session
	sessionsTable = table[Session]{"sessions"}  // session
	historyTable  = table[Message]{"history"}   // session, position
	runsTable     = table[Run]{"runs"}          // id
	outboxTable   = table[Reply]{"outbox"}      // chat, id
	progressTable = table[int]{"progress"}      // reply
	asideTable    = table[Reply]{"aside"}       // id
	requestsTable = table[Pairing]{"requests"}  // account, user
	pairedTable   = table[Pairing]{"paired"}    // account, user
	contactsTable = table[contact]{"contacts"}  // sender
	asksTable     = table[Ask]{"asks"}          // id
	ledgerTable   = table[Usage]{"ledger"}      // day, agent, sender, model, job
	totalsTable   = table[Usage]{"totals"}      // day, payer
	noticesTable  = table[time.Time]{"notices"} // topic

	jobsTable     = table[ScheduledJob]{"jobs"}     // job
	busyJobsTable = table[ScheduledJob]{"busyjobs"} // job; it overrides jobsTable
	jobIndexTable = table[struct{}]{"jobindex"}     // shelf, job
	jobLogTable   = table[LogEntry]{"joblog"}       // job, position

	memoriesTable  = table[Memory]{"memories"}           // id
	scopedTable    = table[struct{}]{"scoped"}           // shelf, id
	digestsTable   = table[Seq]{"digests"}               // shelf, digest of the text
	documentsTable = table[indexedDocument]{"documents"} // agent, name
	passagesTable  = table[Passage]{"passages"}          // id
	shelvesTable   = table[shelfSize]{"shelves"}         // shelf
	postingsTable  = table[block]{"postings"}            // shelf, term, bound; not JSON
	ratesTable     = table[minuteCount]{"rates"}         // sender
	errandsTable   = table[Errand]{"errands"}            // parent session, id
	branchesTable  = table[branch]{"branches"}           // root run, run
	sharesTable    = table[Share]{"shares"}              // holder, owner, name
	previewsTable  = table[Preview]{"previews"}          // run
	chatterTable   = table[[]Remark]{"chatter"}          // chat, thread
	movesTable     = table[channels.ChatID]{"moves"}     // account, new chat
	stuckTable     = table[AsideItem]{"stuck"}           // id
	floorsTable    = table[floor]{"floors"}              // session, position
	aliasesTable   = table[Alias]{"aliases"}             // person, identity
	erasedTable    = table[time.Time]{"erased"}          // digest of a key of seen
	incidentsTable = table[Incident]{"incidents"}        // subject

	treesTable     = table[treeTotal]{"trees"} // root run
	teamsTable     = table[Team]{"teams"}      // name
	seatsTable     = table[Seat]{"seats"}      // session
	teamUsageTable = table[Usage]{"teamUsage"} // team
	boardTable     = table[BoardTask]{"board"} // team, id
	readyTable     = table[TaskID]{"ready"}    // team, owner, rank, id
	mailTable      = table[Mail]{"mail"}       // team, receiver, urgency, id
	teamLogTable   = table[Mail]{"teamLog"}    // team, id
)

func buckets() []bucket {
	return []bucket{
		metaTable.bucket, marksTable.bucket, receiptsTable.bucket, seenTable.bucket, inboxTable.bucket,
		turnsTable.bucket, sessionsTable.bucket, historyTable.bucket, runsTable.bucket, outboxTable.bucket,
		asideTable.bucket, requestsTable.bucket, pairedTable.bucket, contactsTable.bucket, asksTable.bucket,
		ledgerTable.bucket, totalsTable.bucket, noticesTable.bucket, ratesTable.bucket,
		errandsTable.bucket, branchesTable.bucket, sharesTable.bucket,
		previewsTable.bucket, chatterTable.bucket, movesTable.bucket, incidentsTable.bucket,
		stuckTable.bucket, progressTable.bucket, floorsTable.bucket, aliasesTable.bucket, erasedTable.bucket,
		treesTable.bucket, teamsTable.bucket, seatsTable.bucket, teamUsageTable.bucket,
		boardTable.bucket, readyTable.bucket, mailTable.bucket, teamLogTable.bucket,

		jobsTable.bucket, busyJobsTable.bucket, jobIndexTable.bucket, jobLogTable.bucket,

		memoriesTable.bucket, scopedTable.bucket, digestsTable.bucket, documentsTable.bucket,
		passagesTable.bucket, shelvesTable.bucket, postingsTable.bucket,
	}
}
