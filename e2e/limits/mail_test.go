//go:build linux

package limits_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestMail(t *testing.T) {
	check(t, []limit{{
		name: "listed dates", most: 100, try: listedDates,
		sizes:  []int{100, 101, 10_000},
		within: []string{"101 events", "!not all kept"}, past: []string{"101 events", "not all kept"},
	}, {
		name: "listed dates of a whole mail", most: 20_000, try: listedDates,
		sizes: []int{20_001}, slowSizes: []int{2_000_000},
		past: []string{"failed/.*listed dates", " 0 events"},
	}, {
		name: "bytes of a description", most: 3000, try: description,
		sizes: []int{3000, 3001, 300_000}, slowSizes: []int{45 * mib},
		within: []string{"Join by phone", "!…"}, past: []string{"…", "Join by phone", "!(all is well here ){180}"},
	}, {
		name: "bytes that say how to join, after a long description", most: 1499, try: joiningLine,
		sizes:  []int{1499, 1500, 150_000},
		within: []string{"…", "Join by phone"}, past: []string{"…", "!Join by phone"},
	}, {
		// The mail and the text in winmail.dat are parts too.
		name: "files in winmail.dat", most: 1998, try: func(r *rig, n int) string { return r.drop(winmail(n, 1)) },
		sizes: []int{1998, 1999, 200_000}, slowSizes: []int{3_000_000},
		within: []string{"Swim gala", "!failed/"}, past: []string{"failed/.*2000 parts", "!Swim gala"},
	}, {
		name: "winmail.dat inside winmail.dat", most: 20, try: func(r *rig, n int) string { return r.drop(winmail(1, n)) },
		sizes:  []int{20, 21, 2000},
		within: []string{"Swim gala", "!failed/"}, past: []string{"failed/.*20 deep", "!Swim gala"},
	}, {
		name: "days that are listed", most: 3660, try: listDays,
		sizes:  []int{3660, 3661, 366_000},
		within: []string{"^exit 0", "Choir"}, past: []string{"^exit [12]", "1 to 3660"},
	}, {
		name: "parameters of an invitation's line", most: 50,
		try: func(r *rig, n int) string {
			return r.drop(invitation(0, "REQUEST", choir("LOCATION;X-A="+repeat(n, "1", ",")+":Hall")))
		},
		sizes:  []int{50, 51, 1_000_000},
		within: []string{" 1 events", "LOCATION:Hall"}, past: []string{" 1 events", "!Hall"},
	}, {
		name: "changed dates of a series", most: 2000, try: cancelSeries,
		sizes: []int{500}, slowSizes: []int{2000, 2001},
		within: []string{" 0 events"}, past: []string{" 1 events", "!dropped"},
	}, {
		name: "changed dates in one mail", most: 2800, try: cancelSeries,
		slowSizes: []int{19_000}, slowCaps: caps{20, 300}, past: []string{"more dates of its series than the limit"},
	}, {
		name: "changes to all later dates in one mail", most: 190,
		try:       func(r *rig, n int) string { return r.drop(changes(n, ";RANGE=THISANDFUTURE")) },
		slowSizes: []int{19_000}, past: []string{"more dates of its series than the limit"},
	}, {
		name: "flags of an event", most: 10, try: flags,
		sizes: []int{10, 11}, slowSizes: []int{1000},
		within: []string{"^10 flags"}, past: []string{"^10 flags"},
	}, {
		name: "events that a short name is compared with", most: 100, try: cancelOldest,
		sizes: []int{100, 101}, slowSizes: []int{10_000},
		within: []string{"STATUS:CANCELLED"}, past: []string{"!STATUS:CANCELLED"},
	}, {
		name: "booking numbers", most: 4,
		try:   func(r *rig, n int) string { return cancelBooking(r, repeat(n-1, "Booking number: ZZ#X99\n", "")) },
		sizes: []int{4, 5, 400}, within: []string{"STATUS:CANCELLED"}, past: []string{"!STATUS:CANCELLED"},
	}, {
		name: "bytes before a booking number", most: 16*kib - 100,
		try:   func(r *rig, n int) string { return cancelBooking(r, filler(n)+".\n") },
		sizes: []int{16*kib - 100, 16 * kib}, slowSizes: []int{1600 * kib},
		within: []string{"STATUS:CANCELLED"}, past: []string{"!STATUS:CANCELLED"},
	}, {
		name: "bytes of an event on a CalDAV server", most: 10 * mib,
		try:   func(r *rig, n int) string { return calDAV(r, 0, n) },
		sizes: []int{10*mib + 1, 1000 * mib}, slowSizes: []int{10 * mib},
		within: []string{"^exit 0", "edited in the calendar"}, past: []string{"^exit 0", "WARN.*10 MiB", "!edited in the calendar"},
	}, {
		name: "bytes of a CalDAV listing", most: 100 * mib,
		try:   func(r *rig, n int) string { return calDAV(r, n, kib) },
		sizes: []int{kib, 10_000 * mib}, slowSizes: []int{100 * mib, 100*mib + 1}, caps: caps{3, 200}, slowCaps: caps{25, 700},
		within: []string{"^exit 0", "edited in the calendar"}, past: []string{"^exit 0", "WARN.*100 MiB", "!edited in the calendar"},
	}})
}

// mail returns the nth mail of a sender, as an mbox has it.
func mail(n int, contentType, body string) string {
	sent := time.Date(2099, 1, 5, 9, 0, n, 0, time.UTC)
	return fmt.Sprintf("From office@school.test %s\nFrom: office@school.test\nMessage-ID: <%d@school.test>\nDate: %s\nContent-Type: %s\n\n%s\n\n",
		sent.Format(time.ANSIC), n, sent.Format(time.RFC1123Z), contentType, body)
}

func invitation(n int, method, events string) string {
	return mail(n, "text/calendar", "BEGIN:VCALENDAR\nMETHOD:"+method+"\n"+events+"END:VCALENDAR")
}

func choir(properties string) string {
	return "BEGIN:VEVENT\nUID:choir\nSUMMARY:Choir\nDTSTART:20990201T180000Z\n" + properties + "\nEND:VEVENT\n"
}

func day(n int) string {
	return time.Date(2099, 2, 1+n, 18, 0, 0, 0, time.UTC).Format("20060102T150405Z")
}

// drop has emaildrop read some mails and then a plain one, which must still give its event. It
// returns the log, the reasons in failed/, and the calendar with a count of its other live events.
func (r *rig) drop(mails ...string) string {
	r.write("drop/inbox/a.mbox", strings.Join(mails, ""))
	r.write("drop/inbox/b.eml", "From: vet@pets.test\nDate: Mon, 2 Feb 2099 09:00:00 +0000\n\nVet, 3 March 2099 10:00")
	seen := r.run("emaildrop", "--once")
	reasons, _ := filepath.Glob(filepath.Join(r.home, "drop/failed/*.reason.txt")) // The pattern is sound.
	for _, name := range reasons {
		reason, err := os.ReadFile(name)
		r.must(err)
		seen += "failed/ says: " + string(reason)
	}
	file, err := os.ReadFile(filepath.Join(r.home, "drop/outbox/calendar.ics"))
	r.must(err)
	calendar := strings.ReplaceAll(string(file), "\r\n ", "")
	r.want(seen+calendar, "^exit 0", "SUMMARY:Vet")
	live := strings.Count(calendar, "BEGIN:VEVENT") - strings.Count(calendar, "STATUS:CANCELLED") - 1
	return fmt.Sprintf("%s\ncalendar.ics has %d events\n%s", seen, live, calendar)
}

func listedDates(r *rig, n int) string {
	dates := make([]string, n)
	for i := range dates {
		dates[i] = day(i + 1)
	}
	return r.drop(invitation(0, "REQUEST", choir("RDATE:"+strings.Join(dates, ","))))
}

func description(r *rig, n int) string {
	const joining = "Join by phone"
	return r.drop(invitation(0, "REQUEST", choir("DESCRIPTION:"+joining+`\n`+filler(n-len(joining)-2)+".")))
}

func joiningLine(r *rig, n int) string {
	const joining = "Join by phone "
	return r.drop(invitation(0, "REQUEST", choir("DESCRIPTION:"+filler(4000)+`\n`+joining+filler(n-len(joining)-1)+".")))
}

// winmail returns a mail that is a winmail.dat with some files. The last file announces an event, from some levels down.
func winmail(files, levels int) string {
	const signature, newFile, fileData, fileName = "\x78\x9f\x3e\x22\x00\x00", 0x9002, 0x800f, 0x8010
	attribute := func(id uint32, value string) string {
		head := binary.LittleEndian.AppendUint32([]byte{2}, id)
		return string(binary.LittleEndian.AppendUint32(head, uint32(len(value)))) + value + "\x00\x00"
	}
	name, data := "gala.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:gala\nSUMMARY:Swim gala\nDTSTART:20990520T090000Z\nEND:VEVENT\nEND:VCALENDAR"
	for range levels {
		data = signature + strings.Repeat(attribute(newFile, ""), files) + attribute(fileName, name) + attribute(fileData, data)
		name = "winmail.dat"
	}
	return mail(0, "application/ms-tnef\nContent-Transfer-Encoding: base64", base64.StdEncoding.EncodeToString([]byte(data)))
}

// listDays lists a daily series that began long ago.
func listDays(r *rig, n int) string {
	r.drop(strings.ReplaceAll(invitation(0, "REQUEST", choir("RRULE:FREQ=DAILY")), "2099", "2024"))
	return r.run("emaildrop", "list", "--days", fmt.Sprint(n))
}

// changes returns a daily series with n changed dates.
func changes(n int, parameter string) string {
	var events strings.Builder
	events.WriteString(choir("RRULE:FREQ=DAILY"))
	for i := range n {
		fmt.Fprintf(&events, "BEGIN:VEVENT\nUID:choir\nSUMMARY:Choir\nLOCATION:Hall\nRECURRENCE-ID%s:%s\nDTSTART:%[2]s\nEND:VEVENT\n", parameter, day(i+1))
	}
	return invitation(0, "REQUEST", events.String())
}

func cancelSeries(r *rig, changed int) string {
	return r.drop(changes(changed, ""), invitation(1, "CANCEL", choir("SEQUENCE:1")))
}

// flags sends copies of an invitation, each with another place.
func flags(r *rig, n int) string {
	var mails []string
	for i := range n + 1 {
		mails = append(mails, invitation(i, "REQUEST", choir(fmt.Sprint("LOCATION:Room ", i))))
	}
	log, calendar, _ := strings.Cut(r.drop(mails...), "calendar.ics has")
	r.want(log, fmt.Sprint("another place: Room ", n))
	return fmt.Sprint(strings.Count(calendar, "another place"), " flags\n", calendar)
}

// cancelOldest names the first of a sender's n events by one word of its title.
func cancelOldest(r *rig, n int) string {
	var later strings.Builder
	for i := range n - 1 {
		fmt.Fprintf(&later, "BEGIN:VEVENT\nUID:%d\nSUMMARY:Choir\nDTSTART:%s\nEND:VEVENT\n", i, day(i))
	}
	return r.drop(mail(0, "text/plain", "The autumn pottery workshop is on 20 May 2099 at 9AM."),
		invitation(1, "PUBLISH", later.String()), mail(2, "text/plain", "Sorry, the workshop is cancelled."))
}

// cancelBooking has a colleague of the announcer cancel an event, which takes its booking number.
func cancelBooking(r *rig, before string) string {
	const number = "Booking number: QX7P2L9\n"
	announced := mail(0, "text/plain", before+number+"\nSwim gala on 20 May 2099 at 9AM.")
	cancelled := mail(1, "text/plain", number+"\nThe swim gala on 20 May 2099 is cancelled.")
	return r.drop(strings.ReplaceAll(announced, "office@", "kim@"), strings.ReplaceAll(cancelled, "office@", "lee@"))
}

// calDAV sends an event to a server on which the user then renames it. The server
// pads its listing and the event's file to the given sizes.
func calDAV(r *rig, listing, file int) string {
	type stored struct{ path, text string }
	var event atomic.Pointer[stored]
	padded := func(w io.Writer, size int, start, padding, end string) {
		_, err := io.WriteString(w, start)
		left := max(0, size-len(start)-len(end))
		block := strings.Repeat(padding, 1000)
		for ; err == nil && left >= len(block); left -= len(block) {
			_, err = io.WriteString(w, block)
		}
		_, _ = io.WriteString(w, strings.Repeat("\n", left%len(block))+end) // The client may have hung up.
	}
	r.env = append(r.env, "CALDAV_URL="+r.mock(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		const entry = "<response><href>%s</href><propstat><prop><getetag>2</getetag></prop></propstat></response>"
		switch saved := event.Load(); {
		case request.Method == http.MethodPut:
			event.Store(&stored{request.URL.Path, strings.Replace(string(body), "SUMMARY:Vet", "SUMMARY:Rex", 1)})
			w.Header().Set("ETag", "1")
		case request.Method == http.MethodGet:
			start, end, _ := strings.Cut(saved.text, "END:VEVENT")
			padded(w, file, start, "X-NOTE:"+filler(60)+"\r\n", "END:VEVENT"+end)
		case saved != nil && request.Header.Get("Depth") == "1":
			w.WriteHeader(http.StatusMultiStatus)
			padded(w, listing, "<multistatus>"+fmt.Sprintf(entry, saved.path), fmt.Sprintf(entry, "/other.ics"), "</multistatus>")
		default:
			w.WriteHeader(http.StatusMultiStatus)
			fmt.Fprintf(w, "<multistatus>"+entry+"</multistatus>", "/")
		}
	}))+"/calendar/")
	r.write("drop/inbox/a.txt", "Vet, 3 March 2099 10:00")
	r.want(r.run("emaildrop", "--once"), "^exit 0")
	return r.run("emaildrop", "--once")
}
