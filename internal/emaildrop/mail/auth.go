package mail

import (
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"
)

var (
	// checkResult matches the start of one result in an Authentication-Results field (RFC 8601).
	checkResult = regexp.MustCompile(`^\s*(dmarc|compauth|dkim|spf)\s*(?:/\s*\d+\s*)?=\s*(\w+)`)
	// checkedDomain matches the domain that a result is about.
	checkedDomain = regexp.MustCompile(`\s(?:header\.[di]|smtp\.mailfrom)\s*=\s*(?:\S*@)?([\w.-]+)`)
)

// authentication reports whether a mail's Authentication-Results fields say that it is from the
// domain in its From, or that it is not. They may say neither.
//
// Each server adds its fields on top, so the sender can forge only lower ones. The
// first field that settles the question therefore decides. Some providers write a
// field for each check, so the top one alone is not enough. A pass counts only
// under the name of the server that wrote the top field, which is the user's own provider, and only
// for a check that no higher field has reported on.
func authentication(fields []string, from string) (passed, failed bool) {
	_, domain, _ := strings.Cut(from, "@")
	reported := map[string]bool{}
	for _, field := range fields {
		r := readResults(field, domain, reported)
		for _, check := range r.checks {
			reported[check] = true
		}
		own := server(field) == server(fields[0])
		switch {
		case r.dmarcFailed:
			return false, true
		case r.dmarcPassed:
			return own, false
		case r.failed && !r.vouched:
			return false, true
		}
		passed = passed || own && r.vouched
	}
	return passed, false
}

// server returns the registered domain of the server that a field says wrote it.
func server(field string) string {
	name, _, _ := strings.Cut(strings.ToLower(field), ";")
	name, _, _ = strings.Cut(strings.TrimSpace(name), " ")
	domain, err := publicsuffix.EffectiveTLDPlusOne(name)
	if err != nil {
		return name
	}
	return domain
}

// results is what one field says.
type results struct {
	dmarcFailed, dmarcPassed bool
	failed                   bool // another check failed
	vouched                  bool // another check passed for the sender's own domain
	checks                   []string
}

// readResults reads a field. It ignores a pass of a check that has been reported already.
func readResults(field, sender string, reported map[string]bool) results {
	var r results
	field = strings.ToLower(field)
	text, closed := bareField(field)
	if !closed {
		// The field quotes the sender's own text, whose unclosed quote or bracket must not hide a later failure.
		text = field
	}
	for result := range strings.SplitSeq(text, ";") {
		match := checkResult.FindStringSubmatch(result)
		if match == nil {
			continue
		}
		isDMARC := match[1] == "dmarc"
		r.checks = append(r.checks, match[1])
		switch match[2] {
		case "fail", "softfail", "hardfail", "quarantine", "reject":
			r.failed = true
			r.dmarcFailed = r.dmarcFailed || isDMARC
		case "pass":
			domain := checkedDomain.FindStringSubmatch(result)
			counts := closed && !reported[match[1]]
			r.dmarcPassed = r.dmarcPassed || counts && isDMARC
			r.vouched = r.vouched || counts && match[1] != "compauth" && domain != nil && related(domain[1], sender)
		}
	}
	return r
}

// related reports whether two domains are the same, or one lies under the other.
func related(a, b string) bool {
	return strings.HasSuffix("."+a, "."+b) || strings.HasSuffix("."+b, "."+a)
}

// bareField returns a field without its comments and quoted strings, and whether all were closed.
func bareField(field string) (text string, closed bool) {
	var kept strings.Builder
	depth, quoted, escaped := 0, false, false
	for _, r := range field {
		switch {
		case escaped:
			escaped = false
		case r == '\\' && (quoted || depth > 0):
			escaped = true
		case r == '"' && depth == 0:
			quoted = !quoted
		case quoted:
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth == 0:
			kept.WriteRune(r)
		}
	}
	return kept.String(), depth == 0 && !quoted
}
