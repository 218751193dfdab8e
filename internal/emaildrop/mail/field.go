package mail

import (
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jhillyerd/enmime/v2"

	"github.com/argfence/argfence/internal/core/dates"
)

var (
	address     = regexp.MustCompile(`[\pL\d._%+'=-]+@[\pL\d.-]*[\pL\d]`)
	encodedWord = regexp.MustCompile(`=\?[^?\s]+\?[bBqQ]\?`)
)

// fieldName returns the name, in lower case, of the header field that data starts with.
func fieldName(data []byte) (string, bool) {
	for i, c := range data {
		switch {
		case c == ':':
			return strings.ToLower(string(data[:i])), i > 0
		case c <= ' ' || c > '~':
			return "", false
		}
	}
	return "", false
}

// isTransportField reports whether name is a field that programs write and people do not.
func isTransportField(name string) bool {
	return strings.HasPrefix(name, "x-") && name != "x-ray" || slices.Contains([]string{
		"received", "return-path", "delivered-to", "message-id", "mime-version", "content-type",
		"content-transfer-encoding", "in-reply-to", "references", "dkim-signature", "authentication-results",
	}, name)
}

// isAnnouncementField reports whether name is a label that people write in a notice.
func isAnnouncementField(name string) bool {
	return slices.Contains([]string{
		"time", "place", "where", "when", "venue", "location", "room",
		"時間", "時刻", "場所", "会場",
	}, name)
}

// cutField limits the length of a header's value, since it is copied into each of the mail's events.
func cutField(value string) string { return value[:min(len(value), maxField)] }

// headerText decodes a field's value, whether it is in encoded words or in raw bytes.
func headerText(value string) string {
	value = cutField(decode([]byte(value), ""))
	if encodedWord.MatchString(value) {
		value = enmime.DecodeRFC2047(value)
	}
	return oneLine(value)
}

// sender reads a From field. The address is found before the name is decoded,
// so a name cannot pass for one.
func sender(value string) (addr, name string) {
	if len(value) > maxField { // cut short, it could end in an address that is part of the name
		return "", ""
	}
	if i := strings.LastIndexAny(value, "<["); i >= 0 && !strings.ContainsAny(value[i:], `")`) {
		addr = address.FindString(value[i:])
		if addr != "" {
			return strings.ToLower(addr), strings.Trim(strings.ReplaceAll(headerText(value[:i]), `\"`, `"`), `"' `)
		}
	}
	if a, err := netmail.ParseAddress(value); err == nil {
		return strings.ToLower(a.Address), oneLine(a.Name)
	}
	if all := address.FindAllString(value, 2); len(all) == 1 {
		addr = all[0]
	}
	return strings.ToLower(addr), strings.Trim(headerText(strings.Replace(value, addr, "", 1)), `"'()<> `)
}

// messageIDs returns the ids in a field, without their brackets.
func messageIDs(value string) []string {
	if !strings.Contains(value, "<") {
		return slices.DeleteFunc(strings.Fields(value), func(id string) bool { return !strings.Contains(id, "@") || len(id) > maxField })
	}
	var ids []string
	for _, piece := range strings.Split(value, "<")[1:] {
		if id, _, ok := strings.Cut(piece, ">"); ok && id != "" && len(id) <= maxField {
			ids = append(ids, id)
		}
	}
	return ids
}

// sentAt reads when a mail was sent, or returns zero. outer is the date of the enclosing mail, if any.
// It supplies a missing zone, and decides how to read 03/04.
func sentAt(value string, outer time.Time) time.Time {
	if t, err := netmail.ParseDate(value); err == nil {
		return t
	}
	if t, err := time.Parse(time.RFC3339, value); err == nil {
		return t
	}
	var best time.Time
	for _, dayFirst := range []bool{false, true} {
		found := dates.Find(value, dates.Options{DayFirst: dayFirst})
		if len(found) == 0 {
			break
		}
		t := found[0].Start.In(outer.Location())
		if best.IsZero() || !outer.IsZero() && outer.Sub(t).Abs() < outer.Sub(best).Abs() {
			best = t
		}
	}
	return best
}
