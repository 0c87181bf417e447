package pgtest

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Fault is what a Proxy does to a commit.
type Fault int32

const (
	NoFault Fault = iota
	// LoseRequest cuts the connection before the server has the commit.
	LoseRequest
	// LoseAnswer cuts it once the server has answered.
	LoseAnswer
	// Strand gives the server half of the commit, and cuts only the client's side. The server goes on waiting, with the lock.
	Strand
)

// Proxy is the network between a process and the server.
type Proxy struct {
	// Address is where it listens.
	Address string

	server *Server
	delay  time.Duration
	fault  atomic.Int32
	faults atomic.Int64

	mu      sync.Mutex
	blocked bool
	open    map[net.Conn]bool
}

// NewProxy runs a Proxy for as long as a test lasts. It adds delay to each round trip.
func (s *Server) NewProxy(tb testing.TB, delay time.Duration) *Proxy {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	p := &Proxy{Address: listener.Addr().String(), server: s, delay: delay, open: map[net.Conn]bool{}}
	tb.Cleanup(func() {
		listener.Close()
		p.Block(true)
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client)
		}
	}()
	return p
}

// Cut closes every connection.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.open {
		conn.Close()
	}
	clear(p.open)
}

// Block cuts every connection and refuses new ones, or lets them through again.
func (p *Proxy) Block(blocked bool) {
	p.mu.Lock()
	p.blocked = blocked
	p.mu.Unlock()
	if blocked {
		p.Cut()
	}
}

// FailNextCommit has one commit meet a fault.
func (p *Proxy) FailNextCommit(fault Fault) { p.fault.Store(int32(fault)) }

// Faults counts the commits that have met one.
func (p *Proxy) Faults() int { return int(p.faults.Load()) }

func (p *Proxy) admit(conns ...net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range conns {
		p.open[conn] = true
	}
	return !p.blocked
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.server.Address)
	if err != nil {
		return
	}
	defer server.Close()
	if !p.admit(client, server) {
		return
	}
	var loseAnswer atomic.Bool
	go func() {
		relay(client, func(request []byte) bool { return p.forward(request, server, &loseAnswer) })
		client.Close()
	}()
	relay(server, func(answer []byte) bool {
		if loseAnswer.Load() {
			return false
		}
		_, err := client.Write(answer)
		return err == nil
	})
}

// forward passes a client's bytes on, and reports whether the client's side stays open. No bytes mean that it has closed.
func (p *Proxy) forward(request []byte, server net.Conn, loseAnswer *atomic.Bool) bool {
	fault := NoFault
	if isCommit(request) {
		fault = Fault(p.fault.Swap(int32(NoFault)))
	}
	if fault != NoFault {
		p.faults.Add(1)
	}
	if len(request) == 0 || fault == LoseRequest {
		server.Close()
		return false
	}
	if fault == Strand {
		request = request[:len(request)/2]
	}
	if fault == LoseAnswer {
		loseAnswer.Store(true)
	}
	time.Sleep(p.delay)
	_, err := server.Write(request)
	return err == nil && fault != Strand
}

// isCommit knows a commit by the name of the store's channel, which is bound to its notification and to nothing else.
func isCommit(request []byte) bool {
	const bind = 'B'
	return len(request) > 0 && request[0] == bind && bytes.Contains(request, []byte("\x00\x00\x00\x20roost_"))
}

// relay hands on what it reads, until pass returns false. It ends with no bytes if the connection ends first.
func relay(from net.Conn, pass func([]byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, _ := from.Read(buffer)
		if !pass(buffer[:n]) || n == 0 {
			return
		}
	}
}
