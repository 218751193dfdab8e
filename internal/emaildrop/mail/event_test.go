package mail

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

const madeUpZone = `BEGIN:VTIMEZONE
TZID:Ours
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
BEGIN:VTIMEZONE
TZID:Flat
BEGIN:STANDARD
DTSTART:16010101T000000
TZOFFSETTO:+0530
END:STANDARD
END:VTIMEZONE
`

func calendar(method, zones, lines string) string {
	return "BEGIN:VCALENDAR\nMETHOD:" + method + "\n" + zones + "BEGIN:VEVENT\nUID:u\nSUMMARY:Tea\\, ca\n ke\n" + lines +
		"\nATTENDEE:mailto:bo@b.test\nBEGIN:VALARM\nSUMMARY:Ring\nDURATION:PT5M\nEND:VALARM\nEND:VEVENT\nEND:VCALENDAR\n"
}

// summary shows what each event sets, in a line.
func summary(events []event.Event) string {
	var words []string
	when := func(s dates.Stamp, zone *time.Location) {
		if s != (dates.Stamp{}) {
			words = append(words, s.String())
		}
		if zone != nil {
			words = append(words, zone.String())
		}
	}
	for _, e := range events {
		if e.Action == event.Cancel {
			words = append(words, "cancel")
		}
		words = append(words, e.Title, e.Location)
		when(e.Start, e.Zone)
		when(e.End, e.EndZone)
		words = append(words, e.Repeat, strings.Repeat("!", len(e.Flags)))
	}
	return join(" ", words...)
}

func TestZoneNameThatIsNotIANAs(t *testing.T) {
	e := parse(t, eml("x", leaf("text/calendar", calendar("REQUEST", "", "DTSTART;TZID=Tokyo Standard Time:20270412T150000")))).Events[0]
	same(t, e.Start.In(e.Zone).UTC().Format(time.RFC3339), "2027-04-12T06:00:00Z")
}

func TestAllDayRangeIsNotADayOff(t *testing.T) {
	m := parse(t, eml("x", leaf("text/calendar", calendar("PUBLISH", "", "DTSTART;VALUE=DATE:20270611\nDTEND;VALUE=DATE:20270614"))))
	same(t, summary(m.Events), "Tea, cake 2027-06-11 2027-06-13")
}

func TestInvitation(t *testing.T) {
	for _, c := range []struct{ method, lines, want string }{
		{"REQUEST", "DTSTART:20270412T150000Z\nDURATION:PT1H30M\nbad line\nLOCATION:Hall", "Tea, cake Hall 2027-04-12T16:00 +01:00 2027-04-12T17:30 +01:00"},
		{"REQUEST", "DTSTART;VALUE=DATE:20270611\nDURATION:P1D", "Tea, cake 2027-06-11"},
		{"REQUEST", "DTSTART:20270412T150000\nDTEND:20270412T140000", "Tea, cake 2027-04-12T15:00"},
		{"REQUEST", "DTSTART;TZID=Ours:20270412T150000", "Tea, cake 2027-04-12T15:00 Europe/Berlin"},
		{"REQUEST", "DTSTART;TZID=Flat:20270412T150000", "Tea, cake 2027-04-12T15:00 +05:30"},
		{"REQUEST", "DTSTART;TZID=Nowhere:20270412T150000", "Tea, cake 2027-04-12T15:00 !"},
		{"REQUEST", "DTSTART;TZID=/a.test/1/Europe/London:20270412T150000", "Tea, cake 2027-04-12T15:00 Europe/London"},
		{"REQUEST", "DTSTART;TZID=America/Denver:20270412T190000\nRRULE:FREQ=WEEKLY;UNTIL=20270427T010000Z",
			"Tea, cake 2027-04-12T19:00 America/Denver FREQ=WEEKLY;UNTIL=20270426"},
		{"REQUEST", "DTSTART:20270412T150000\nRRULE:FREQ=SECONDLY", "Tea, cake 2027-04-12T15:00 !"},
		{"REQUEST", "DTSTART:20270412T150000\nSTATUS:CANCELLED", "cancel Tea, cake 2027-04-12T15:00"},
		{"REQUEST", "DTSTART:soon", ""},
		{"CANCEL", "SEQUENCE:2", "cancel Tea, cake"},
		{"REPLY", "DTSTART:20270412T150000", ""},
	} {
		part := leaf("text/calendar", calendar(c.method, madeUpZone, c.lines))
		same(t, summary(parse(t, eml("x", multipart("mixed", "a", part, part))).Events), c.want)
	}
}

func TestOneDateOfASeriesHasItsOwnUID(t *testing.T) {
	events, _ := invitations(calendar("CANCEL", "", "SEQUENCE:3\nRECURRENCE-ID:20270412T150000Z"), "x", time.UTC, new(int))
	e := events[0]
	same(t, fmt.Sprint(e.UID, " ", e.Sequence), "u/20270412T150000Z 3")
}

func TestInvitationInUTCIsAtTheSendersOffset(t *testing.T) {
	for lines, want := range map[string]string{
		"DTSTART:20270412T230000Z\nDURATION:PT1H":              "Tea, cake 2027-04-13T08:00 +09:00 2027-04-13T09:00 +09:00",
		"DTSTART:20270412T230000Z\nRRULE:FREQ=WEEKLY;BYDAY=MO": "Tea, cake 2027-04-12T23:00 UTC FREQ=WEEKLY;BYDAY=MO",
	} {
		events, _ := invitations(unfolder.Replace(calendar("REQUEST", "", lines)), "x", fixedZone(9*3600), new(int))
		same(t, summary(events), want)
	}
}

func TestDaysThatARepeatLeavesOut(t *testing.T) {
	events, _ := invitations(calendar("REQUEST", "", "DTSTART;TZID=America/Denver:20270412T190000\nRRULE:FREQ=WEEKLY\n"+
		"EXDATE:20270420T010000Z,20270427T010000Z\nEXDATE;VALUE=DATE:20270510"), "x", time.UTC, new(int))
	same(t, fmt.Sprint(events[0].Except, events[0].Flags), "[2027-04-19 2027-04-26 2027-05-10] []")
}

func TestBrokenCalendarIsReported(t *testing.T) {
	sound := calendar("REQUEST", "", "DTSTART:20270412T150000")
	for text, want := range map[string]int{sound: 0, calendar("REPLY", "", ""): 0, "rubbish": 1, sound[:70]: 1, calendar("REQUEST", "", "DTSTART:soon"): 1} {
		if got := parse(t, eml("x", leaf("text/calendar", text))).Dropped; len(got) != want {
			t.Errorf("%q: dropped %q", text, got)
		}
	}
}

const flight = `{"@type":"FlightReservation","reservationFor":{"flightNumber":12,"airline":{"iataCode":"ZZ"},
"departureAirport":{"name":"Oslo"},"arrivalAirport":{"iataCode":"LHR"},
"departureTime":"2027-06-10T07:25:00+02:00","arrivalTime":"2027-06-10T08:35:00+01:00"}}`

func script(data string) string { return `<script type="application/ld+json">` + data + `</script>` }

func TestReservation(t *testing.T) {
	const flown = "Flight ZZ 12 to LHR Oslo 2027-06-10T07:25 +02:00 2027-06-10T08:35 +01:00"
	for _, c := range []struct{ data, text, want string }{
		{flight, "ZZ12 Oslo to LHR, 10 June, 07:25", flown},
		{flight, "ZZ12 Oslo to LHR, 10 June", flown + " !"},
		{flight, "ZZ12 Oslo to LHR, 10 June, 09:40", ""},
		{flight, "10 June, 07:25", "x 2027-06-10T07:25 +02:00 2027-06-10T08:35 +01:00"},
		{`{"@graph":[` + flight + `]}`, "Booked on 9 May 2027.", ""},
		{flight, "You fly on 11 June.", ""},
		{flight, "You fly on 11 June.<p hidden>10 June", ""},
		{`{"@type":`, "10 June", ""},
		{`[{"@type":"LodgingReservation","reservationFor":{"name":"Inn","address":{"streetAddress":"1 Elm St"}},"checkinDate":"2027-06-10","checkoutDate":"2027-06-12"}]`,
			"Inn, 1 Elm St, 10 June to 12 June", "Inn Inn, 1 Elm St 2027-06-10 2027-06-12"},
		{`{"@type":"FoodEstablishmentReservation","reservationStatus":"http://schema.org/ReservationCancelled","reservationFor":{"name":"Pho"},"startTime":"2027-06-10T19:00"}`,
			"Pho on 10 June at 7pm is cancelled", "cancel Pho Pho 2027-06-10T19:00"},
		{`{"@type":"EventReservation","reservationFor":{"name":"Gig","location":"Barn","startDate":"2027-06-10T19:00:00Z"}}`, "Gig, Barn, 10 June 19:00", "Gig Barn 2027-06-10T19:00 UTC"},
		{`{"@type":"TrainReservation","reservationFor":{"arrivalStation":{"name":"York"},"departureTime":"2027-06-10T09:00:00"}}`, "York, 10 June 9:00", "Train to York 2027-06-10T09:00"},
		{`{"@type":"BusReservation","reservationFor":{"busNumber":"7","departureTime":"2027-06-10T09:00:00"}}`, "No. 7, 10 June 9:00", "Bus 7 2027-06-10T09:00"},
		{`{"@type":"RentalCarReservation","pickupTime":"2027-06-10T09:00:00","pickupLocation":{"name":"Quay"}}`, "Quay, 10 June 9:00", "Car rental Quay 2027-06-10T09:00"},
	} {
		same(t, summary(parse(t, eml("x", leaf("text/html", script(c.data)+c.text))).Events), c.want)
	}
}
