package calendar

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// Keys returns the keys that an entry must be filed under, as far as the entry itself tells. Those of
// its threads and invitations come from mails. An entry stays filed under every key that it has had.
func (en *Entry) Keys() []string {
	keys, name := []string{startKey(en)}, telling(en.Title)
	for _, from := range en.voices() {
		org := organisation(from)
		keys = append(keys, senderKey(org), dayKey(org, en.wall()), slotKey(org, en), nameKey(org, name), namedDayKey(org, en))
		keys = append(keys, bookingKeys(org, en.Bookings)...)
		if en.Repeat != "" {
			keys = append(keys, seriesKey(org))
		}
	}
	return keys
}

func senderKey(org string) string { return digest("organisation", org) }

func seriesKey(org string) string { return digest("series", org) }

func dayKey(org string, s dates.Stamp) string { return digest("day of", org, day(s).String()) }

func slotKey(org string, en *Entry) string { return digest("start of", org, startKey(en)) }

func nameKey(org string, words []string) string { return digest("name", org, strings.Join(words, " ")) }

// namedDayKey is the same for "Recital" and "Piano recital" on one day.
func namedDayKey(org string, en *Entry) string {
	return digest(nameKey(org, telling(mainNoun.FindString(en.Title))), dayKey(org, en.wall()))
}

// nearKeys returns the keys of an organisation's entries that a new one may repeat. A busy day is read
// whole only for an entry that has no time.
func nearKeys(org string, en *Entry) []string {
	if en.AllDay {
		return []string{dayKey(org, en.wall()), seriesKey(org)}
	}
	wholeDay := Entry{AllDay: true, Start: day(en.wall()).In(time.UTC)}
	return []string{slotKey(org, en), slotKey(org, &wholeDay), namedDayKey(org, en), seriesKey(org)}
}

func bookingKeys(org string, numbers []string) (keys []string) {
	for _, number := range numbers {
		keys = append(keys, digest("booking", org, number))
	}
	return keys
}

// bookings returns the booking numbers that the mail gives for an event.
func (ed Editor) bookings(e event.Event) []string {
	if e.Booking != "" {
		return []string{e.Booking}
	}
	return ed.numbers
}

var replyPrefix = regexp.MustCompile(`^(\s*(re|fwd?|aw|返信|転送)\s*(\[\d+\])?\s*[:：])+`)

// threadKeys returns the keys to file a mail's events under, and the keys to search for the events
// that it follows up. Mails are matched by subject only if one of the two has no message ids.
func threadKeys(m *mail.Mail) (filed, sought []string) {
	const most = 20 // ids; the first is the thread's root
	ids := m.Thread
	if len(ids) > most {
		ids = slices.Concat(ids[:1], ids[len(ids)-most:])
	}
	for _, id := range ids {
		sought = append(sought, digest("id", id))
	}
	filed = slices.Clone(sought)
	if m.ID != "" {
		filed = append(filed, digest("id", m.ID))
	}
	subject := strings.Join(strings.Fields(replyPrefix.ReplaceAllString(strings.ToLower(m.Subject), "")), " ")
	if subject == "" {
		return filed, sought
	}
	anyMail, withoutID := digest("subject", subject), digest("subject without id", subject)
	filed = append(filed, anyMail)
	if m.ID == "" {
		filed = append(filed, withoutID)
	}
	if len(ids) == 0 {
		return filed, []string{anyMail}
	}
	return filed, append(sought, withoutID)
}

// startKey returns the key for an entry's start. An entry stays filed under every start that it has had.
func startKey(en *Entry) string {
	if en.AllDay {
		return digest("day", en.Start.Format(dayLayout))
	}
	return digest("start", en.Start.UTC().Format(utcLayout))
}

func invitationKey(uid string) string { return digest("invitation", uid) }
