package rules

import "strings"

// heading returns the short line that stands over sentence i, if any.
func (d *document) heading(i int) span {
	const reach, longest, mostBare = 4, 70, 12
	first := i
	for j := i - 1; j > 0 && i-j <= reach; j-- {
		s := &d.sentences[j]
		text := d.text[s.from:s.to]
		if s.line && len(s.mentions) > 0 && s.field == noField && d.sentences[i].line && d.remainder(s, s.span) == "" && d.sentences[j+1].line && len(d.sentences[j+1].mentions) > 0 && first-j < mostBare {
			i = j // One heading covers a list of bare dates.
			continue
		}
		if d.sentences[i].paragraph-s.paragraph > 1 || len(s.mentions) > 0 && s.header == 0 {
			break
		}
		greeting := hasSuffix(text, ",", "様", "各位", "さん", "へ", "記", ":", "：", "日時") || fields[lowerASCII(trimName(text))] != noField || hasPrefix(d.lower[s.from:], "dear ", "hi ", "hello")
		if s.line && s.field == noField && len(text) <= longest && !greeting && len(s.times) == 0 && !strings.ContainsAny(text, "|:：") &&
			(s.cues.any(noun) || s.paragraph == d.sentences[i].paragraph && j == i-1 && !s.cues.any(venue)) {
			return s.span
		}
	}
	return span{}
}

// cardHeading returns the name that stands directly over line i, if that line is no part of a list of dates.
func (d *document) cardHeading(i int) string {
	const mostWords = 8
	if i < 2 || !d.sentences[i].line || d.sentences[i].field != noField || isItem(d.quote(i)) {
		return ""
	}
	above := &d.sentences[i-1]
	name := trimName(d.quote(i - 1))
	listed := i+1 < len(d.sentences) && d.sentences[i+1].line && len(d.sentences[i+1].mentions) > 0
	if listed || !above.line || above.field != noField || len(above.marks) > 0 || len(strings.Fields(name)) > mostWords || isStock(name) || isVague(name) || isJapanese(name) ||
		hasSuffix(d.quote(i-1), ",", ":") || strings.ContainsAny(name, "|") || hasPrefix(lowerASCII(name), "dear ", "hi ", "hello") || daysOff.cues(lowerASCII(name)) != 0 {
		return ""
	}
	rest := d.remainder(&d.sentences[i], d.sentences[i].span)
	if rest != "" && !isStock(rest) && !above.cues.any(noun) && !d.sentences[i].cues.any(venue) {
		return ""
	}
	// A ticket has the show, then the theatre, then the date.
	if top := &d.sentences[i-2]; i > 2 && (above.cues.any(venue) && !above.cues.any(noun) || hasPrefix(lowerASCII(name), "with ", "screen ", "seat ", "seats ", "row ")) && top.line && len(top.marks) == 0 && top.field == noField &&
		!hasSuffix(d.quote(i-2), ",", ":") && !isStock(d.quote(i-2)) && len(strings.Fields(d.quote(i-2))) <= mostWords {
		return trimName(d.quote(i - 2))
	}
	return name
}

// namedAbove returns the event that the prose above a line such as "Date: 3/28" names, if it names one.
func (d *document) namedAbove(i int) string {
	const reach = 4
	for j := i - 1; j > 0 && i-j <= reach && d.sentences[i].line && len(d.sentences[j].mentions) == 0; j-- {
		s := &d.sentences[j]
		if name := d.nounPhrase(s, s.span, span{s.to, s.to}); name != "" && !isStock(name) && !s.cues.any(past) {
			return name
		}
	}
	return ""
}
