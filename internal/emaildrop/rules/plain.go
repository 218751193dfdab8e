package rules

import (
	"regexp"
	"slices"
	"strings"
)

// This file lists the patterns of a clear cancellation. Any other wording only flags the event as
// doubtful, so an unforeseen wording can never remove an event.

// mark stands for a date or a time in the text that the shapes are matched against.
const mark = "§"

// shapes compiles patterns, in which each <name> stands for one of the pieces.
func shapes(pieces []string, patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		for i := 0; i < len(pieces); i += 2 {
			pattern = strings.ReplaceAll(pattern, pieces[i], "(?:"+pieces[i+1]+")")
		}
		compiled = append(compiled, regexp.MustCompile("^"+pattern+"$"))
	}
	return compiled
}

var englishShapes = shapes([]string{
	"<lead>", `(?:<courtesy><break>? ?|<cause>[^,]+, |[^;]+,? (?:so|therefore) |(?:on )?§+(?:<break>| ) ?|(?:no|about|regarding|as for) [\pL\d ]+<break> ?)*`,
	"<courtesy>", `(?:sorry|apologies) for [^,]+,|(?:hi|hello|hey|dear)(?: \pL+){0,2},|(?:(?:i'm|i am|we're|we are) )?(?:(?:so|very|really) )?sorry(?: (?:all|everyone|folks))?(?: to (?:say|tell you|announce)(?: that)?)?|` +
		`(?:(?:we|i) (?:regret|wanted|want)|(?:we are|we're|i am|i'm) (?:writing|(?:(?:so|very|really|extremely) )?(?:sorry|sad|disappointed))) to (?:have to )?` +
		`(?:say|announce|confirm|advise(?: you)?|inform you|tell you|let you know)(?: that)?|(?:just )?(?:a (?:quick )?(?:note|heads[ -]up)|letting you know)(?: to say)?(?: that)?|(?:i'm|i am) afraid(?: that)?|(?:we|i) regret that|it is with (?:great )?regret that(?: we announce that)?|` +
		`(?:i'm|i am|we're|we are) sorry that|` +
		`please (?:note|be aware|be advised)(?: that)?|(?:just )?(?:to let you know|a reminder|to confirm)(?: that)?|this (?:is to confirm|confirms) that|as (?:you )?requested|` +
		`unfortunately|sadly|regrettably|apologies|(?:bad|sad) news|heads up|update|reminder|important|urgent|notice|fyi|but|so|yes`,
	"<tail>", `(?:,? <cause>.*|(?:<break> ?| )(?:so|and|sorry|apologies|i'm afraid|please|see you|unfortunately|thanks|thank you)\b.*| ?[-–—] (?:the|we|our) .*| until further notice| after all| altogether| for the rest of the \pL+| ?\([^()]*\)| at your request| as requested)?[ .!*]*`,
	"<cause>", `(?:due to|owing to|because|on account of|(?:as|since) (?:the|we|i|our|my|it|there|no)) `,
	"<break>", `[,;:]| ?[-–—]`,
	"<when>", `(?:,? (?:(?:on|for|at|from|and|this) )?\(?§\)?| (?:for )?this (?:week|month|time|year))*`,
	"<thing>", `[\pL\d§][\pL\d§'&.,#/ -]*?`,
	"<is>", `(?:'s| is| are| was| were|(?:'s| has| have)(?: <adverb>)? (?:been|had to be)| will be| is being)(?: <adverb>)?`,
	"<adverb>", `now|also|sadly|unfortunately|officially|therefore|successfully|definitely`,
	"<off>", `cancell?ed|called off|postponed|rescheduled|(?:rained|snowed|washed) (?:off|out)|scrapped`,
},
	`<lead>(?P<core>(?P<about><thing>)(?:<is> (?:<off>|off)|(?: will not| will no longer| is no longer| won't| is not| isn't) (?:take place|be held|go ahead|(?:be )?going ahead|meet|happening|run|be running))<when>)<tail>`,
	`<lead>(?P<core>the \pL+ ha(?:s|ve) (?:cancell?ed|called off) (?P<about><thing>)<when>)<tail>`,
	`<lead>(?:(?:due to|owing to|because of)(?: \pL+){1,4} )?(?P<core>(?:we|i)(?:'ve|'re|'m| have| are| am)?(?: <adverb>)?`+
		`(?: (?:(?:have|had|need|having|decided|will have|going to have|(?:made|taken) the (?:\pL+ )?decision) to|must) (?:cancel|call off)| cancell?(?:ed|ing)| called off| postponed)(?: (?P<about><thing>))??<when>)<tail>`,
	`<lead>(?P<core>(?:there(?:'s| is| will be) )?no (?P<about>[\pL ]+?)(?: (?:on )?§| this week)<when>)<tail>`,
	`<lead>(?P<core>(?P<about><thing>)<break>? (?:it<is> )?<off><when>)<tail>`,
	`(?P<core><off>(?:<break> ?(?P<about><thing>))?)[ .!*]*`,
)

var japaneseShapes = shapes([]string{
	"<lead>", `(?:<cause>|(?:誠に|大変)?(?:残念|申し訳|勝手|恐れ入り|急)[^、]*?(?:が|ながら)、?|(?:つきましては|なお|また)、?|【[^】]*】|§、)*`,
	"<cause>", `[^、はを]*?(?:ため|により|につき|を受けて?|に伴い)、?|[^、]*ので、?`,
	"<thing>", `[^、はをがも]+?`,
	"<off>", `中止|休講|休止|お休み|見送り|見送る|取りやめ|取り止め|取り消し|延期|キャンセル`,
	"<done>", `です|(?:と|に)?(?:する|させていただく|いたす)?こと[とに](?:なり|いたし|し)ました|になっちゃいました|(?:と|に)?(?:し|いたし|致し|させていただき|させて頂き|なり|され)(?:ます|ました)|(?:と|に)?することに(?:なり|し|いたし)ました|(?:が|を|と)(?:決定し|決定いたし|決まり|承り|受け付け|完了し|完了いたし)ました|` +
		`とな(?:って|り)おります`,
	"<tail>", `(?:(?:ので|ため)、?.*)?[。！! ]*`,
},
	`<lead>(?P<core>(?P<about><thing>)(?:は|を|が|につきましては|については|ですが)、?)<cause>?(?:残念ながら|やむを得ず)?(?:(?:開催|実施)を)?<off><done><tail>`,
	`<lead>(?P<core>(?P<about><thing>)[はが]、?)[^、はを]+で、?<off>[にと]なりました<tail>`,
	`<lead>(?P<core>(?P<about><thing>)?[の ]?<off>)(?:<done><tail>|のお知らせ|のご連絡|)`,
	`(?P<core>【<off>】(?P<about><thing>))`,
)

var (
	// hedge matches a question, a condition or hearsay. Any of these makes a sentence doubtful, whichever pattern it fits.
	hedge = regexp.MustCompile(`[?？]|\b(?:if|unless|when|whenever|whether|in case|in the event|provided|depending|only|otherwise|else|` +
		`maybe|perhaps|possibly|probably|likely|almost|nearly|usually|often|sometimes|always|apparently|supposedly|reportedly|rumou?rs?|` +
		`hear|heard|says|said|told|thinks?|thought|guess|hope|wish|suppose|assume|according|ago|last (?:year|time|season))\b|` +
		`場合|たら|なら[、ば]|[けれ]ば|際は|際に|時は|ときは|雨天時|荒天時|[雨荒]天(?:中止|延期|順延)|によると|によれば|そうです|らしい|聞き|かもしれ|可能性|検討|ことがあ|去年|昨年|前回|(?:す|ん|う)か[。\s]*$`)
	// unsettled matches the words before a verb which show that a move is only requested, or is denied.
	unsettled = regexp.MustCompile(`^(?:is|are|has|have|was|were|do|does|did|will|shall|why)\b|\b(?:can|could|should|would|might|may (?:be|have|need)|want|like to|never|nobody|no one)\b`)
	// afterthought matches a sentence which shows that the one before it was hearsay, a question or a mistake.
	afterthought = regexp.MustCompile(`\b(?:meant?|told me|hear|heard|says|said|apparently|supposedly|i (?:think|guess))\b|` +
		`\b(?:it|this|that|right|true|really|know|confirm)\?|噂|聞き|訂正|本当|でしょうか`)
	// denial matches words that take a cancellation back.
	denial = regexp.MustCompile(`\b(?:still (?:on|going|happening|playing)|back on|(?:go|goes|going) ahead|as planned|(?:not|n't)(?: been)? cancell?ed|reinstated|rebooked|` +
		`kidding|joking|joke|april fool|ignore|disregard|mistake|in error|wrong|not true|untrue|false|rumou?r)|予定通り|予定どおり|誤り|間違い|ではありません|冗談`)
)

// A statement is a sentence that clearly cancels something.
type statement struct {
	about string // what is cancelled, with a mark for each date; empty for "it"
	dates []span // the dates and times that identify it
}

// statement reads sentence i as a plain cancellation, if it is one.
func (d *document) statement(i int) (statement, bool) {
	s := &d.sentences[i]
	text, marks := d.masked(s)
	if i == 0 && d.reply || hedge.MatchString(d.lower[s.from:s.to]) || d.introduced(i) {
		return statement{}, false // A reply's subject is someone else's words.
	}
	for _, shape := range slices.Concat(englishShapes, japaneseShapes) {
		at := shape.FindStringSubmatchIndex(text)
		if at == nil {
			continue
		}
		group := func(name string) span { n := 2 * shape.SubexpIndex(name); return span{max(at[n], 0), max(at[n+1], 0)} }
		about, core := group("about"), group("core")
		name := text[about.from:about.to]
		if name == "it" || name == "this" || name == "" {
			name = lowerASCII(d.antecedent(s, d.firstHit(s.span, moved|cancelled)))
			if name == "" && !d.opensMail(i) {
				return statement{}, false // "It" may be anything that came before.
			}
		} else if !isName(strings.ReplaceAll(name, mark+" and "+mark, mark)) {
			continue
		}
		if strings.Contains(text[core.from:core.to], " will be ") && !strings.Contains(text, mark) && !d.opensMail(i) {
			return statement{}, false // Further down and with no date, it may state a rule.
		}
		if core.from <= len("on §, §, ") && strings.HasPrefix(strings.TrimPrefix(text, "on "), mark) {
			core.from = 0
		}
		which := marks[strings.Count(text[:core.from], mark):strings.Count(text[:core.to], mark)]
		return statement{name, which}, !d.denied(i, name, text[core.to:])
	}
	return statement{}, false
}

// masked returns a sentence in lower case, with a mark for each date and time, and where those stood.
func (d *document) masked(s *sentence) (text string, marks []span) {
	var b strings.Builder
	plain := strings.NewReplacer(mark, " ", "’", "'")
	at := s.from
	for _, m := range s.marks {
		if m.from >= at && m.to <= s.to {
			b.WriteString(plain.Replace(d.lower[at:m.from]) + mark)
			marks = append(marks, m)
			at = m.to
		}
	}
	b.WriteString(plain.Replace(d.lower[at:s.to]))
	return strings.TrimLeft(squeeze(b.String()), bullets), marks
}

// nameLinks are the function words that may stand inside a name, as in "the trip to the zoo on Friday".
var nameLinks = set("on at to for in with of from")

// isName reports whether a text is only a name, and no clause.
func isName(text string) bool {
	previous := "of"
	for word := range strings.FieldsSeq(text) {
		determiner := word == "the" || word == "our" || word == "your" || word == "this"
		switch {
		case determiner && nameLinks[previous], nameLinks[word] && !strings.HasPrefix(text, word+" "):
		case functionWords[word], strings.HasSuffix(word, "n't"), strings.HasSuffix(word, ",") && !strings.HasPrefix(word, mark):
			return false
		}
		previous = word
	}
	return true
}

// introduced reports whether the sentence before i makes it a quotation, or the outcome of a condition.
func (d *document) introduced(i int) bool {
	if i < 2 {
		return false
	}
	before := d.lower[d.sentences[i-1].from:d.sentences[i-1].to]
	if hasSuffix(before, ":", "：") {
		return !isCourtesy(before)
	}
	open := d.sentences[i-1].line || hasSuffix(before, "?", "？")
	return open && d.sentences[i-1].cues.any(unsure) || strings.Count(before, `"`)%2 == 1 || strings.Count(before, "“") > strings.Count(before, "”")
}

// opensMail reports whether nothing but courtesies comes before sentence i.
func (d *document) opensMail(i int) bool {
	const most = 4
	return i <= most && !slices.ContainsFunc(d.sentences[min(i, 1):i], func(s sentence) bool { return !isCourtesy(d.lower[s.from:s.to]) })
}

// isCourtesy reports whether a short line only greets or regrets.
func isCourtesy(line string) bool {
	const mostWords = 4
	words := strings.Fields(line)
	return hasSuffix(line, "様", "各位", "さん", "さま", "お世話になっております。") ||
		len(words) <= mostWords && slices.ContainsFunc(words, func(word string) bool { return courtesies[strings.Trim(word, separators)] })
}

// denied reports whether the rest of sentence i, or a sentence near it that
// names no other event, takes back the cancellation of name.
func (d *document) denied(i int, name, rest string) bool {
	const reach = 5
	for j := max(i-reach, 1); j < min(i+reach+1, len(d.sentences)); j++ {
		text := d.lower[d.sentences[j].from:d.sentences[j].to]
		if kind := kindOf(text); j != i && (kind == "" || name == "" || strings.Contains(name, kind)) && denial.MatchString(text) {
			return true
		}
	}
	if i+1 < len(d.sentences) && afterthought.MatchString(d.lower[d.sentences[i+1].from:d.sentences[i+1].to]) {
		return true
	}
	return denial.MatchString(rest)
}

// settled reports whether sentence i states a move, and does not ask for one or pass on hearsay.
func (d *document) settled(i int) bool {
	s := &d.sentences[i]
	text, _ := d.masked(s)
	verb := d.firstHit(s.span, moved)
	if isLower(d.lower[verb.from]) && !hasSuffix(text, "?") {
		text = d.lead(s, verb.from) // "It has moved to Friday, if that suits" is a move.
		if _, outcome, found := strings.Cut(text, ", so "); found && !hedge.MatchString(text) {
			text = outcome // What comes before is only the cause.
		}
	}
	text = strings.ReplaceAll(text, "can no longer", "cannot")
	return !hedge.MatchString(text) && !unsettled.MatchString(text) && !d.introduced(i)
}
