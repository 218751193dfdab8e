package calendar

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// sameTitle reports whether one title holds all the words of the other.
func sameTitle(a, b string) bool {
	x, y := event.Words(a), event.Words(b)
	n := event.Shared(x, y)
	return a == b || n > 0 && n == min(len(x), len(y))
}

// Stand-ins are generic words, such as "appointment", that could refer to any event.
var (
	englishStandIns  = []string{"appointment", "booking", "event", "reservation", "session", "visit"}
	japaneseStandIns = strings.NewReplacer("予約", " ", "予定", " ", "行事", " ", "イベント", " ")
	standIns         = regexp.MustCompile(`(?i)\b(` + strings.Join(englishStandIns, "|") + `)s?\b|予約|予定|行事|イベント`)
)

// notices are the words that say what a mail is for, and not which event it is about.
var notices = strings.Fields(`about action alert been booked cancel canceled cancellation cancelled change changed confirmation confirmed
	corrected correction date details don forget friendly fw fwd has important information is location moved my new next notice now oops please
	 postponed re regarding required rescheduled revised room schedule see sorry time today tomorrow tonight upcoming update updated
	urgent venue was you`)

var japaneseNotices = strings.NewReplacer("のお知らせ", " ", "お知らせ", " ", "のご案内", " ", "ご案内", " ", "のご連絡", " ", "について", " ", "の件", " ",
	"を承りました", " ", "ありがとうございます", " ", "ご予約", "予約", "変更", " ", "訂正", " ", "お詫びと", " ", "延期", " ", "中止", " ", "キャンセル", " ",
	"ご確認", " ", "確認", " ", "完了", " ", "重要", " ", "再送", " ", "リマインド", " ", "リマインダー", " ", "明日", " ", "前日", " ",
	"日時", " ", "日程", " ", "開始時間", " ", "時間", " ", "時刻", " ", "会場", " ", "場所", " ")

// plainName returns a title without the words of a notice: "Science fair" for "Science fair moved".
func plainName(title string) string {
	words := slices.DeleteFunc(strings.Fields(japaneseNotices.Replace(title)), func(word string) bool {
		_, found := slices.BinarySearch(notices, strings.ToLower(strings.TrimFunc(word, unicode.IsPunct)))
		return found
	})
	return strings.Join(words, " ")
}

// telling returns the distinctive words of a text, in the singular.
func telling(text string) []string {
	var all []string
	for _, word := range event.Words(japaneseStandIns.Replace(plainName(text))) {
		word = strings.TrimSuffix(word, "s")
		if word != "" && !slices.Contains(englishStandIns, word) {
			all = append(all, word)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// answersTo reports whether a follow-up with this title can refer to the entry. If the follow-up also
// names the entry's day, one word in common is enough.
func (en *Entry) answersTo(title string, dated bool) bool {
	asked, own := telling(title), telling(en.Title)
	if len(asked) == 0 || len(own) > 0 && event.Shared(own, asked) == len(own) {
		return true
	}
	known := event.Shared(asked, telling(en.Title+" "+en.Subject+" "+en.Location+" "+en.Quote))
	if dated {
		return known > 0
	}
	return known == len(asked) && (en.Unnamed || event.Shared(asked, telling(en.Title+" "+en.Subject)) > 0)
}

// namedIn reports whether a sentence has every word of the entry's name.
func (en *Entry) namedIn(sentence string) bool {
	own := telling(en.Title)
	return len(own) > 0 && event.Shared(own, telling(sentence)) == len(own)
}

// goesBy reports whether a title that answers to the entry is a name that the entry's own mail used.
// "Your appointment" is one for a check-up that was confirmed as an appointment, and not for a concert.
func (en *Entry) goesBy(title string) bool {
	if len(telling(title)) > 0 {
		return true
	}
	word := strings.ToLower(standIns.FindString(title))
	return word != "" && strings.Contains(strings.ToLower(en.Title+" "+en.Subject+" "+en.Quote), word)
}

var flight = regexp.MustCompile(`(?:[Ff]light:? (?i:[a-z]{2}|[a-z]\d |\d[a-z])? ?(\d{1,4})\b)|(\d{1,4}) ?便`)

// flightNumber returns the digits of the first flight that a text names, or nothing.
func flightNumber(text string) string {
	if !strings.Contains(text, "light") && !strings.Contains(text, "便") {
		return ""
	}
	match := flight.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return strings.TrimLeft(match[1]+match[2], "0")
}

// ornaments are the words that two mails add to one event's name, or leave out, as they please.
var ornaments = strings.Fields(`annual autumn big day evening fall night school spring summer winter`)

// alike reports whether two titles are one name, once notices and ornaments are left out: "Picture Day"
// and "Spring pictures". A title with nothing else, such as "Upcoming appointment", is like every other.
func alike(a, b string) bool {
	bare := func(title string) []string {
		return slices.DeleteFunc(telling(title), func(word string) bool { return slices.Contains(ornaments, word) })
	}
	return len(telling(a)) == 0 || len(telling(b)) == 0 || len(bare(a)) > 0 && slices.Equal(bare(a), bare(b))
}

// abbreviates reports whether short is the initials of a title, as "AGM" is of "Annual General Meeting".
func abbreviates(short, title string) bool {
	initials := ""
	for word := range strings.FieldsSeq(title) {
		initials += word[:1]
	}
	return len(short) > 1 && short == strings.ToUpper(initials)
}

// overlap reports whether two titles have two words in common, or a Japanese word of some length.
func overlap(a, b string) bool {
	enough := 2
	if strings.ContainsFunc(a, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		enough = 4
	}
	return event.Shared(telling(a), telling(b)) >= enough
}
