package postgres

import (
	"crypto/tls"
	"net"
	"slices"
	"time"

	"roost/store/kv"
)

// Inspect implements kv.Shared.
func (db *DB) Inspect() (kv.Connection, error) {
	config := db.server.config
	found := kv.Connection{
		Server:         db.server.String(),
		HasCredentials: config.Password != "" || config.TLSConfig != nil && len(config.TLSConfig.Certificates) > 0,
	}
	err := db.readers.try(func(c *conn) error {
		_, found.Encrypted = c.pg.Conn().(*tls.Conn)
		remote, overTCP := c.pg.Conn().RemoteAddr().(*net.TCPAddr)
		found.Local = !overTCP || remote.IP.IsLoopback()
		fsync, err := c.integer(`SELECT current_setting('fsync')::boolean::integer`)
		if err != nil {
			return err
		}
		found.Syncs = fsync == 1
		found.RoundTrip, err = c.medianRoundTrip()
		return err
	})
	return found, err
}

func (c *conn) medianRoundTrip() (time.Duration, error) {
	var times [9]time.Duration
	for i := range times {
		began := time.Now()
		if _, err := c.run(call(ping)); err != nil {
			return 0, err
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times[:])
	return times[len(times)/2], nil
}
