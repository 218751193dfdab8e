package value

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// webSchemes are those after which browsers forgive missing or reversed slashes.
var webSchemes = []string{"http", "https", "ftp", "ws", "wss"}

// schemeLen returns the length of the URL scheme that s starts with, or zero.
func schemeLen(s string) int {
	n := 0
	for n < len(s) && n < 32 && (isLetter(s[n]) || n > 0 && (isDigit(s[n]) || s[n] == '+' || s[n] == '-')) {
		n++
	}
	if n == 0 || n+1 >= len(s) || s[n] != ':' {
		return 0
	}
	if n > 1 && strings.HasPrefix(s[n:], "://") || s[n+1] != ' ' && slices.Contains(webSchemes, lower(s[:n])) {
		return n
	}
	return 0
}

// LooksLikeLink reports whether a tool could take s for a URL or a network path.
func LooksLikeLink(s string) bool {
	s = strings.TrimLeftFunc(s, isBreak)
	if len(s) < 5 {
		return false
	}
	return schemeLen(s) > 0 || strings.EqualFold(s[:4], "www.") ||
		strings.Trim(s[:2], `/\`) == "" && span(s[2:3], isHostByte) > 0
}

// Link returns the value of a URL, with or without its scheme. One that parsers
// read differently (user information, backslashes, spaces) is opaque text.
func Link(s string) Value {
	n := schemeLen(s)
	scheme, rest := lower(s[:n]), strings.TrimPrefix(s[n:], "://")
	host, tail := splitHost(rest)
	name, port := splitPort(host)
	if name == "" || span(name, isHostByte) < len(name) && !isIP(name) || strings.Trim(port, "0123456789") != "" ||
		strings.ContainsFunc(tail, isBreak) || strings.Contains(tail, `\`) {
		return Value{Raw: s, Key: s, unclear: true}
	}
	if scheme == "https" && port == "443" || scheme == "http" && port == "80" {
		host = name
	}
	if !strings.HasPrefix(tail, "/") {
		tail = "/" + tail
	}
	key := rest // Most links are written as their key, which then needs no copy.
	host = lower(host)
	if !strings.HasPrefix(rest, host) || rest[len(host):] != tail {
		key = host + tail
	}
	return Value{Kind: URL, Raw: s, Key: key, scheme: scheme}
}

func splitHost(s string) (host, tail string) {
	for at := range len(s) {
		if c := s[at]; c == '/' || c == '?' || c == '#' {
			return s[:at], s[at:]
		}
	}
	return s, ""
}

func splitPort(host string) (name, port string) {
	if at := strings.LastIndexByte(host, ':'); at >= 0 && !strings.HasSuffix(host, "]") {
		return host[:at], host[at+1:]
	}
	return host, ""
}

// parseIP reads a host that is an IP address. Version 6 needs its brackets.
func parseIP(name string) (netip.Addr, error) {
	if len(name) > 2 && name[0] == '[' && name[len(name)-1] == ']' {
		return netip.ParseAddr(name[1 : len(name)-1])
	}
	if strings.Contains(name, ":") {
		return netip.Addr{}, errors.New("a colon outside brackets")
	}
	return netip.ParseAddr(name)
}

func isIP(name string) bool {
	if name == "" || !isDigit(name[0]) && name[0] != '[' {
		return false
	}
	ip, err := parseIP(name)
	return err == nil && ip.Zone() == ""
}

// Host returns the host of a URL without its port or a leading "www.", and
// nothing for any other value.
func (v Value) Host() string {
	if v.Kind != URL {
		return ""
	}
	host, _ := splitHost(v.Key)
	name, _ := splitPort(host)
	return strings.TrimPrefix(strings.TrimSuffix(name, "."), "www.")
}

// AnyAddressThere returns a mail address at the host of a URL.
func (v Value) AnyAddressThere() Value { return Parse("anyone@" + v.Host()) }

// sharedAddressSpace is RFC 6598's range, where some clouds keep their metadata.
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

// IsPublicWeb reports whether v is a web URL whose host, going by its name, is
// on the public internet.
func (v Value) IsPublicWeb() bool {
	if v.Kind != URL || !schemeServes("", v.scheme) {
		return false
	}
	if ip, err := parseIP(v.Host()); err == nil {
		return ip.Is4() && ip.IsGlobalUnicast() && !ip.IsPrivate() && !sharedAddressSpace.Contains(ip) && ip.As4()[0] != 0
	}
	return isDomain(v.Host()) && topLevel(v.Host()) != "arpa"
}

// schemeServes reports whether a URL that was written with one scheme may be used with another. An
// empty scheme means http or https. Moving from http to https is allowed, but the reverse is not.
func schemeServes(written, used string) bool {
	web := func(s string) bool { return s == "" || s == "http" || s == "https" }
	return written == used || web(written) && web(used) && (written != "https" || used != "http")
}

func topLevel(host string) string { return lower(host[strings.LastIndexByte(host, '.')+1:]) }

// isDomain reports whether name ends in a top-level domain that exists, or in
// one that is reserved for examples.
func isDomain(name string) bool {
	if strings.IndexByte(name, '.') < 1 {
		return false
	}
	top := asciiLabel(topLevel(name))
	_, icann := publicsuffix.PublicSuffix("a." + top)
	return icann || top == "test" || top == "example"
}

// fileTypes are top-level domains that are better known as file extensions.
var fileTypes = strings.Fields("ac am cab cc in java map md mk ml mm mo mov pl pm ps pub py rs sc sh so tf zip")

// isFileName reports whether a name such as "setup.py" is more likely a file than a host. A name with
// two dots never counts as a file, because its first label could carry data to a name server.
func isFileName(name string) bool {
	return strings.Count(name, ".") == 1 && slices.Contains(fileTypes, topLevel(name))
}

// IsHost reports whether s, which has no scheme, starts with a host and goes on
// as a URL would.
func IsHost(s string) bool {
	n := span(s, isHostByte)
	name, tail := strings.TrimSuffix(s[:n], "."), s[n:]
	if tail != "" && !strings.ContainsAny(tail[:1], "/?#:") {
		return false
	}
	return isIP(name) || isDomain(name) && (tail != "" || !isFileName(name))
}

var (
	asParsed  = strings.NewReplacer("\t", "", "\r", "", "\n", "", "。", ".", `\`, "/")
	otherHost = lazy.Regexp(`^(?i:localhost:\d|[\w.-]+@[\w-]+\.[\w.-]+:)`) // the second form is Git's user@host:path
)

// MayBeHost is [IsHost] for every spelling that a URL parser or a resolver takes.
func MayBeHost(s string) bool {
	s = strings.TrimSpace(s)
	if IsHost(s) || otherHost().MatchString(s) {
		return true
	}
	host, tail := splitHost(asParsed.Replace(s))
	if decoded, err := url.PathUnescape(host); err == nil {
		host = decoded
	}
	host = asParsed.Replace(norm.NFKC.String(host))
	if strings.ContainsAny(host, " @") {
		return false
	}
	name, _ := splitPort(host)
	if isIP(name) || isIP("["+host+"]") {
		return true
	}
	// A DNS resolver accepts any character in a label, so unusual characters do not rule out a host.
	return slices.ContainsFunc(strings.Split(name, ","), func(name string) bool {
		return isDomain(name) && span(name, isHostByte) < len(name) && strings.Count(name, ".") > 1 || IsHost(name+tail)
	})
}
