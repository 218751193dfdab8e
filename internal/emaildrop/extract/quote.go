package extract

import (
	"regexp"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
)

// sentenceEnd matches the end of a sentence. A full stop counts only before a capital, so "Oct. 2" and
// "3 p.m. on" do not end one.
var sentenceEnd = regexp.MustCompile(`([\n。！？])|([.!?]) +\p{Lu}`)

// gap stands between the two sentences of a quote.
const gap = " … "

// quote returns the sentence that holds a day, and that of its time if it stands in another.
func (s *source) quote(day, clock dates.Period) string {
	if clock.From < day.From {
		day, clock = clock, day
	}
	first, second := sentence(s.text, day), sentence(s.text, clock)
	if strings.Contains(first, second) {
		return first
	}
	return first + gap + second
}

func sentence(text string, p dates.Period) string {
	const reach = 240
	before, after := text[max(0, p.From-reach):p.To], text[p.To:min(len(text), p.To+reach)]
	start, limit := 0, len(before)-(p.To-p.From)
	for _, at := range sentenceEnd.FindAllStringSubmatchIndex(before, -1) {
		if end := max(at[3], at[5]); end <= limit {
			start = end
		}
	}
	if at := sentenceEnd.FindStringSubmatchIndex(after); at != nil {
		after = after[:max(at[3], at[5])]
	}
	return oneLine(strings.ToValidUTF8(before[start:]+after, ""))
}
