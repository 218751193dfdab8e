package dates

import "time"

// byEaster is the nth of a holiday that counts from Easter Sunday.
const byEaster = 9

// addHolidays enters the days whose names also stand for a season or a theme, as
// in "Halloween party". They are dates only where their surroundings say so.
// Feasts that follow the moon's sighting or another calendar are left out.
func (t *trie) addHolidays() {
	for val, names := range map[int]string{
		101: "new year|new year's|new years", 125: "burns night", 126: "australia day", 202: "groundhog day", 211: "建国記念の日|建国記念日",
		214: "st valentine's day|st. valentine's day|saint valentine's day|valentine's|valentines", 301: "st david's day|st. david's day",
		303: "ひな祭り|ひなまつり", 308: "international women's day|women's day|womens day",
		317: "st patrick's day|st. patrick's day|saint patrick's day|st patricks day|st patrick's|st. patrick's|st patrick|saint patrick",
		401: "april fools' day|april fool's day|april fools day|april fools|エイプリルフール", 422: "earth day|アースデー|アースデイ",
		423: "st george's day|st. george's day", 425: "anzac day", 429: "昭和の日",
		501: "may day|international workers' day|international workers day|workers' day|メーデー", 503: "憲法記念日", 504: "みどりの日",
		505: "cinco de mayo|こどもの日|子供の日", 619: "juneteenth", 701: "canada day", 704: "independence day", 707: "七夕", 714: "bastille day", 811: "山の日",
		1031: "halloween|hallowe'en|ハロウィン|ハロウィーン", 1101: "all saints' day|all saints day", 1102: "all souls' day|all souls day", 1103: "文化の日",
		1105: "bonfire night|guy fawkes night|guy fawkes day", 1111: "veterans day|veterans' day|veteran's day|remembrance day|armistice day",
		1123: "勤労感謝の日", 1130: "st andrew's day|st. andrew's day", 1225: "christmas|xmas|クリスマス", 1231: "hogmanay",
	} {
		t.add(lexeme{kind: kindHoliday, val: val, traits: common}, names)
	}
	const monday, thursday, sunday = 1, 4, 7
	for _, d := range []struct {
		names                       string
		month, nth, weekday, offset int
		traits                      trait
	}{
		{"martin luther king day|martin luther king jr. day|martin luther king jr day|mlk day", 1, 3, monday, 0, 0},
		{"presidents' day|presidents day|president's day|washington's birthday", 2, 3, monday, 0, 0},
		{"mother's day|mothers day|mothers' day", 5, 2, sunday, 0, regional},
		{"memorial day", 5, -1, monday, 0, 0},
		{"father's day|fathers day|fathers' day", 6, 3, sunday, 0, regional},
		{"labor day", 9, 1, monday, 0, 0},
		{"labour day", 9, 1, monday, 0, regional},
		{"columbus day|indigenous peoples' day|スポーツの日", 10, 2, monday, 0, 0},
		{"thanksgiving|thanksgiving day", 11, 4, thursday, 0, 0},
		{"black friday", 11, 4, thursday, 1, 0},
		{"cyber monday", 11, 4, thursday, 4, 0},
		{"成人の日", 1, 2, monday, 0, 0},
		{"海の日", 7, 3, monday, 0, 0},
		{"敬老の日", 9, 3, monday, 0, 0},
	} {
		t.add(lexeme{kind: kindHoliday, val: d.month*100 + d.weekday, nth: int8(d.nth), offset: int8(d.offset), traits: common | d.traits}, d.names)
	}
	for offset, names := range map[int8]string{
		-47: "shrove tuesday|pancake day|mardi gras", -46: "ash wednesday", -21: "mothering sunday", -7: "palm sunday", -3: "maundy thursday",
		-2: "good friday", 0: "easter|easter sunday|easter day", 1: "easter monday", 39: "ascension day", 49: "pentecost|whit sunday", 50: "whit monday",
	} {
		t.add(lexeme{kind: kindHoliday, val: int(time.April)*100 + sunday, nth: byEaster, offset: offset, traits: common}, names)
	}
}

// easter returns Easter Sunday of the Western churches, by the anonymous Gregorian algorithm.
func easter(year int) Stamp {
	golden, century, rest := year%19, year/100, year%100
	moon := (19*golden + century - century/4 - (century-(century+8)/25+1)/3 + 15) % 30
	toSunday := (32 + 2*(century%4) + 2*(rest/4) - moon - rest%4) % 7
	late := (golden + 11*moon + 22*toSunday) / 451
	return Stamp{Year: year, Month: time.March, Day: 22}.add(0, moon+toSunday-7*late)
}

// holiday reads "Boxing Day", "on Halloween", "Thanksgiving 2031" and "2031 Easter".
func (p *parser) holiday(i int) (day, int) {
	name := i
	if p.fullYear(i) {
		name++
	}
	t := p.tok(name)
	d := day{Stamp: Stamp{Month: time.Month(t.val / 100), Day: t.val % 100}, nth: int(t.nth), offset: t.offset, regional: t.has(regional)}
	if d.nth != 0 {
		d.Day, d.weekday = 0, d.Day
	}
	j := name + 1
	if name > i {
		d.Year = p.tok(i).val
	} else {
		d, j = p.yearAfter(d, j)
	}
	meant := p.closes(j) && (d.Year != 0 || p.pointsAtHoliday(i, j)) && !p.dateFollows(j) || p.is(j, "に", "まで")
	return d, when(!t.has(common) || meant, j)
}

// pointsAtHoliday reports whether the words around tokens i to j use a holiday's name for its day.
func (p *parser) pointsAtHoliday(i, j int) bool {
	if p.is(i-1, "on", "before", "after", "until", "by", "last", "next") {
		return !p.is(i-2, "the") || p.is(i-1, "next")
	}
	span := p.is(i-1, "from", "between") && (p.through(j) > 0 || p.is(j, "and")) || p.is(i-1, "to", "and") && p.is(i-3, "from", "between") && p.tok(i-2).kind == kindHoliday
	return span || p.announces(i-1) || p.is(i-1, "is") && p.is(j, "?")
}

// dateFollows reports whether a holiday that ends at i has its date written out: "Good Friday (11 April)".
func (p *parser) dateFollows(i int) bool {
	i = p.skip(i, ",", "(", ":")
	if p.tok(i).kind == kindWeekday {
		i = p.skip(i+1, ",")
	}
	i = p.skip(i, "the")
	_, monthFirst := p.monthFirst(i)
	_, dayFirst := p.dayFirst(i)
	return monthFirst > 0 || dayFirst > 0
}
