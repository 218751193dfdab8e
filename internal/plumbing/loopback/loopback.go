// Package loopback tells this machine's names from others', without a look-up.
package loopback

import (
	"net/netip"
	"strings"
)

// Is reports whether a host name, without port or brackets, is localhost or a loopback address.
func Is(hostname string) bool {
	address, _ := netip.ParseAddr(hostname) // the zero address is not loopback
	return address.IsLoopback() || strings.EqualFold(hostname, "localhost")
}
