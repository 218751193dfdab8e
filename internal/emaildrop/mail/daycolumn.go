package mail

import (
	"regexp"
	"strings"
)

var (
	// dayColumns matches the head of a Japanese table whose first two columns are the day and the weekday.
	dayColumns = regexp.MustCompile(`^(?:日|日付|日にち) \| 曜日? \| `)
	dayCells   = regexp.MustCompile(`^(\d\d?)日? \| ([日月火水木金土]) \| `)
)

// joinDayColumns rewrites the rows of such a table from "9 | 土" to "9日（土）". A reader takes the unit from
// the head of the column, but a bare number is no date.
func joinDayColumns(lines []string) {
	inTable := false
	for i, line := range lines {
		switch {
		case !strings.Contains(line, " | "):
			inTable = false
		case inTable:
			lines[i] = dayCells.ReplaceAllString(line, "${1}日（${2}） | ")
		case strings.HasPrefix(line, "日") && dayColumns.MatchString(line):
			inTable = true
			lines[i] = dayColumns.ReplaceAllString(line, "日付 | ")
		}
	}
}
