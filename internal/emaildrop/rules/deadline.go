package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// What the words near a last day say about it.
const (
	lastDay  cue = 1 << iota // names it as one
	task                     // is something that the reader must do
	needless                 // shows that the reader need do nothing
)

var duties = newLexicon(map[cue]string{
	lastDay: `due deadline+ close closes close_on close_at closing_date cut-off cutoff last_day_to last_day_for 締切 締め切り 締切り 〆切 期限 期日 必着`,
	task: `submit submitted return returned hand_in handed_in turn_in turned_in send sent pay paid register sign signed sign_up enrol enroll enrollment enrolment
		apply complete completed fill upload file filed renew renewed order book vote rsvp reply respond confirm know please bring must
		should reach be_in be_received need needs collect pick_up
		提出 申請 申込 申し込 入金 振込 振り込 納入 納付 支払 返信 回答 返却 返送 登録 手続 持参 持たせ 記入 連絡 知らせ 更新 ください 下さい お願い`,
	needless: `i'll i’ll i_will we'll we’ll we_will i_should autopay auto-pay automatically direct_debit no_action refund refunded arrive arrives delivery delivered
		free_cancellation cancel cancellation cancellations offer+ sale discount+ discounted coupon+ valid return_window returns baby due_for survey feedback chance_to_win
		キャンセル 有効期限 引き落とし 引落 口座振替 お届け 返品 クーポン ポイント`,
})

// isDeadline reports whether m is the last day for something.
func (d *document) isDeadline(s *sentence, m dates.Mention, c cue) bool {
	lead := " " + d.lead(s, m.From)
	if d.turningPoint(s, spanOf(m.Period)) != "" {
		return false
	}
	return hasSuffix(lead, " by", " by the", " before", " until", " through", " ends", " ends on", " due", " due on", " close on", " close", " closes", " closes on", " cob", " eod", " close of business", " end of day", " no later than") ||
		c.any(paperwork) && hasSuffix(lead, " expires", " expires on") ||
		hasPrefix(d.lower[m.From:], "by ", "before ") ||
		strings.HasPrefix(d.text[m.To:], "まで") && m.End == none || c.any(deadline) && (!c.any(noun) || !m.Start.HasTime && !c.any(happens))
}

// deadline returns the entry for a last day, if the reader has something to do by then.
func (d *document) deadline(i int, m dates.Mention) []draft {
	s := &d.sentences[i]
	c := d.clause(s, spanOf(m.Period))
	own, duty := d.cues(c), duties.cues(d.lower[c.from:c.to])
	monthEnd := strings.Contains(d.lower[m.From:m.To], "末") || strings.Contains(d.lower[m.From:m.To], "end of ") && own.any(future)
	lasts := hasSuffix(d.lead(s, m.From), "until", "through")
	switch {
	case (s.line || own.any(trade)) && d.paidUp(), duty.any(needless), own.any(past) && !duty.any(task) && !own.any(future), i == 0 && d.reply && !m.DayWritten:
		return nil
	case own.any(paperwork) && (!lasts || m.DayWritten):
	case !m.DayWritten && !duty.any(lastDay) && !monthEnd, lasts && !duty.any(lastDay), !duty.any(lastDay | task):
		return nil
	case d.sentences[0].cues.any(trade) && !duty.any(lastDay) && !own.any(future) && !hasAny(d.lower[c.from:c.to], "must ", "need to ", "needs to "):
		return nil // A parcel's "Return by" asks for nothing.
	}
	// After "Friday 21 May", "due Friday" may mean that day or the coming one. The earlier is the safer mistake.
	var doubts []string
	if choice, found := d.movedOn[m.From]; found && d.mayMeanComingDay(s, choice) {
		doubts = append(doubts, "the mail may mean "+instant(m.Day).Format("Monday 2 January"))
		m = choice.coming
	}
	t := timing{m.Period, i}
	if times := d.within(i, m); len(times) == 1 && c.from <= times[0].From && times[0].From < c.to && times[0].Start.Date() == m.Day {
		t = times[0]
	}
	if t.Start.Date() != m.Day {
		t.Start = m.Day // "By midnight" means that day.
	}
	e := d.draft(i, m, t)
	e.Title, e.named = shorten(d.duty(i, c, m)), true
	e.Location, e.End, e.due = "", none, true
	e.Flags = append(e.Flags, doubts...)
	return []draft{e}
}

// mayMeanComingDay reports whether a plain weekday in s could be the next one, although a later one was dated before it.
// It cannot if it says "that Friday", falls on the mail's own day, or could repeat a deadline.
func (d *document) mayMeanComingDay(s *sentence, choice weekdayChoice) bool {
	lead := " " + strings.Join(strings.Fields(d.lead(s, choice.coming.From)), " ")
	pointsBack := hasSuffix(lead, " that", " the", " same") && !hasSuffix(lead, " note that", " remember that", " forget that", " reminder that")
	goesBack := hasPrefix(d.lower[choice.coming.To:], " before")

	at, _ := slices.BinarySearchFunc(d.sentences, choice.dated.From, func(s sentence, from int) int { return s.to - 1 - from })
	earlier := &d.sentences[at]
	repeatsDeadline := d.isDeadline(earlier, choice.dated, d.cues(d.clause(earlier, spanOf(choice.dated.Period))))
	return (goesBack || !pointsBack && !repeatsDeadline) && daysBetween(d.now, choice.coming.Day) > 0
}

// paidUp reports whether the mail says that a bill has been paid, or will be without the reader's help.
func (d *document) paidUp() bool {
	const reach = 4000 // bytes
	return settling.cues(d.lower[:d.sentences[0].to]) != 0 || settling.cues(d.lower[:min(len(d.lower), reach)]).any(automatic)
}

const (
	paid cue = 1 << iota
	automatic
)

var settling = newLexicon(map[cue]string{
	paid:      `paid receipt payment_received 領収`,
	automatic: `enrolled_in_autopay on_autopay autopay_is_on autopay_will paid_automatically charged_automatically by_direct_debit nothing_you_need_to_do no_action_is 引き落とし`,
})

// duty names what is to be done by m, which is in clause c of sentence i.
func (d *document) duty(i int, c span, m dates.Mention) string {
	s := &d.sentences[i]
	name := ""
	if isJapanese(d.text[c.from:c.to]) {
		name = d.japaneseDuty(s, m)
	} else {
		for _, piece := range d.pieces(s, c) {
			name = cmp.Or(name, englishDuty(piece))
		}
	}
	if h := d.sectionHeading(i); h != "" && name != "" && len(strings.Fields(name)) <= 2 && !isJapanese(name) && event.Shared(singular(h), singular(name)) == 0 {
		return name + ": " + h
	}
	if !isBareDuty(name) {
		return name
	}
	if who := openingName(d.text[s.from:s.to]); c.from > s.from && hasPrefix(name, "closes", "due") && who != "" {
		return strings.Fields(who)[0] + " " + name // "Registration opens on Monday and closes on Friday."
	}
	if who := openingName(d.text[s.from:s.to]); hasAny(d.lower[s.from:s.to], lowerASCII(who)+" is ", lowerASCII(who)+" are ", lowerASCII(who)+" cost") && d.cues(s.span).any(trade) && !isBareDuty(who) {
		return who + " due" // "Membership is $40, to be paid by Friday."
	}
	h := d.heading(i)
	about := cmp.Or(trimName(d.text[h.from:h.to]), unwrapped(d.subject()))
	if prev := &d.sentences[max(i-1, 0)]; i > 1 && prev.paragraph == s.paragraph && len(prev.mentions) > 0 && !prev.line {
		if title, named := d.title(i-1, spanOf(prev.mentions[0].Period), timing{prev.mentions[0].Period, i - 1}); named {
			about = title
		}
	}
	if isStock(about) && d.sender != "" {
		about = d.sender
	}
	if name == "" || strings.Contains(lowerASCII(about), lowerASCII(name)) {
		return about
	}
	return name + ": " + about
}

var (
	// requests are the words that come before what is asked for.
	requests = set(`please kindly also and so but just a the friendly quick following reminder remember note that don't don’t do not forget to be sure make
		could can would will you we i need needs ask must should all your our finally lastly ps p.s if haven't haven’t already yet`)
	// leadsToDay are the words that come between it and the day.
	leadsToDay = set("cob eod by before on at is are was the no later than this next until of end be will us me back in to for")
	// emptyWords name no particular duty.
	emptyWords = set("it them this these us me let know please date day last final the is payment amount balance office registration entries")
)

// englishDuty turns "Please note that the forms are due by" into "forms due".
func englishDuty(text string) string {
	const mostWords = 10
	for _, opening := range []string{"reminder that ", "remind you that ", "note that ", "know that ", "aware that "} {
		if at := strings.Index(lowerASCII(text), opening); at >= 0 {
			text = text[at+len(opening):]
		}
	}
	words := strings.Fields(strings.Trim(text, separators+"("))
	bare := func(word string) string { return lowerASCII(strings.Trim(word, separators)) }
	// An opening remark, as in "If you want a place, send the form", is not part of it.
	for k := len(words) - 2; k >= 0; k-- {
		if hasSuffix(words[k], ",", ":", "—", "–") && duties.cues(lowerASCII(strings.Join(words[k+1:], " "))) != 0 && (requests[bare(words[k+1])] || functionWords[bare(words[0])]) {
			words = words[k+1:]
			break
		}
	}
	for len(words) > 0 && requests[bare(words[0])] {
		words = words[1:]
	}
	for len(words) > 0 && leadsToDay[bare(words[len(words)-1])] {
		words = words[:len(words)-1]
	}
	if k := slices.Index(words, "due"); k > 0 && (words[k-1] == "is" || words[k-1] == "are") {
		words = append(words[:k-1], "due")
	}
	return trimName(strings.Join(words[:min(len(words), mostWords)], " "))
}

// japaneseDuty turns 「参加費は5日までにご入金ください」 into 「参加費 入金」.
func (d *document) japaneseDuty(s *sentence, m dates.Mention) string {
	before, after := trimName(d.text[s.from:m.From]), d.text[min(m.To, s.to):s.to]
	thing := strings.Trim(before, "【】")
	if k := max(strings.LastIndex(before, "は"), strings.LastIndex(before, "を")); k > 0 {
		thing = strings.TrimSuffix(before[:k], "について")
	}
	if object, _, found := strings.Cut(after, "を"); found && (thing == "" || hasSuffix(thing, "方", "場合")) {
		end := m.To + len(object)
		thing = d.text[d.nameStart(m.To, end):end]
	}
	if _, last, found := strings.Cut(thing, "、"); found {
		thing = last
	}
	for _, h := range duties.find(lowerASCII(after)) {
		if verb := after[h.from:h.to]; !strings.Contains(thing, verb) && !hasSuffix(verb, "せ", "込", "さい", "願い") {
			return strings.TrimSpace(thing + " " + verb)
		}
	}
	return thing
}

// isBareDuty reports whether a name says only that something is due, and not what.
func isBareDuty(name string) bool {
	lower := lowerASCII(name)
	for _, h := range slices.Backward(duties.find(lower)) {
		lower = lower[:h.from] + " " + lower[h.to:]
	}
	return !slices.ContainsFunc(strings.Fields(lower), func(word string) bool { return !emptyWords[word] && strings.Trim(word, "おごみの日") != "" })
}

// isJapanese reports whether a text has any kanji or katakana.
func isJapanese(text string) bool { return strings.ContainsFunc(text, inJapaneseName) }

// NamesDuty reports whether a title is that of a deadline.
func NamesDuty(title string) bool { return duties.cues(lowerASCII(title)).any(lastDay | task) }
