package dates

import (
	"strings"
	"sync"
)

// kind is a token's part in the grammar.
type kind uint8

const (
	kindBreak    kind = iota // the end of a line or of the text
	kindOther                // a word that the lexicon lacks
	kindScript               // a character outside ASCII that the lexicon lacks
	kindPunct                // an ASCII symbol
	kindWord                 // a function word
	kindLabel                // a word that makes the next number a name: room, version
	kindNumber               // val is its value
	kindMonth                // val is 1 to 12
	kindWeekday              // val is 1, Monday, to 7
	kindDay                  // val is days from today
	kindNearDay              // val is days from the date last mentioned
	kindWeek                 // val is weeks from this one
	kindRelMonth             // val is months from this one
	kindRelYear              // val is years from this one
	kindStep                 // last, this, next: val is -1, 0, 1
	kindEra                  // val is the year before the era's first
	kindHoliday              // val is month*100 + day, or + weekday if nth is set
	kindUnit                 // val is a unit
	kindHalf                 // am, pm
	kindPart                 // a part of the day
	kindHour                 // noon, midnight: val is the hour
	kindZone                 // a time zone's abbreviation
)

// trait is a set of facts about a word.
type trait uint8

const (
	short    trait = 1 << iota // may take a full stop
	common                     // is an everyday word too: may, sat
	ordinal                    // third, 3rd
	joins                      // ties two lines into one sentence
	cue                        // is often followed by a date
	leads                      // is a function word that can open a date or a time
	regional                   // is a holiday that falls on another day outside America
)

// The units of an amount of time.
const (
	unitMinute = iota
	unitHour
	unitDay
	unitNight
	unitWeek
	unitFortnight
	unitMonth
	unitYear
)

// lexeme is the meaning of a word. Synonyms share one.
type lexeme struct {
	word   string // the first of the synonyms, by which the grammar names them
	val    int
	kind   kind
	traits trait
	part   part
	nth    int8 // of a holiday on a weekday: its place in the month, or -1 for the last
	offset int8 // of a holiday: its days from the one that val and nth give
}

func (l *lexeme) has(t trait) bool { return l.traits&t != 0 }

// lexicon is made on first use, since most runs of a program read no date.
var lexicon = sync.OnceValue(newLexicon)

func newLexicon() *trie {
	t := &trie{edges: map[uint64]uint16{}, nodes: make([]node, 1, 4096)}
	t.addEnglish()
	t.addNumbers()
	t.addJapanese()
	return t
}

func (t *trie) addEnglish() {
	t.series(lexeme{kind: kindMonth, val: 1}, "january,february,,april,,june,july,august,september,october,november,december")
	t.series(lexeme{kind: kindMonth, val: 1, traits: short}, "jan,feb,mar,apr,,jun,jul,aug,sep|sept,oct,nov,dec")
	t.series(lexeme{kind: kindMonth, val: 3, traits: common}, "march,,may")
	t.series(lexeme{kind: kindWeekday, val: 1}, "monday,tuesday,wednesday,thursday,friday,saturday,sunday")
	t.series(lexeme{kind: kindWeekday, val: 2, traits: short}, "tue|tues,weds|wednes,thu|thur|thurs,fri")
	t.series(lexeme{kind: kindWeekday, val: 1, traits: short | common}, "mon,,wed,,,sat,sun")
	t.series(lexeme{kind: kindDay, val: -2}, "day before yesterday|the day before yesterday,yesterday|yday,today|2day,tomorrow|tmrw|tmr|tmw|tmrow|tomorow|tommorrow|tomoro|2moro|2morrow,day after tomorrow|the day after tomorrow") //nolint:misspell // People write it so.
	t.series(lexeme{kind: kindNearDay, val: -1}, "the day before|previous day|前日|前の日,that day|same day|当日|同日|その日,the day after|next day|following day|翌日|次の日,翌々日")
	t.add(lexeme{kind: kindNearDay, val: 1, part: morning}, "next morning|following morning|翌朝")
	t.add(lexeme{kind: kindNearDay, val: 1, part: afternoon}, "next afternoon|next evening|following afternoon|following evening")
	t.add(lexeme{kind: kindDay, part: morning}, "this morning")
	t.add(lexeme{kind: kindDay, part: afternoon}, "this afternoon|this evening")
	t.series(lexeme{kind: kindDay, val: -1, part: night}, "last night,tonight|tonite")
	t.series(lexeme{kind: kindWeek, val: -1}, "last week|previous week,this week|current week,next week|following week|coming week|this coming week,week after next")
	t.series(lexeme{kind: kindRelMonth, val: -1}, "last month|previous month,this month|current month,next month|following month|coming month")
	t.series(lexeme{kind: kindRelYear, val: -1}, "last year|previous year,this year|current year,next year")
	t.series(lexeme{kind: kindStep, val: -1, traits: cue | joins | leads}, "last|previous,this|coming|upcoming|this coming,next|nxt|following")
	t.add(lexeme{kind: kindHoliday, val: 101}, "new year's day|new years day|new year day|元日|元旦")
	t.add(lexeme{kind: kindHoliday, val: 214}, "valentine's day|valentines day|バレンタインデー")
	t.series(lexeme{kind: kindHoliday, val: 1224}, "christmas eve|クリスマスイブ,christmas day,boxing day")
	t.add(lexeme{kind: kindHoliday, val: 1231}, "new year's eve|new years eve|大晦日|大みそか")
	t.addHolidays()
	t.series(lexeme{kind: kindUnit}, "minute|minutes|min|mins,hour|hours|hr|hrs,day|days,nights,week|weeks|wk|wks,fortnight|fortnights,month|months,year|years|yr|yrs")
	t.add(lexeme{kind: kindHalf, part: morning}, "am|a m")
	t.add(lexeme{kind: kindHalf, part: afternoon}, "pm|p m")
	t.add(lexeme{kind: kindHalf, part: morning, traits: short}, "a.m|a. m")
	t.add(lexeme{kind: kindHalf, part: afternoon, traits: short}, "p.m|p. m")
	t.add(lexeme{kind: kindPart, part: morning}, "morning|in the morning|early morning|late morning")
	t.add(lexeme{kind: kindPart, part: afternoon}, "afternoon|in the afternoon|early afternoon|late afternoon|evening|in the evening|early evening|late evening")
	t.add(lexeme{kind: kindPart, part: night}, "night|at night|in the night|late night")
	t.add(lexeme{kind: kindHour, val: 12}, "noon|midday|mid-day|mid day|noonish|noontime|正午")
	t.add(lexeme{kind: kindHour, val: 24}, "midnight|mid-night|mid night")
	t.series(lexeme{kind: kindZone}, "utc,gmt,z,et,est,edt,ct,cst,cdt,mt,mst,mdt,pt,pst,pdt,akst,akdt,hst,bst,cet,cest,eet,eest,msk,ist,sgt,hkt,jst|日本時間,kst,aest,aedt,acst,awst,nzst,nzdt")
	for zone, name := range map[string]string{"et": "eastern", "ct": "central", "mt": "mountain", "pt": "pacific"} {
		t.add(lexeme{kind: kindZone}, zone+"|"+name+" time|"+name+" standard time|"+name+" daylight time")
		t.add(lexeme{kind: kindZone, traits: common, word: zone}, name)
	}
	t.series(lexeme{kind: kindWord, traits: cue | joins}, "on,until|till|til|through|thru")
	t.series(lexeme{kind: kindWord, traits: cue | joins | leads}, "from,by,between,before,after,for")
	t.series(lexeme{kind: kindWord, traits: joins | leads}, "at,the")
	t.series(lexeme{kind: kindWord, traits: leads}, "in,a|an,around|about|approximately|roughly,a couple of|a couple|couple of,past|this past,half,quarter,end of|end of the,あと,後")
	t.series(lexeme{kind: kindWord, traits: cue}, "date|dated|due|deadline|since|starting|日時|日付|日程|期限|締切")
	t.series(lexeme{kind: kindWord, traits: joins}, "of,to,and,or|か|または|もしくは")
	t.series(lexeme{kind: kindWord}, "p,t,h,but|then|while,ago,later|from now|hence,oh,hundred,thousand,"+
		"and a half,o'clock|oclock|o clock|ish|-ish,eod|end of day,lasting|lasts|takes,long,"+
		"is|are|was|were|will|would|works|suits|with|if|so|as|when|please|we|i|you|ok|okay|sharp|instead|inclusive|only|too")
	t.add(lexeme{kind: kindOther}, "once|twice|times")
	t.add(lexeme{kind: kindOther}, "table|booked|booking|reservation")
	t.add(lexeme{kind: kindOther}, "every|each")
	t.add(lexeme{kind: kindLabel}, "room|version|ver|v|page|pages|chapter|section|item|step|gate|platform|floor|ref|score|scored|rated")
	t.add(lexeme{kind: kindLabel}, "第")
	t.series(lexeme{kind: kindOther}, "time,sometime|some time|anytime|any time,another|exactly|just,more,back|be out|fly out|flying out|away")
	t.add(lexeme{kind: kindWord, word: "to"}, "up to")
	t.add(lexeme{kind: kindWord, traits: cue | joins, word: "until"}, "up until|up till")
	// A date can follow these verbs directly, as in "arrives 4/18".
	t.add(lexeme{kind: kindOther}, "arrive|arrives|arrived|arriving|leave|leaves|leaving|depart|departs|departing|return|returns|returning|"+
		"begin|begins|began|beginning|start|starts|started|ends|ended|ending|expires|born|signed|celebrate|celebrates|celebrating")
	t.add(lexeme{kind: kindOther, traits: short}, "mr|mrs|ms|dr|prof|st|vs|e.g|i.e|approx")
}

// addNumbers enters the English numbers up to 99 and the ordinals up to 31.
func (t *trie) addNumbers() {
	const ones = "one,two,three,four,five,six,seven,eight,nine"
	const firsts = "first,second,third,fourth,fifth,sixth,seventh,eighth,ninth"
	compounds := func(tens, units string) string {
		var groups []string
		for unit := range strings.SplitSeq(units, ",") {
			groups = append(groups, tens+"-"+unit+"|"+tens+" "+unit)
		}
		return strings.Join(groups, ",")
	}
	t.series(lexeme{kind: kindNumber, val: 1}, ones+",ten,eleven,twelve,thirteen,fourteen,fifteen,sixteen,seventeen,eighteen,nineteen")
	for i, tens := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		t.series(lexeme{kind: kindNumber, val: 20 + 10*i}, tens+","+compounds(tens, ones))
	}
	t.series(lexeme{kind: kindNumber, val: 1, traits: ordinal}, firsts+
		",tenth,eleventh,twelfth,thirteenth,fourteenth,fifteenth,sixteenth,seventeenth,eighteenth,nineteenth,twentieth,"+
		compounds("twenty", firsts)+",thirtieth,"+compounds("thirty", "first"))
}

func (t *trie) addJapanese() {
	for i, name := range strings.Fields("月 火 水 木 金 土 日") {
		t.add(lexeme{kind: kindWeekday, val: i + 1}, name+"曜日|"+name+"曜")
		t.add(lexeme{kind: kindWeekday, val: i + 1}, "(曜)|("+name+")|("+name+"・祝)|("+name+"祝)|("+name+"曜)|("+name+"曜日)|("+name+"・休)|"+string('㈪'+rune(i)))
	}
	t.series(lexeme{kind: kindDay, val: -2}, "一昨日|おととい,昨日|きのう,今日|本日,明日|あした|あす,明後日|あさって,明々後日|明明後日|しあさって")
	t.series(lexeme{kind: kindDay, part: morning}, "今朝,明朝")
	t.series(lexeme{kind: kindDay, val: -1, part: night}, "昨夜|昨晩,今夜|今晩,明晩")
	t.series(lexeme{kind: kindWeek, val: -2}, "先々週,先週,今週,来週|翌週|次週,再来週")
	t.series(lexeme{kind: kindRelMonth, val: -2}, "先々月,先月,今月,来月|翌月,再来月")
	t.series(lexeme{kind: kindRelYear, val: -2}, "一昨年,去年|昨年,今年|本年,来年|翌年,再来年")
	t.series(lexeme{kind: kindStep, val: -1, traits: leads}, "この前の|前の,この|今度の,次の")
	t.add(lexeme{kind: kindEra, val: 1925}, "昭和")
	t.add(lexeme{kind: kindEra, val: 1988}, "平成")
	t.add(lexeme{kind: kindEra, val: 2018}, "令和")
	t.add(lexeme{kind: kindEra, val: 2018, traits: common}, "r")
	t.add(lexeme{kind: kindWord}, "戻|帰|着き|着く|到着|出発|始ま|伺")
	t.add(lexeme{kind: kindWord}, "business day|business days|working day|working days|営業日")
	t.series(lexeme{kind: kindUnit}, "分|分間,時間,日,泊,週間|週,,か月|ヶ月|ケ月|カ月|ヵ月|箇月,年")
	t.add(lexeme{kind: kindUnit, val: unitDay}, "日間")
	t.add(lexeme{kind: kindPart, part: morning}, "午前|午前中|朝|早朝")
	t.add(lexeme{kind: kindPart, part: afternoon}, "午後|夕方|昼|お昼")
	t.add(lexeme{kind: kindPart, part: night}, "夜|晩|深夜|夜中")
	t.series(lexeme{kind: kindWord}, "月,正月,時,秒,ー,半,元年,末|末日,終わり,最終|最後の,の,に,は,で,と|・|および|及び,から|より,まで|迄,前,頃|ごろ")
	// These words contain a word of the grammar but are not dates. Listing them stops the shorter word from matching.
	t.add(lexeme{kind: kindOther}, "目|以内|以上|以下|程度|連続|あたり|当たり|ごと|おき|前後|日分|日中|日本|年度|年生|時限|時代|"+
		"一時的|一時停止|一時保存|一時中断|今日的|明日香|三日月|四日市|五日市|八日市|廿日市|十日町|六日町|名前|その日付|当日券")
}
