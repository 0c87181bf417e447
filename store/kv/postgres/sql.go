package postgres

// statement is SQL that a connection prepares when it first needs it.
type statement string

// sessionSettings hold whatever the server's defaults are.
//
// Each statement must see the latest commits, or one that follows the lock would not see those that it waited for. Every
// query has one right plan, by the primary key, which statistics taken while a table was empty would lead away from.
// A table that is locked, as by VACUUM FULL, is waited for. A listener that has frozen must lose its
// connection, because the server keeps all notifications for it, and refuses commits once they fill its queue.
const sessionSettings = `
	SET default_transaction_isolation = 'read committed';
	SET lock_timeout = 0;
	SET idle_in_transaction_session_timeout = '1min';
	SET tcp_user_timeout = '1min';
	SET plan_cache_mode = force_generic_plan;
	SET enable_seqscan = off;
	SET enable_bitmapscan = off;
	SET jit = off;
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

const (
	begin       statement = `BEGIN`
	beginPinned statement = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`
	commit      statement = `COMMIT`
	ping        statement = `SELECT 1`

	// lock waits half a second for the writers' lock. The nesting orders the three calls, so that no other wait has that limit.
	lock statement = `
		SELECT set_config('lock_timeout', '0', true)
		FROM (SELECT pg_advisory_xact_lock($1) FROM set_config('lock_timeout', '500ms', true)) AS locked`
	// endStalled ends the connection that holds the lock, if its process has been silent for two seconds.
	// No timeout of the server's own covers a process that stopped in the middle of a message.
	endStalled statement = `
		SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = $1
		AND datname = current_database() AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '2s'`

	// readUp and readDown read at most $3 rows from $1 up to $2, and none after the row that brings their values to $4 bytes.
	readUp statement = `
		SELECT key, value FROM (
			SELECT key, value, sum(length(value)) OVER (ORDER BY key ROWS UNBOUNDED PRECEDING) - length(value) AS earlier
			FROM roost_rows WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3
		) AS page WHERE earlier < $4 ORDER BY key`
	readDown statement = `
		SELECT key, value FROM (
			SELECT key, value, sum(length(value)) OVER (ORDER BY key DESC ROWS UNBOUNDED PRECEDING) - length(value) AS earlier
			FROM roost_rows WHERE key >= $1 AND key < $2 ORDER BY key DESC LIMIT $3
		) AS page WHERE earlier < $4 ORDER BY key DESC`
	putRows statement = `
		INSERT INTO roost_rows SELECT * FROM unnest($1::bytea[], $2::bytea[])
		ON CONFLICT (key) DO UPDATE SET value = excluded.value`
	deleteRows statement = `DELETE FROM roost_rows WHERE key = ANY ($1::bytea[])`

	// readLog reads the records from a version on. Of that version's own, which the caller has, it reads only the header.
	readLog statement = `
		SELECT CASE WHEN version = $1 THEN substr(record, 1, 40) ELSE record END
		FROM roost_log WHERE version >= $1 ORDER BY version LIMIT 1000`
	readLatestHeader statement = `SELECT substr(record, 1, 40) FROM roost_log ORDER BY version DESC LIMIT 1`
	readHeaderFrom   statement = `SELECT substr(record, 1, 40) FROM roost_log WHERE version >= $1 ORDER BY version LIMIT 1`
	appendLog        statement = `INSERT INTO roost_log VALUES ($1, $2) RETURNING pg_notify($3, $4)`
	touchRecord      statement = `UPDATE roost_log SET version = version WHERE version = $1`
	trimLog          statement = `DELETE FROM roost_log WHERE version < $1`

	measure statement = `SELECT pg_total_relation_size('roost_rows') + pg_total_relation_size('roost_log')`
)

// logPage is the limit in readLog.
const logPage = 1000
