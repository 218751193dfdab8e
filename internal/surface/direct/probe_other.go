//go:build !unix

package direct

import "net"

// Here an idle connection cannot be checked without a goroutine that reads it,
// so every request is left to net/http.
const canProbe = false

func isSilent(net.Conn) bool { return false }
