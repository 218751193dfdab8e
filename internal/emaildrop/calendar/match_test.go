package calendar

import (
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
)

func TestFallsOn(t *testing.T) {
	en := Entry{Zone: "Europe/London", Start: time.Date(2027, time.January, 1, 23, 30, 0, 0, time.UTC)}
	friday := dates.Stamp{Year: 2027, Month: time.June, Day: 4}
	for rule, want := range map[string]bool{
		"FREQ=WEEKLY": true, "FREQ=MONTHLY;BYDAY=1FR": true, "FREQ=WEEKLY;UNTIL=20270604": true, "FREQ=WEEKLY;COUNT=23": true,
		"FREQ=WEEKLY;UNTIL=20270603": false, "FREQ=WEEKLY;COUNT=22": false, "FREQ=WEEKLY;INTERVAL=3": false,
		"FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30": false, "FREQ=DAILY;BYSECOND=0,1": false,
	} {
		en.Repeat = rule
		if en.fallsOn(friday) != want {
			t.Errorf("%s: want %t", rule, want)
		}
	}
	en.Repeat = "FREQ=DAILY"
	if en.fallsOn(dates.Stamp{Year: 2200, Month: time.June, Day: 4}) {
		t.Error("a series was followed for too long")
	}
}
