package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"roost/store/kv"
)

// roundTripTimeout is how a connection that has gone silent is noticed.
const roundTripTimeout = 20 * time.Second

// conn is one connection, for use by one goroutine at a time.
type conn struct {
	pg       *pgconn.PgConn
	prepared map[statement]*pgconn.StatementDescription
	lastUsed time.Time
}

// invocation is a statement with its arguments, in PostgreSQL's binary formats.
type invocation struct {
	statement statement
	arguments [][]byte
}

func call(s statement, arguments ...[]byte) invocation { return invocation{s, arguments} }

// run makes one round trip, and returns a result for each call. Each call sees what had been committed when it began.
func (c *conn) run(calls ...invocation) ([]*pgconn.Result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), roundTripTimeout)
	defer cancel()
	binaryFormat := []int16{1}
	var batch pgconn.Batch
	for _, next := range calls {
		description, err := c.prepare(ctx, next.statement)
		if err != nil {
			return nil, c.classify(err)
		}
		batch.ExecPrepared(description.Name, next.arguments, binaryFormat, binaryFormat)
	}
	results, err := c.pg.ExecBatch(ctx, &batch).ReadAll()
	c.lastUsed = time.Now()
	return results, c.classify(err)
}

func (c *conn) prepare(ctx context.Context, s statement) (*pgconn.StatementDescription, error) {
	if description := c.prepared[s]; description != nil {
		return description, nil
	}
	description, err := c.pg.Prepare(ctx, fmt.Sprint("roost", len(c.prepared)), string(s), nil)
	if err != nil {
		return nil, err
	}
	if c.prepared == nil {
		c.prepared = map[statement]*pgconn.StatementDescription{}
	}
	c.prepared[s] = description
	return description, nil
}

// script runs statements that are used once. Their results are text.
func (c *conn) script(sql string) ([]*pgconn.Result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), roundTripTimeout)
	defer cancel()
	results, err := c.pg.Exec(ctx, sql).ReadAll()
	return results, c.classify(err)
}

// rollBack ends the connection's transaction, if it is in one.
func (c *conn) rollBack() error {
	const idle = 'I'
	if c.pg.TxStatus() == idle && !c.pg.IsClosed() {
		return nil
	}
	_, err := c.script("ROLLBACK")
	return err
}

func (c *conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.pg.Close(ctx) // the socket is closed either way
}

// The SQLSTATE codes that are told apart.
const (
	lockNotAvailable = "55P03"
	readOnly         = "25006" // the server has become a standby
	// operatorIntervention is the class of shutdowns and cancellations.
	operatorIntervention = "57"
)

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// classify marks as kv.ErrAway the errors that another connection may not have.
func (c *conn) classify(err error) error {
	if err == nil {
		return nil
	}
	if code := codeOf(err); code == "" || code == readOnly || strings.HasPrefix(code, operatorIntervention) || c.pg.IsClosed() {
		return fmt.Errorf("%w: %w", kv.ErrAway, err)
	}
	return err
}

func bigint[N int | uint64](n N) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

// number reads a bigint.
func number(field []byte) uint64 { return binary.BigEndian.Uint64(field) }

// array encodes a bytea[], as the server's array_recv reads it.
func array(elements [][]byte) []byte {
	const dimensions, hasNulls, byteaType, firstIndex = 1, 0, 17, 1
	size := 0
	for _, element := range elements {
		size += 4 + len(element)
	}
	header := []uint32{dimensions, hasNulls, byteaType, uint32(len(elements)), firstIndex}
	data := make([]byte, 0, 4*len(header)+size)
	for _, field := range header {
		data = binary.BigEndian.AppendUint32(data, field)
	}
	for _, element := range elements {
		data = binary.BigEndian.AppendUint32(data, uint32(len(element)))
		data = append(data, element...)
	}
	return data
}
