package rules

import (
	"regexp"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
)

// columnRoles says what the times in a table's column are for, by the column's name. A length of
// time is left out, as a former time is.
var columnRoles = newLexicon(map[cue]string{
	ending:  `end ends finish finishes to until till out 終了 退勤 まで`,
	former:  `duration length hours 所要時間`,
	prelude: `meet report doors warm-up check-in 集合 受付 開場`,
})

// columnRole returns the role that its column gives to a time in a row of a table. In a row with just
// two times side by side and no column names, the second is the end.
func (d *document) columnRole(s *sentence, at int) cue {
	if len(s.times) == 0 || at < s.from || at > s.to {
		return 0
	}
	if s.header == 0 || !d.headsTable(s.header) {
		if len(s.times) == 2 && at == s.times[1].From && s.times[0].To < at && d.text[s.times[0].To:at] == " | " {
			return ending
		}
		return 0
	}
	header := &d.sentences[s.header]
	names := strings.Split(d.lower[header.from:header.to], " | ")
	if column := strings.Count(d.text[s.from:at], " | "); column < len(names) && (len(s.times) > 1 || len(s.mentions) > 0 && s.mentions[0].Start.HasTime) {
		return columnRoles.cues(names[column])
	}
	return 0
}

// forWholeList returns the time that a sentence near line i gives for every line of its list, as
// "All talks begin at 4pm" does.
func (d *document) forWholeList(i int, m dates.Mention) []timing {
	const reach = 14 // sentences
	if i == 0 || !d.sentences[i].line || d.sentences[i].cues.any(deadline|cancelled) || m.End != none {
		return nil
	}
	for _, step := range []int{-1, 1} {
		others := 0
		for j := i + step; j > 0 && j < len(d.sentences) && (j-i)*step <= reach && others < 3; j += step {
			s := &d.sentences[j]
			if len(s.mentions) > 0 && (others > 0 || !s.line) {
				break
			} else if len(s.mentions) > 0 {
				continue
			}
			others++
			if len(s.times) == 1 && everyOne.MatchString(d.lower[s.from:s.to]) {
				return d.timesOn(j, m.Day)
			}
		}
	}
	return nil
}

// everyOne matches the words which say that a sentence holds for each event of a list.
var everyOne = regexp.MustCompile(`\b(?:(?:all|both) (?:the |our )?(?:\pL+ )?\pL+s|each (?:\pL+ )?\pL+|they|they all) (?:are |is |will )?(?:starts?|begins?|kicks? off|runs?|at|from|held)\b|\b(?:all|both) (?:at|from|start)\b|いずれも|各回|各日|両日|毎回`)
