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
	metaTable = table[int]{rows{name: "meta"}} // name

	// Intake
	marksTable    = table[string]{rows{name: "marks"}}                      // account, name
	receiptsTable = table[Receipt]{rows{name: "receipts", ascending: true}} // id
	seenTable     = table[Seq]{rows{name: "seen"}}                          // account, chat, message, bot if it numbers them
	erasedTable   = table[time.Time]{rows{name: "erased"}}                  // digest of a key of seen
	ratesTable    = table[minuteCount]{rows{name: "rates"}}                 // sender
	noticesTable  = table[time.Time]{rows{name: "notices"}}                 // topic
	chatterTable  = table[[]Remark]{rows{name: "chatter"}}                  // chat, thread
	movesTable    = table[channels.ChatID]{rows{name: "moves"}}             // account, new chat

	// People
	pairingRequestsTable = table[Pairing]{rows{name: "requests"}}          // account, user
	pairedTable          = table[Pairing]{rows{name: "paired"}}            // account, user
	contactsTable        = table[channels.Address]{rows{name: "contacts"}} // sender
	aliasesTable         = table[Alias]{rows{name: "aliases"}}             // person, identity

	// Sessions and their work
	inboxTable      = table[Item]{rows{name: "inbox"}}       // session, id
	turnsTable      = table[Turn]{rows{name: "turns"}}       // session
	asksTable       = table[Ask]{rows{name: "asks"}}         // id
	asideItemsTable = table[AsideItem]{rows{name: "stuck"}}  // id
	sessionsTable   = table[Session]{rows{name: "sessions"}} // session
	historyTable    = table[Message]{rows{name: "history"}}  // session, position
	floorsTable     = table[floor]{rows{name: "floors"}}     // session, position

	// Runs and delegation
	runsTable     = table[Run]{rows{name: "runs", ascending: true}} // id
	branchesTable = table[branch]{rows{name: "branches"}}           // root run, run
	treesTable    = table[treeTotal]{rows{name: "trees"}}           // root run
	errandsTable  = table[Errand]{rows{name: "errands"}}            // parent session, id
	sharesTable   = table[Share]{rows{name: "shares"}}              // holder, owner, name

	// Delivery
	outboxTable       = table[Reply]{rows{name: "outbox"}}         // chat, id
	progressTable     = table[int]{rows{name: "progress"}}         // reply
	previewsTable     = table[Preview]{rows{name: "previews"}}     // run
	postsTable        = table[Post]{rows{name: "posts"}}           // chat, message
	threadlessTable   = table[time.Time]{rows{name: "threadless"}} // chat, thread
	asideRepliesTable = table[Reply]{rows{name: "aside"}}          // id
	incidentsTable    = table[Incident]{rows{name: "incidents"}}   // subject

	// Spending
	ledgerTable = table[Usage]{rows{name: "ledger"}} // day, agent, sender, model, job
	totalsTable = table[Usage]{rows{name: "totals"}} // day, "agent" or "sender", its id

	// Jobs
	jobsTable     = table[ScheduledJob]{rows{name: "jobs"}}     // job
	busyJobsTable = table[ScheduledJob]{rows{name: "busyjobs"}} // job; it overrides jobsTable
	jobIndexTable = table[struct{}]{rows{name: "jobindex"}}     // shelf, times if it is "due", job
	jobLogTable   = table[LogEntry]{rows{name: "joblog"}}       // job, position

	// Memory, knowledge and their index
	memoriesTable        = table[Memory]{rows{name: "memories", ascending: true}}  // id
	memoriesByScopeTable = table[struct{}]{rows{name: "scoped"}}                   // shelf, id
	digestsTable         = table[Seq]{rows{name: "digests"}}                       // shelf, digest of the text
	documentsTable       = table[indexedDocument]{rows{name: "documents"}}         // agent, name
	passagesTable        = table[Passage]{rows{name: "passages", ascending: true}} // id
	shelvesTable         = table[shelfSize]{rows{name: "shelves"}}                 // shelf
	postingsTable        = table[block]{rows{name: "postings"}}                    // shelf, term, bound; not JSON

	// Teams
	teamsTable     = table[Team]{rows{name: "teams"}}      // name
	seatsTable     = table[Seat]{rows{name: "seats"}}      // session
	teamUsageTable = table[Usage]{rows{name: "teamUsage"}} // team
	boardTable     = table[BoardTask]{rows{name: "board"}} // team, id
	readyTable     = table[TaskID]{rows{name: "ready"}}    // team, owner, rank, id
	mailTable      = table[Mail]{rows{name: "mail"}}       // team, receiver, "wakes" or "waits", id
	teamLogTable   = table[Mail]{rows{name: "teamLog"}}    // team, id
)

// declaration is a table as the schema lists it.
type declaration struct {
	table interface {
		create(*Tx) error
		examine(*Tx) (int, error)
	}
}

func schema() []declaration {
	return []declaration{
		{table: metaTable},
		{table: marksTable},
		{table: receiptsTable},
		{table: seenTable},
		{table: erasedTable},
		{table: ratesTable},
		{table: noticesTable},
		{table: chatterTable},
		{table: movesTable},
		{table: pairingRequestsTable},
		{table: pairedTable},
		{table: contactsTable},
		{table: aliasesTable},
		{table: inboxTable},
		{table: turnsTable},
		{table: asksTable},
		{table: asideItemsTable},
		{table: sessionsTable},
		{table: historyTable},
		{table: floorsTable},
		{table: runsTable},
		{table: branchesTable},
		{table: treesTable},
		{table: errandsTable},
		{table: sharesTable},
		{table: outboxTable},
		{table: progressTable},
		{table: previewsTable},
		{table: postsTable},
		{table: threadlessTable},
		{table: asideRepliesTable},
		{table: incidentsTable},
		{table: ledgerTable},
		{table: totalsTable},
		{table: jobsTable},
		{table: busyJobsTable},
		{table: jobIndexTable},
		{table: jobLogTable},
		{table: memoriesTable},
		{table: memoriesByScopeTable},
		{table: digestsTable},
		{table: documentsTable},
		{table: passagesTable},
		{table: shelvesTable},
		{table: postingsTable},
		{table: teamsTable},
		{table: seatsTable},
		{table: teamUsageTable},
		{table: boardTable},
		{table: readyTable},
		{table: mailTable},
		{table: teamLogTable},
	}
}

// prepare checks the format and creates what is missing. On most starts it writes nothing.
func (tx *Tx) prepare() error {
	for _, d := range schema() {
		if err := d.table.create(tx); err != nil {
			return err
		}
	}
	found, _, err := metaTable.get(tx, key("format"))
	if err != nil || found == format {
		return err
	}
	if found > format {
		return fmt.Errorf("it has format %d and this roost knows only %d: upgrade roost", found, format)
	}
	return metaTable.put(tx, key("format"), format)
}
