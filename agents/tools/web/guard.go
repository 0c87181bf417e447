package web

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"

	"roost/internal/invalid"
)

var errNotPublic = errors.New("not a public address")

// guardedDial connects only to public addresses and to allowed hosts. It judges the very
// address that a socket is about to use, so neither DNS nor a redirect can get around it.
func guardedDial(allowed func(address string) bool) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		dialer := net.Dialer{Timeout: timeLimit}
		if !allowed(address) {
			dialer.Control = onlyPublic
		}
		conn, err := dialer.DialContext(ctx, network, address)
		if errors.Is(err, errNotPublic) {
			// The dialer's own words would give away what a private name resolves to.
			return nil, notPublicError(address)
		}
		return conn, err
	}
}

func notPublicError(address string) error {
	return invalid.Errorf("%s is %w, and tools.web.allowHosts does not list it", address, errNotPublic)
}

func onlyPublic(_, resolved string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(resolved); err != nil || !public(to.Addr()) {
		return errNotPublic
	}
	return nil
}

// public reports whether an address belongs to the open internet.
func public(ip netip.Addr) bool {
	ip = ip.Unmap()
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	raw := ip.As16()
	switch {
	case in("64:ff9b::/96"): // NAT64
		return public(netip.AddrFrom4([4]byte(raw[12:])))
	case in("2002::/16"): // 6to4
		return public(netip.AddrFrom4([4]byte(raw[2:])))
	case ip.Is6():
		return in("2000::/3") && !in("2001::/32") // global unicast, less Teredo's tunnels
	default:
		return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc([]string{
			"0.0.0.0/8",        // this network
			"100.64.0.0/10",    // carrier-grade NAT, and Tailscale
			"168.63.129.16/32", // Azure's host services
			"192.0.0.0/24",     // protocol assignments
			"198.18.0.0/15",    // benchmarking, often borrowed for private use
			"240.0.0.0/4",      // reserved
		}, in)
	}
}
