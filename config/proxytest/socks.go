package proxytest

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"strconv"
)

// The codes of RFC 1928 and RFC 1929.
const (
	socksVersion    = 5
	passwordMethod  = 2
	passwordVersion = 1
	ipv4Address     = 1
	namedAddress    = 3
	succeeded       = 0
	failed          = 1
)

// socksReader remembers its first error, and returns zeros from then on.
type socksReader struct {
	in  io.Reader
	err error
}

func (r *socksReader) bytes(n int) []byte {
	data := make([]byte, n)
	if r.err == nil {
		_, r.err = io.ReadFull(r.in, data)
	}
	return data
}

// counted reads a length and that many bytes.
func (r *socksReader) counted() string { return string(r.bytes(int(r.bytes(1)[0]))) }

func (r *socksReader) target() string {
	var host string
	switch kind := r.bytes(1)[0]; kind {
	case namedAddress:
		host = r.counted()
	case ipv4Address:
		host = net.IP(r.bytes(net.IPv4len)).String()
	default:
		host = net.IP(r.bytes(net.IPv6len)).String()
	}
	return net.JoinHostPort(host, strconv.Itoa(int(binary.BigEndian.Uint16(r.bytes(2)))))
}

func (s *Server) socksHandshake(in *bufio.Reader, out io.Writer) (net.Conn, error) {
	r := &socksReader{in: in}
	answer := func(data ...byte) { _, _ = out.Write(data) }

	r.bytes(1)  // the version
	r.counted() // the methods on offer
	answer(socksVersion, passwordMethod)

	r.bytes(1) // the version of the password exchange
	user := r.counted()
	password := r.counted()
	if user != User || password != Password {
		answer(passwordVersion, failed)
		return nil, errCredentials
	}
	answer(passwordVersion, succeeded)

	r.bytes(3) // the version, the command and a reserved byte
	target := r.target()
	if r.err != nil {
		return nil, r.err
	}
	server, err := s.dial(target)
	status := byte(succeeded)
	if err != nil {
		status = failed
	}
	answer(socksVersion, status, 0, ipv4Address, 0, 0, 0, 0, 0, 0)
	return server, err
}
