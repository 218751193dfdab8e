package mail

import (
	"slices"
	"strings"
	"testing"
)

func TestBookings(t *testing.T) {
	for text, want := range map[string]string{
		"Booking reference: WT7K-4492": "WT7K4492", "Your confirmation number is 20931.": "20931", "Confirmation code: HJXRBQ": "HJXRBQ",
		"【予約番号】20418": "20418", "(ref OP-448120)": "OP448120",
		"Booking CLOSED": "", "Appointment: 2027-03-16": "", "Appointment: 1030AM": "", "Reservation for 4": "", "Tickets 2027": "",
	} {
		m := Mail{Parts: []Part{{Text: text}}}
		if got := strings.Join(m.Bookings(), " "); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func FuzzBookings(f *testing.F) {
	f.Add("Trip QX7P2L", "Booking reference: K7Q22\n予約番号：20418")
	f.Fuzz(func(t *testing.T, subject, text string) {
		m := Mail{Subject: subject, Parts: []Part{{Subject: subject, Text: text}}}
		numbers := m.Bookings()
		written := strings.ReplaceAll(subject+text, "-", "")
		if len(numbers) > mostBookings || slices.ContainsFunc(numbers, func(n string) bool { return n == "" || !strings.Contains(written, n) }) {
			t.Errorf("got %q", numbers)
		}
	})
}
