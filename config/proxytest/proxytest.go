// Package proxytest is an HTTP and SOCKS5 proxy for tests. It leads only to the servers that a test names.
package proxytest

import (
	"bufio"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// The credentials that every Server asks for.
const (
	User     = "roost"
	Password = "proxy/pass@marker"
)

// Server speaks both protocols on one loopback port.
type Server struct {
	listener net.Listener

	mu     sync.Mutex
	routes map[string]string
	asked  []string
}

// New starts a proxy that leads to the servers at the given URLs.
func New(tb testing.TB, servers ...string) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = listener.Close() })
	s := &Server{listener: listener, routes: map[string]string{}}
	for _, server := range servers {
		address, err := url.Parse(server)
		if err != nil {
			tb.Fatal(err)
		}
		s.Route(address.Host, address.Host)
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(client)
		}
	}()
	return s
}

// Route leads the clients that ask for one host:port to another.
func (s *Server) Route(asked, server string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[asked] = server
}

// Address is the proxy's host:port.
func (s *Server) Address() string { return s.listener.Addr().String() }

// URL is the proxy's address with its credentials, for the scheme http or socks5.
func (s *Server) URL(scheme string) string {
	return (&url.URL{Scheme: scheme, User: url.UserPassword(User, Password), Host: s.Address()}).String()
}

// Asked lists the host:port of each connection that a client with the right credentials asked for.
func (s *Server) Asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func (s *Server) dial(target string) (net.Conn, error) {
	s.mu.Lock()
	s.asked = append(s.asked, target)
	server, known := s.routes[target]
	s.mu.Unlock()
	if !known {
		return nil, errors.New("no route to " + target)
	}
	return net.Dial("tcp", server)
}

func (s *Server) serve(client net.Conn) {
	defer client.Close()
	in := bufio.NewReader(client)
	first, err := in.Peek(1)
	if err != nil {
		return
	}
	handshake := s.httpHandshake
	if first[0] == socksVersion {
		handshake = s.socksHandshake
	}
	server, err := handshake(in, client)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, in)
	}()
	_, _ = io.Copy(client, server)
}

var errCredentials = errors.New("wrong credentials")

// httpHandshake answers CONNECT, or passes on a request for a plain http:// URL.
func (s *Server) httpHandshake(in *bufio.Reader, out io.Writer) (net.Conn, error) {
	answer := func(status string) { _, _ = io.WriteString(out, "HTTP/1.1 "+status+"\r\n\r\n") }
	request, err := http.ReadRequest(in)
	if err != nil {
		return nil, err
	}
	if request.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(User+":"+Password)) {
		_, _ = io.Copy(io.Discard, request.Body) // closing with data unread would reset the connection
		answer("407 Proxy Authentication Required")
		return nil, errCredentials
	}
	target := request.Host
	if request.URL.Port() == "" {
		target += ":80"
	}
	server, err := s.dial(target)
	if err != nil {
		answer("502 Bad Gateway")
		return nil, err
	}
	if request.Method == http.MethodConnect {
		answer("200 OK")
		return server, nil
	}
	request.Header.Del("Proxy-Authorization")
	request.Close = true // the client's next request may be for another server
	if err := request.Write(server); err != nil {
		_ = server.Close()
		return nil, err
	}
	return server, nil
}
