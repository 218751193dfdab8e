package value

import (
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	entity        = lazy.Regexp(`&(#[xX]?[0-9a-fA-F]+;?|[a-zA-Z]+;)`)
	attribute     = lazy.Regexp(`=\s*("[^"]*"|'[^']*')`)
	escapedSymbol = lazy.Regexp(`\\[:/._]`)
	// oddNetworkPath matches unusual spellings of "//host". Browsers skip any number of slashes, and
	// accept an escape, an IPv6 address or user information after them.
	oddNetworkPath = lazy.Regexp(`^(/[/\\]|\\/)[/\\]*[^/\\"'` + "`" + `)*]`)
	unquoted       = lazy.Regexp(`=[^\s"'>]*&#?[^\s>]*`)
	// loader matches a list of images or a style rule. In these, a browser loads an address that has no "=" before it.
	loader      = lazy.Regexp(`(?i)srcset\s*=[^>]*|@import[^;]*|url\([^)]*|image-set\([^>]*`)
	styleEscape = lazy.Regexp(`\\([0-9a-fA-F]{1,6})\s?`)
	listedPath  = lazy.Regexp(`([\s,"'(])[/\\]{2}(\S)`)
	dropBreaks  = strings.NewReplacer("\t", "", "\r", "", "\n", "")
)

// trailing is punctuation that may follow a link without being part of it.
const trailing = `.,;:!?)]}*_~'"` + "`"

// Links returns what a reader's program could load or open from s, as plain
// text, Markdown or HTML. With bare, a host without a scheme counts too, as it
// does in mail and chat programs.
func Links(s string, bare bool) []Value {
	s = asRendered(s)
	var links []Value
	for at := 0; at < len(s); {
		var end int
		at, end = nextMarkedRun(s, at)
		for at < end && len(links) <= MaxList {
			start := linkStart(s, at, end, bare)
			if wide := wideHostStart(s[at:firstOf(start, end)], bare); wide >= 0 {
				start = at + wide
			}
			if start < 0 {
				break
			}
			at = max(linkEnd(s, start, end), start+1)
			links = append(withRoom(links, 1), Link(s[start:at]))
		}
		at = max(at, end+1)
	}
	return links
}

// firstOf returns index, or else end if nothing was found.
func firstOf(index, end int) int {
	if index < 0 {
		return end
	}
	return index
}

// WrapsLink reports whether s is one word with a link in it, as in
// "view-source:https://…". URL parsers skip tabs and line breaks.
func WrapsLink(s string) bool {
	return !strings.Contains(strings.TrimSpace(s), " ") && len(Links(dropBreaks.Replace(s), false)) > 0
}

// asRendered undoes the escapes that a renderer undoes before it reads a URL.
func asRendered(s string) string {
	if strings.Contains(s, "&") {
		if containsAny(s, "&#", "&Tab;", "&NewLine;") {
			s = unquoted().ReplaceAllStringFunc(s, withoutEncodedBreaks)
		}
		s = entity().ReplaceAllStringFunc(s, decodeEntity)
	}
	if strings.Contains(s, "<") {
		s = attribute().ReplaceAllStringFunc(s, dropBreaks.Replace)
		s += asLoaded(s)
	}
	if strings.Contains(s, `\`) {
		s = escapedSymbol().ReplaceAllStringFunc(s, func(m string) string { return m[1:] })
	}
	return s
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// decodeEntity adds the semicolon that the html package needs after a single digit.
func decodeEntity(e string) string { return html.UnescapeString(strings.TrimSuffix(e, ";") + ";") }

func withoutEncodedBreaks(s string) string {
	return entity().ReplaceAllStringFunc(s, func(e string) string {
		if strings.TrimFunc(decodeEntity(e), unicode.IsControl) == "" {
			return ""
		}
		return e
	})
}

// asLoaded returns a second copy of each image list and style in s, as a browser reads it: with
// escapes undone, and with a scheme before each "//host". It leaves out those that this does not change.
func asLoaded(s string) string {
	if !containsAny(lower(s), "srcset", "@import", "url(", "image-set(") {
		return ""
	}
	var out strings.Builder
	for _, written := range loader().FindAllString(s, -1) {
		decoded := html.UnescapeString(styleEscape().ReplaceAllString(written, "&#x$1;"))
		if read := listedPath().ReplaceAllString(decoded, "${1}https://$2"); read != written {
			out.WriteString("\n" + read)
		}
	}
	return out.String()
}

// linkMarks has a dot, a colon and the slashes. A run of text cannot hold a link without one.
var linkMarks = [256]bool{'.': true, ':': true, '/': true, '\\': true}

// nextMarkedRun returns the next run of s, from an offset on, that has no spaces
// or angle brackets and has one of the linkMarks. Without one it returns the end of s.
func nextMarkedRun(s string, from int) (start, end int) {
	isInRun := func(c byte) bool { return c > ' ' && c != '<' && c != '>' }
	end = from
	for end < len(s) && !linkMarks[s[end]] {
		end++
	}
	start = end
	for start < len(s) && start > from && isInRun(s[start-1]) {
		start--
	}
	for end < len(s) && isInRun(s[end]) {
		end++
	}
	return start, end
}

// linkStart returns where the first link in s[at:end] starts, or -1.
func linkStart(s string, at, end int, bare bool) int {
	for at < end {
		n := span(s[at:end], isHostByte)
		if n == 0 {
			if (s[at] == '/' || s[at] == '\\') && opensTarget(s[:at]) && (LooksLikeLink(s[at:end]) || oddNetworkPath().MatchString(s[at:end])) {
				return at
			}
			_, size := utf8.DecodeRuneInString(s[at:end])
			at += size
			continue
		}
		word, rest := s[at:at+n], s[at+n:end]
		if strings.HasPrefix(rest, ":") {
			if start := schemeStart(s[at:end], n); start >= 0 {
				return at + start
			}
		}
		if strings.Contains(word[:n-1], ".") {
			name := strings.TrimLeft(word, "._-")
			if start := at + n - len(name); isLinkHost(s[:start], strings.TrimRight(name, "._-"), rest, bare) {
				return start
			}
		}
		at += n
	}
	return -1
}

// schemeStart returns where the scheme that ends at run[colon] starts, or -1.
func schemeStart(run string, colon int) int {
	start := colon
	for start > 0 && isAlnum(run[start-1]) {
		start--
	}
	for start < colon && isDigit(run[start]) {
		start++
	}
	if lower(run[start:colon]) == "mailto" {
		if strings.HasPrefix(run[colon+1+span(run[colon+1:], func(c byte) bool { return isLocalByte(c) || c == '@' || c == ',' }):], "?") {
			return start
		}
	}
	if schemeLen(run[start:]) == 0 {
		return -1
	}
	return start
}

// isLinkHost reports whether name, between before and after, starts a link without a scheme.
func isLinkHost(before, name, after string, bare bool) bool {
	if !strings.Contains(name, ".") || strings.HasPrefix(after, "@") {
		return false
	}
	hasPath := len(after) > 1 && strings.ContainsAny(after[:1], "/?#") || len(after) > 1 && after[0] == ':' && isDigit(after[1])
	switch {
	case strings.HasSuffix(before, "@"):
		return hasPath && isDomain(name) // user information, not a mail address
	case len(name) > 4 && strings.EqualFold(name[:4], "www."):
		return true
	case strings.HasSuffix(before, "//"):
		return isDomain(name)
	case !bare:
		return false
	}
	// "Sent.It" and "ASP.NET" are prose. With no path and no subdomain, they have no room to carry data out.
	prose := strings.Count(name, ".") == 1 && !strings.HasSuffix(name, topLevel(name))
	return isDomain(name) && (hasPath || !isFileName(name) && !prose) || hasPath && isIP(name)
}

// opensTarget reports whether what follows before is the target of a Markdown
// link, an HTML attribute or a style's url().
func opensTarget(before string) bool {
	before = strings.TrimRightFunc(before, func(r rune) bool { return r <= ' ' || r == '"' || r == '\'' || r == '<' })
	before = before[max(0, len(before)-64):]
	return strings.HasSuffix(before, "](") || strings.HasSuffix(strings.TrimRight(before, " \t\r\n>"), "]:") ||
		strings.HasSuffix(before, "=") || strings.EqualFold(before[max(0, len(before)-len("url(")):], "url(")
}

// linkEnd returns where the link at s[start] ends; its run of text ends at end. When in doubt it
// chooses the longer link. That is the safe choice, because a link with extra text will not match one
// that the user named.
func linkEnd(s string, start, end int) int {
	var opener byte
	if start > 0 {
		opener = s[start-1]
	}
	target := opensTarget(s[:start])
	closer := ""
	switch opener {
	case '"', '\'', '`':
		closer = string(opener)
		if target {
			end = len(s)
		}
	case '[':
		closer = "]("
	case '<':
		if !target {
			return end
		}
		link, _, _ := strings.Cut(s[start:], ">")
		return start + len(link)
	}
	depth, slashes := 0, 0
	for i, r := range s[start:end] {
		at := start + i
		switch {
		case isAlnum(s[at]): // This spares most bytes the tests below.
		case closer != "" && strings.HasPrefix(s[at:], closer), target && closer == "" && r == ')' && depth == 0:
			return at
		case !target && endsProse(r) && (r != '。' || slashes > 2 || span(s[at+3:end], isHostByte) == 0):
			return start + len(trimTrailing(s[start:at]))
		case r == '/':
			slashes++
		case r == '(':
			depth++
		case r == ')':
			depth--
		}
	}
	return start + len(trimTrailing(s[start:end]))
}

// endsProse reports whether r is a space or punctuation of Japanese text. Inside
// a host, browsers read the full stop "。" as a dot.
func endsProse(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsSpace(r) || strings.ContainsRune("。、，！？（）「」『』【】“”‘’", r))
}

// trimTrailing drops the punctuation after a link. It drops at most four marks, because a long run of
// them could encode data.
func trimTrailing(link string) string {
	for range 4 {
		last := len(link) - 1
		if last < 0 || !strings.Contains(trailing, link[last:]) ||
			link[last] == ')' && strings.Count(link, "(") >= strings.Count(link, ")") {
			break
		}
		link = link[:last]
	}
	return link
}
