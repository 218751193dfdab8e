package mail

import (
	"regexp"
	"slices"
	"strings"
)

// These bound the search for booking numbers.
const (
	mostBookings = 4
	bookingReach = 16 << 10 // bytes of each part
	labelReach   = 70       // bytes after a label
)

var (
	bookingLabels = []string{"onfirmation", "ooking", "eservation", "eference", "Ref", "ref", "ocator", "PNR", "ppointment", "icket",
		"予約番号", "受付番号", "確認番号", "申込番号", "予約ID", "予約コード", "予約No"}
	// labelled matches what follows a label: "number is QX7P2L".
	labelled = regexp.MustCompile(`^(?i: (?:number|no|code|id|ref|reference))?(?: is|は)?[\s\x{3000}.:#|：】(（*]*([A-Z0-9][A-Z0-9-]{3,23})(?:$|[^\w:/年])`)
	// code matches a word of capitals and digits that has both.
	code = regexp.MustCompile(`\b(?:[A-Z]+-?\d|\d+[A-Z])[A-Z0-9-]{3,20}\b`)
	// commonplace matches a year, a date, a time or a flight number. Many people know those.
	commonplace = regexp.MustCompile(`^(?:20\d\d(?:-\d\d?){0,2}|[\d-]+[AP]M|[A-Z]{2}\d{1,4})$`)
)

// Bookings returns the first few booking numbers in the mail: those with a label, or else a code in its subject.
func (m *Mail) Bookings() []string {
	var numbers []string
	for _, p := range m.Parts {
		text := p.Subject + "\n\n" + p.Text[:min(len(p.Text), bookingReach)]
		for _, label := range bookingLabels {
			for _, after := range strings.Split(text, label)[1:] {
				number := numberAfterLabel(after[:min(len(after), labelReach)])
				if number != "" && len(numbers) < mostBookings && !slices.Contains(numbers, number) {
					numbers = append(numbers, number)
				}
			}
		}
	}
	if found := code.FindString(m.Subject); numbers == nil && found != "" && !commonplace.MatchString(found) {
		return strings.Fields(bookingNumber(found))
	}
	return numbers
}

func numberAfterLabel(text string) string {
	match := labelled.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	const locator = 6 // An airline's code of this length may have no digit.
	number := match[1]
	word := !strings.ContainsAny(number, "0123456789") && (len(number) != locator || !strings.ContainsAny(match[0], ":#|："))
	if word || strings.HasPrefix(number, "20") && commonplace.MatchString(number) || hasClockSuffix(number) {
		return ""
	}
	return bookingNumber(number)
}

func hasClockSuffix(word string) bool {
	rest := strings.TrimLeft(word, "0123456789-")
	return rest == "AM" || rest == "PM"
}

// bookingNumber returns a number in the form in which two are compared, or nothing if it is too short to be one.
func bookingNumber(text string) string {
	const shortest, longest = 4, 40
	text = strings.ToUpper(strings.NewReplacer("-", "", " ", "", "#", "").Replace(text))
	if len(text) < shortest || len(text) > longest {
		return ""
	}
	return text
}
