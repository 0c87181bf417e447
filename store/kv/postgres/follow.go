package postgres

import (
	"context"
	"encoding/base64"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"roost/store/kv"
)

// quietTime is how long the listener hears nothing before it checks that its connection still works.
const quietTime = 5 * time.Second

// Follow implements kv.Shared.
func (db *DB) Follow(f kv.Follower) {
	db.replica.follow(f)
	ctx, cancel := context.WithCancel(context.Background())
	db.stopFollowing = cancel
	db.following.Go(func() {
		for {
			_ = db.listen(ctx) // whoever writes reports an outage
			select {
			case <-time.After(redialPause):
			case <-ctx.Done():
				return
			}
		}
	})
}

// listen takes in commits as they are made, until its connection fails. Notifications are only
// a short cut: whatever they leave out is read from the log, here or when the lock is next taken.
func (db *DB) listen(ctx context.Context) error {
	var announced uint64 // the highest version that a notification has named
	c, err := db.server.dial(ctx, func(_ *pgconn.PgConn, n *pgconn.Notification) { announced = max(announced, db.hear(n.Payload)) })
	if err != nil {
		return err
	}
	defer c.close()
	defer context.AfterFunc(ctx, func() { _ = c.pg.Conn().Close() })()
	if _, err := c.script("LISTEN " + db.names.channel); err != nil {
		return err
	}
	for behind := true; ; {
		if behind {
			announced = 0
			if _, err := db.replica.catchUp(c); err != nil {
				return err
			}
		} else if err := awaitNotification(c); errors.Is(err, context.DeadlineExceeded) {
			behind = true
			continue
		} else if err != nil {
			return err
		}
		behind = announced > db.replica.state.Load().head.version
	}
}

func awaitNotification(c *conn) error {
	ctx, cancel := context.WithTimeout(context.Background(), quietTime)
	defer cancel()
	return c.pg.WaitForNotification(ctx)
}

// hear takes in the record that a notification carries, if it has all of one that comes next. It returns the record's version.
func (db *DB) hear(payload string) uint64 {
	data, err := base64.StdEncoding.DecodeString(payload)
	if err != nil {
		return 0
	}
	h, err := decodeHeader(data)
	if err != nil || h.writer == db.id || h.version <= db.replica.state.Load().head.version {
		return 0
	}
	if rec, err := decodeRecord(data); err == nil {
		db.replica.apply(rec)
	}
	return h.version
}
