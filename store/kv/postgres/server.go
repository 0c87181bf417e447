package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"roost/internal/invalid"
	"roost/store/kv"
)

const (
	defaultPatience = 10 * time.Second
	connectTimeout  = 5 * time.Second
	// redialPause is short because the other processes go on as soon as the database is back, and this one must not be left behind.
	redialPause = 100 * time.Millisecond
)

var errClosed = errors.New("the store is closed")

// server is the way to the database, and what is known of its outages.
type server struct {
	config   *pgconn.Config
	log      *slog.Logger
	patience atomic.Int64 // a time.Duration
	closed   atomic.Bool
	// awaySince is nil while the database answers.
	awaySince atomic.Pointer[time.Time]
	// outages counts the times that it has come back.
	outages atomic.Int64
}

func newServer(address string, log *slog.Logger) (*server, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "roost"
	}
	// With several hosts in the address, this finds the primary.
	config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	s := &server{config: config, log: log}
	s.patience.Store(int64(defaultPatience))
	return s, nil
}

// parseAddress keeps the password out of its errors, and out of the names that later errors show.
func parseAddress(address string) (*pgconn.Config, error) {
	if scheme, rest, _ := strings.Cut(address, "://"); scheme == "postgres" || scheme == "postgresql" {
		if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/") {
			return nil, invalid.Errorf("store.url may have only the @ before its host: write any other as %%40, and a / in the password as %%2F")
		}
	}
	config, err := pgconn.ParseConfig(address)
	if malformed, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		malformed.ConnString = "store.url" // the message quotes this, and cannot always find the password in it
	}
	if err != nil {
		return nil, invalid.Errorf("%w; it should be like postgres://user:password@host/database", err)
	}
	return config, nil
}

// String names the database without its password.
func (s *server) String() string {
	return net.JoinHostPort(s.config.Host, strconv.Itoa(int(s.config.Port))) + "/" + s.config.Database
}

// dial makes one attempt to connect.
func (s *server) dial(ctx context.Context, onNotification pgconn.NotificationHandler) (*conn, error) {
	config := s.config.Copy()
	config.OnNotification = onNotification
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", kv.ErrAway, err)
	}
	c := &conn{pg: pg}
	if _, err := c.script(sessionSettings); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// persist repeats an attempt for as long as it finds the database away, and the patience lasts.
func (s *server) persist(attempt func() error) error {
	for {
		err := attempt()
		if !errors.Is(err, kv.ErrAway) {
			s.noteBack()
			return err
		}
		if s.closed.Load() || time.Since(s.noteAway(err)) > time.Duration(s.patience.Load()) {
			return err
		}
		time.Sleep(redialPause)
	}
}

// noteAway returns when the outage began.
func (s *server) noteAway(cause error) time.Time {
	now := time.Now()
	if s.awaySince.CompareAndSwap(nil, &now) {
		s.log.Error("lost the database; work waits until it is back", "error", cause)
	}
	if since := s.awaySince.Load(); since != nil {
		return *since
	}
	return now
}

func (s *server) noteBack() {
	if s.awaySince.Load() == nil {
		return
	}
	if since := s.awaySince.Swap(nil); since != nil {
		s.outages.Add(1)
		s.log.Info("the database is back", "after", time.Since(*since).Round(time.Millisecond))
	}
}
