package postgres

import (
	"context"
	"errors"

	"roost/store/kv"
)

// pool lends a bounded number of connections, which it opens as they are needed.
type pool struct {
	server *server
	slots  chan struct{} // has one element for each loan
	idle   chan *conn
}

func newPool(s *server, size int) *pool {
	return &pool{server: s, slots: make(chan struct{}, size), idle: make(chan *conn, size)}
}

// take lends a connection on which first has succeeded. One that broke while it was idle is replaced, so first must be safe to repeat.
func (p *pool) take(first func(*conn) error) (*conn, error) {
	p.slots <- struct{}{}
	for {
		c, wasIdle, err := p.next()
		if err == nil {
			if err = first(c); err == nil {
				return c, nil
			}
			c.close()
		}
		if !wasIdle || !errors.Is(err, kv.ErrAway) {
			<-p.slots
			return nil, err
		}
		p.closeIdle() // they lead to the same server, and if that has gone silent, each would take its time to fail
	}
}

func (p *pool) closeIdle() {
	for {
		select {
		case c := <-p.idle:
			c.close()
		default:
			return
		}
	}
}

func (p *pool) next() (c *conn, wasIdle bool, err error) {
	if p.server.closed.Load() {
		return nil, false, errClosed
	}
	select {
	case c := <-p.idle:
		return c, true, nil
	default:
		c, err := p.server.dial(context.Background(), nil)
		return c, false, err
	}
}

// await is take, but waits for a database that is away.
func (p *pool) await(first func(*conn) error) (c *conn, err error) {
	err = p.server.persist(func() error {
		c, err = p.take(first)
		return err
	})
	return c, err
}

// give ends a loan, and rolls back the transaction that the connection is in.
func (p *pool) give(c *conn) {
	if c.rollBack() == nil {
		p.idle <- c
	} else {
		c.close()
	}
	<-p.slots
}

// try runs a function that is safe to repeat.
func (p *pool) try(use func(*conn) error) error {
	c, err := p.take(use)
	if err == nil {
		p.give(c)
	}
	return err
}

// close waits for the loans to end. The server must have been marked as closed.
func (p *pool) close() {
	for range cap(p.slots) {
		p.slots <- struct{}{}
	}
	p.closeIdle()
	for range cap(p.slots) {
		<-p.slots
	}
}
