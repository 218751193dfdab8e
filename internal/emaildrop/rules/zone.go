package rules

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines with no zone database
)

// zones maps abbreviations to regions, not offsets, since people write PST all summer.
var zones = sync.OnceValue(func() map[string]*time.Location {
	byName := map[string]*time.Location{}
	for region, names := range map[string]string{
		"UTC": "UTC GMT Z", "America/New_York": "ET EST EDT", "America/Chicago": "CT CST CDT",
		"America/Denver": "MT MST MDT", "America/Los_Angeles": "PT PST PDT", "America/Anchorage": "AKST AKDT",
		"Pacific/Honolulu": "HST", "Europe/London": "BST", "Europe/Berlin": "CET CEST", "Europe/Athens": "EET EEST",
		"Europe/Moscow": "MSK", "Asia/Kolkata": "IST", "Asia/Singapore": "SGT", "Asia/Hong_Kong": "HKT",
		"Asia/Tokyo": "JST", "Asia/Seoul": "KST", "Australia/Brisbane": "AEST", "Australia/Sydney": "AEDT",
		"Australia/Darwin": "ACST", "Australia/Perth": "AWST", "Pacific/Auckland": "NZST NZDT",
	} {
		loc, _ := time.LoadLocation(region) // the embedded database has them all
		for name := range strings.FieldsSeq(names) {
			byName[name] = loc
		}
	}
	return byName
})

// zone returns the zone that package dates reports as JST, UTC+9 or -05:00, or nil.
func zone(name string) *time.Location {
	sign := strings.IndexAny(name, "+-")
	if name == "" {
		return nil
	} else if sign < 0 {
		return zones()[name]
	}
	digits := strings.ReplaceAll(name[sign+1:], ":", "")
	if len(digits)%2 == 1 {
		digits = "0" + digits
	}
	t, err := time.Parse("-0700", (name[sign:sign+1] + digits + "0000")[:5])
	if err != nil {
		return nil
	}
	_, offset := t.Zone()
	return time.FixedZone(name, offset)
}
