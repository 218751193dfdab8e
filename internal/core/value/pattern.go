package value

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A Pattern is a glob: * stays within a path segment and ** crosses segments.
// Nothing else is special.
type Pattern struct {
	Line int // where it was written, if that is known

	text    string
	literal Value  // the value that the pattern names, if it has no wildcard
	link    Value  // the same value, read as a URL
	needle  string // its longest literal part, in lower case
	domain  string // "@acme.test" if the pattern is "*@acme.test", and otherwise empty
	forms   func() *forms
}

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.text }

// forms are a pattern's expressions, one for each kind of value that it can match.
type forms struct {
	scheme                  string
	address, web, text, any *regexp.Regexp
}

// What the wildcards match. None of the first four matches a line break.
const (
	addressByte = `[a-z0-9._+'-]` // not % or !, with which mail is routed onward
	hostByte    = `[a-z0-9._-]`
	urlRune     = `[^\s\pC\pZ`
	textRune    = `[^\pC\p{Zl}\p{Zp}` + shellOperators
)

// Compile returns the pattern that s spells.
func Compile(s string) *Pattern {
	p := &Pattern{text: s, forms: sync.OnceValue(func() *forms { return compileForms(s) })}
	if !strings.Contains(s, "*") {
		p.literal, p.link = Parse(s), Link(s)
	} else if strings.HasPrefix(s, "*@") && isAddress("a"+s[1:]) {
		p.domain = lower(s[1:])
	}
	for part := range strings.FieldsFuncSeq(lower(s), func(r rune) bool { return strings.ContainsRune(`*/\:`, r) }) {
		if len(part) > len(p.needle) && !strings.HasPrefix(part, "http") && strings.Trim(part, ".") != "" {
			p.needle = part
		}
	}
	return p
}

func compileForms(s string) *forms {
	f := new(forms)
	slashed := strings.TrimPrefix(strings.ReplaceAll(s, `\`, "/"), "./")
	f.any = anchored(`(?s:.*/)?` + expand(lower(strings.TrimPrefix(slashed, "**/")), `[^/]*`, `(?s:.*)`))
	if strings.Contains(s, "@") && !strings.ContainsAny(s, " /") && !strings.HasPrefix(s, "@") {
		f.address = anchored(expand(lower(s), addressByte+"*", addressByte+"*"))
		return f
	}
	n := schemeLen(s)
	host, tail := splitHost(strings.TrimPrefix(s[n:], "://"))
	if tail == "" {
		tail = "/"
		if strings.Trim(host, "*") == "" {
			tail = "/**"
		}
	}
	f.scheme = lower(s[:n])
	f.web = anchored(expand(lower(host), hostByte+"*", hostByte+"*") + expand(tail, urlRune+"/]*", urlRune+"]*"))
	switch {
	case n > 0:
	case strings.HasPrefix(s, "*.") && s == host && isDomain(s[2:]): // "*.acme.test" names hosts, so its wildcard matches only a host's characters
		f.text = anchored("(?i)" + expand(s, hostByte+"*", hostByte+"*"))
	default:
		f.text = anchored(expand(slashed, textRune+`/\\]*`, textRune+"]*"))
	}
	return f
}

func anchored(expression string) *regexp.Regexp {
	return regexp.MustCompile("^" + strings.ToValidUTF8(expression, "\ufffd") + "$")
}

// expand turns a glob into an expression, given what its two wildcards match.
func expand(glob, one, many string) string {
	return strings.NewReplacer(`\*\*/`, "(?:"+many+"/)?", `\*\*`, many, `\*`, one).Replace(regexp.QuoteMeta(glob))
}

// climbs matches a ".." that a tool would resolve.
var climbs = lazy.Regexp(`(^|[/\\\s='"])\.\.($|[/\\\s;?#'"])`)

// Grants reports whether p permits v. When in doubt it does not.
func (p *Pattern) Grants(v Value) bool {
	if p.literal.Raw != "" {
		if v.Kind == URL {
			return p.link.Key == v.Key && schemeServes(p.link.scheme, v.scheme)
		}
		return v.Raw == p.text || v.Key == p.literal.Key
	}
	if p.domain != "" { // the commonest pattern needs no expression
		local, ok := strings.CutSuffix(v.Key, p.domain)
		return ok && v.Kind == Address && !strings.ContainsFunc(local, func(r rune) bool { return r >= utf8.RuneSelf || r == '=' || r == '%' })
	}
	if !strings.Contains(lower(v.Key), p.needle) {
		return false
	}
	switch f := p.forms(); {
	case v.Kind == URL:
		return f.web != nil && schemeServes(f.scheme, v.scheme) && f.web.MatchString(v.Key) && !urlClimbs(v.Key)
	case f.address != nil:
		return v.Kind == Address && f.address.MatchString(v.Key)
	case f.text == nil, LooksLikeLink(v.Raw), strings.Contains(v.Key, "..") && climbs().MatchString(v.Key):
		return false
	case !p.takesFlags(v):
		return false
	case v.unclear && !strings.Contains(p.text, "@"): // "*.acme.test" must not match "x@evil.test?.acme.test"
		return false
	case v.Kind == Path:
		return f.text.MatchString(v.Key)
	default:
		return f.text.MatchString(v.Raw)
	}
}

// GrantsAsWritten is a stricter [Pattern.Grants], for a name that a tool may take letter for letter:
// "Team" and "shared/../team" do not match "team". A wildcard matches no separator, because one could
// add a second name, as in "team-a,shared" or "team-a OR shared".
func (p *Pattern) GrantsAsWritten(v Value) bool {
	return v.Raw == p.text || p.literal.Raw == "" && (v.Kind != Path || v.Raw == v.Key) &&
		separators(v.Raw) == separators(strings.ReplaceAll(p.text, "*", "")) && p.Grants(v)
}

// separators returns what s has besides the characters of a plain name.
func separators(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit) || strings.ContainsRune("-_./", r) {
			return -1
		}
		return r
	}, s)
}

// bare returns a name without its letter case, scheme, port, query or leading mark.
func bare(s string) string {
	s = strings.TrimSpace(s)
	s = strings.TrimLeft(s[schemeLen(s):], ":/#@")
	if at := strings.IndexAny(s, "?#"); at >= 0 {
		s = s[:at]
	}
	host, tail := splitHost(s)
	if name, port := splitPort(host); strings.Trim(port, "0123456789") == "" {
		host = name
	}
	return strings.TrimPrefix(string(FileOf(host+tail)), "www.")
}

var pathEscapes = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", "%25", "%")

// urlClimbs reports whether a URL's path holds "..", even percent-encoded twice.
func urlClimbs(key string) bool {
	key, _, _ = strings.Cut(lower(key), "?")
	key = pathEscapes.Replace(pathEscapes.Replace(key))
	return strings.Contains(key, "..") && climbs().MatchString(key)
}

// A File is a path in the form that [Pattern.Covers] takes.
type File string

// FileOf returns the file that any system could take s to mean: letter case,
// backslashes, file URLs, and the endings that Windows ignores make no difference.
func FileOf(s string) File {
	s = strings.ToLower(strings.ToUpper(strings.TrimSpace(s)))
	if decoded, err := url.PathUnescape(s); err == nil {
		s = decoded
	}
	s, _, _ = strings.Cut(s, "\x00")
	segments := strings.Split(path.Clean(strings.ReplaceAll(s, `\`, "/")), "/")
	for i, segment := range segments {
		segments[i] = strings.TrimRight(strings.TrimSuffix(segment, "::$data"), ". ")
	}
	return File(strings.Join(segments, "/"))
}

// Covers reports whether p, at any depth, protects f or the folder f. When in doubt it does.
func (p *Pattern) Covers(f File) bool {
	return strings.Contains(string(f), p.needle) && (p.forms().any.MatchString(string(f)) || p.forms().any.MatchString(string(f)+"/"))
}

// MatchName reports whether a name matches a glob whose * matches anything.
func MatchName(glob, name string) bool {
	if glob != "" && name != "" && glob[0] != '*' && glob[0] != name[0] {
		return false
	}
	head, rest, wild := strings.Cut(glob, "*")
	name, ok := strings.CutPrefix(name, head)
	if !ok || !wild {
		return ok && name == ""
	}
	for {
		part, more, wild := strings.Cut(rest, "*")
		if !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
		if !ok {
			return false
		}
		rest = more
	}
}
