package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// stock are the words of a subject that could stand over any event.
var stock = newLexicon(map[cue]string{1: `your our the a is are has have been for of to at and you you're you’re we see thank thanks confirmed confirmation confirming
	reminder upcoming complete completed received details booked scheduled booking reservation registration order appointment appt visit session+ first one two three four five six eight ten
	class classes lesson+ update+ important notice information info news newsletter weekly this next week dates date invited invitation save tickets ticket table party_of guests people check-in check-out in all set diary calendar events departure departs bill statement ready coming up key until till late change changed regarding new ref no
	宿泊 次回 チェックイン チェックアウト 乗車日
	ご予約 予約 ありがとうございます を承りました 承りました 完了 確定 確認 内容 ご案内 お知らせ ご連絡 リマインド 前日 重要 の ご お レッスン`})

// isStock reports whether a title has only words that could stand over any event.
func isStock(title string) bool {
	// A word with a digit is a reference number.
	words := slices.DeleteFunc(strings.Fields(title), func(word string) bool {
		return !isJapanese(word) && len(word) > 5 && strings.ContainsAny(word, "0123456789")
	})
	lower := lowerASCII(strings.Join(words, " "))
	var places []span
	for _, h := range stock.find(lower) {
		places = append(places, h.span)
	}
	for _, at := range slices.Backward(places) {
		lower = lower[:at.from] + lower[at.to:]
	}
	return !strings.ContainsFunc(lower, unicode.IsLetter) && title != "1:1" || isCalendarName(lower) && len(words) == 1 && !isJapanese(lower) || hasPrefix(lowerASCII(title), "see you")
}

var (
	// openings and closings are what a subject says around the name of its event.
	openings = []string{"booking confirmed:", "booking confirmation:", "booking confirmed -", "booking confirmation -", "confirmed:", "confirmation:", "confirmation for ",
		"you're invited:", "you’re invited:", "you're invited to ", "you’re invited to ", "save the date:", "reminder:", "reminder -", "your ", "our ", "upcoming "}
	closings = []string{" is confirmed", " are confirmed", " has been confirmed", " confirmed", " is booked", " booked", " confirmation", " reminder",
		"ありがとうございます", "を承りました", "のご予約"}
	// companion matches whom an appointment is with.
	companion = regexp.MustCompile(`^ (?:with|vs\.?|v|against) (?:the )?(?:(?:Dr|Mrs?|Ms|Prof)\.? )?\p{Lu}[\pL'’-]+(?: \p{Lu}[\pL'’-]+)?`)
)

// polish makes e's title one that a person would write. It adds only words of the mail and the sender's name.
func (d *document) polish(e *draft) {
	if e.Action != event.Add || e.due || e.leg {
		return
	}
	e.Title = unwrapped(e.Title)
	if at := strings.Index(lowerASCII(e.Quote), lowerASCII(e.Title)+" "); at >= 0 {
		if with := companion.FindString(e.Quote[at+len(e.Title):]); !isCalendarName(lowerASCII(with)) {
			e.Title = shorten(e.Title + with)
		}
	}
	if s := &d.sentences[e.dated]; !e.named && e.kind == "" && !e.subject && !s.line && e.Title == unwrapped(shorten(d.subject())) && kindOf(e.Title) == "" {
		// Neither the sentence nor the subject has a noun for it, so the sentence's own words must tell.
		gist := d.gist(s)
		switch {
		case gist == "", !isJapanese(gist) && event.Shared(event.Words(gist), event.Words(e.Title)) > 0 && !isStock(e.Title):
		case len(d.sentences[0].marks) > 0 && d.remainder(&d.sentences[0], d.sentences[0].span) == "", strings.Contains(lowerASCII(gist), lowerASCII(e.Title)):
			e.Title = shorten(gist)
		case !isStock(e.Title):
			e.Title = shorten(e.Title + ": " + gist)
		case d.sender != "":
			e.Title = shorten(d.sender + ": " + gist)
		}
	}
	if e.named && d.sentences[e.dated].line && kindOf(e.Title) == "" && d.inList(e.dated) && !hasAny(e.Title, " vs ", " v ") {
		if kind := d.seriesKind(); kind != "" && !strings.Contains(e.Title, kind) {
			e.Title = shorten(kind + ": " + e.Title)
		}
	}
	if !isStock(e.Title) {
		return
	}
	kind, about := cmp.Or(kindWithin(e.Title), e.kind), unwrapped(d.subject())
	if isStock(about) || len(strings.Fields(about)) > 3 || utf8.RuneCountInString(about) > 12 && isJapanese(about) {
		about = d.sender
	}
	switch {
	case about == "":
	case kind == "" || strings.Contains(lowerASCII(about), lowerASCII(kind)):
		e.Title = shorten(about)
	default:
		e.Title = shorten(kind + ": " + about)
	}
}

// unwrapped returns the "Eye test" of "Confirmed: Eye test".
func unwrapped(title string) string {
	name := title
	for _, opening := range openings {
		if len(name) > len(opening) && strings.EqualFold(name[:len(opening)], opening) {
			name = strings.TrimSpace(name[len(opening):])
		}
	}
	for _, closing := range closings {
		if end := len(name) - len(closing); end > 0 && strings.EqualFold(name[end:], closing) {
			name = name[:end]
		}
	}
	return cmp.Or(trimName(name), title)
}

// kindWithin returns the last noun for an event in a title, as it is written there.
func kindWithin(title string) string {
	for _, h := range slices.Backward(findHits(lowerASCII(title))) {
		if h.cue.any(noun) {
			return title[h.from:h.to]
		}
	}
	return ""
}

// capitalized returns a title with a capital first letter, unless its first word has one further on, as "iPad" has.
func capitalized(title string) string {
	word, _, _ := strings.Cut(title, " ")
	first, size := utf8.DecodeRuneInString(title)
	if !unicode.IsLower(first) || strings.ContainsFunc(word, unicode.IsUpper) || hasPrefix(title, "vs ", "vs. ") {
		return title
	}
	return string(unicode.ToUpper(first)) + title[size:]
}
