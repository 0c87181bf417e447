package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	random "math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// maxClockSkew is how far a machine's clock may be from the database's. Due times and deadlines go by each process's own.
const maxClockSkew = 30 * time.Second

// names are a store's own lock and channel. They are random, because any role in the database can use those that it can name.
type names struct {
	lock    uint64
	channel string
}

// migrations take the tables from each version to the next. Once released, a step never changes.
func migrations() []string {
	return []string{fmt.Sprintf(`
		CREATE TABLE roost_schema (version integer NOT NULL, lock bigint NOT NULL, channel text NOT NULL);
		INSERT INTO roost_schema VALUES (0, %d, 'roost_%s');

		-- The queues share this table with the history, so it is vacuumed long before a fifth of it is dead.
		CREATE TABLE roost_rows (key bytea PRIMARY KEY, value bytea NOT NULL)
			WITH (fillfactor = 90, autovacuum_vacuum_scale_factor = 0.02);

		-- A record lives for a minute, which is not worth compressing it for.
		CREATE TABLE roost_log (version bigint PRIMARY KEY, record bytea NOT NULL) WITH (toast_tuple_target = 8160);
		ALTER TABLE roost_log ALTER record SET STORAGE EXTERNAL;
		INSERT INTO roost_log VALUES (0, '\x%x')`,
		random.Int64(), strings.ToLower(rand.Text()), header{stamp: random.Uint64()}.encode())}
}

// prepareDatabase makes or upgrades the tables, and checks the clock.
func prepareDatabase(s *server) (names, error) {
	c, err := s.dial(context.Background(), nil)
	if err != nil {
		return names{}, err
	}
	defer c.close()
	if err := checkClock(c); err != nil {
		return names{}, err
	}
	if err := migrate(c); err != nil {
		return names{}, err
	}
	results, err := c.script(`SELECT lock, channel FROM roost_schema`)
	if err != nil {
		return names{}, err
	}
	row := results[0].Rows[0]
	lock, err := strconv.ParseUint(string(row[0]), 10, 64)
	return names{lock: lock, channel: string(row[1])}, err
}

func checkClock(c *conn) error {
	theirs, err := c.integer(`SELECT extract(epoch FROM clock_timestamp())::bigint`)
	if err != nil {
		return err
	}
	if skew := time.Since(time.Unix(theirs, 0)); math.Abs(skew.Seconds()) > maxClockSkew.Seconds() {
		return fmt.Errorf("this machine's clock is %s from the database's, so jobs would run at the wrong time: set both right", skew.Abs().Round(time.Second))
	}
	return nil
}

// migrate is one transaction, and processes that start together take turns.
func migrate(c *conn) error {
	if _, err := c.script(`BEGIN; SELECT pg_advisory_xact_lock(hashtext('roost schema ' || current_schema()))`); err != nil {
		return err
	}
	version, err := c.integer(`SELECT count(*) FROM pg_tables WHERE tablename = 'roost_schema' AND schemaname = current_schema()`)
	if err == nil && version > 0 {
		version, err = c.integer(`SELECT version FROM roost_schema`)
	}
	if err != nil {
		return err
	}
	steps := migrations()
	if int(version) > len(steps) {
		return fmt.Errorf("its tables have version %d and this roost knows only %d: upgrade roost", version, len(steps))
	}
	for _, step := range steps[version:] {
		if _, err := c.script(step + `; UPDATE roost_schema SET version = version + 1`); err != nil {
			return fmt.Errorf("make the tables: %w", err)
		}
	}
	_, err = c.script(`COMMIT`)
	return err
}

func (c *conn) integer(query string) (int64, error) {
	results, err := c.script(query)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(string(results[0].Rows[0][0]), 10, 64)
}
