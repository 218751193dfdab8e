package action

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/words"
)

// This file tells whether a name that has no acting word is one of reading. The
// danger is a verb that no list has, taken for a product: "zorch_list" may empty a
// list. So the less a name says, the more of it must be known, and the less its schema may hold.

var (
	// These read or work something out, but less surely than readingVerbs, so the schema must agree.
	studyingVerbs = words.SetOf(`query analyze analyse compare explain summarize summarise preview diff recall geocode
		calculate calc compute estimate identify`)
	// These reading verbs are never the object of another verb.
	sureVerbs = words.SetOf(`get describe retrieve inspect find browse fetch`)
	// A name that ends in one of these, and has no verb, says what the tool returns.
	readingNouns = words.SetOf(`status info information details detail history logs stats statistics metrics summary overview
		metadata schema config tree health version weather forecast time date datetime price prices quote balance
		availability usage whoami help docs documentation news headlines directions exists`)
	// The last words of arguments that only choose what is read.
	choosingWords = words.SetOf(`id ids uuid name names path paths dir directory file repo repository owner project namespace
		number symbol symbols ticker city country location zip lat lon latitude longitude timezone date day days
		start end from since until before after limit offset page size count cursor depth lines tail format unit units
		language locale query q filter fields sort verbose username type table topic period range region
		service cluster container pod pid coin language lang interval year month scope category revision ref`)
	// Words of arguments that bring something to keep or to pay, or that guard a change.
	changingWords = words.SetOf(`body content contents message comment note notes payload data value values amount quantity
		new enabled enable disable active force confirm dry overwrite password permission permissions reason
		recipient recipients payee cc bcc items entries updates changes settings formula equation expr`)
	// What a calculation or a quote is given, although a change is too.
	figureWords = words.SetOf(`amount quantity data value values items content`)
	// These stand before the thing that they send, as in email_summary.
	mailingVerbs = words.SetOf(`email mail message page`)
	// To get an amount of these is to borrow or withdraw it.
	borrowedWords = words.SetOf(`loan advance credit cash refund payout`)
	gitReaders    = words.SetOf(`log blame reflog shortlog`)

	verbPrefixes = []string{"un", "re", "de", "dis", "pre", "over", "auto", "bulk", "batch", "force", "mass"}
	verbSuffixes = []string{"ize", "ise", "ate", "ify"}
	nounSuffixes = []string{"ation", "ption", "ction", "ment", "ity", "ing", "ness"}
	// Products whose names end like verbs.
	verbLookalikes = words.SetOf(`shopify spotify netlify apify amplify clockify coolify expensify enterprise weaviate
		estate state climate corporate private candidate certificate affiliate wise`)
)

// isNamedForReading judges a tool's own words. In the toolkit style they are written AcmeGetOrder.
func isNamedForReading(name []string, inToolkitStyle bool, arguments argumentNames) bool {
	at := slices.IndexFunc(name, func(word string) bool { return readingVerbs[word] || studyingVerbs[word] })
	if at < 0 {
		return isNamedForItsResult(name, arguments)
	}
	before, verb, after := name[:at], name[at], name[at+1:]
	switch {
	case sendsToo(name[at:]), verb == "search" && at > 0 && wordAt(after, 0) == "results", actsInAnotherSense(verb, after, arguments):
		return false
	case readingVerbs[verb] && (at == 0 || at == 1 && namespaces[name[0]] && (verb != "check" || !isVerb(name[0]))):
		return true
	case bringsChange(verb, arguments):
		return false
	case inToolkitStyle && isToolkitRead(before, verb, after, arguments):
		return true
	case !mayBeProduct(before, verb, after):
		return false
	case sureVerbs[verb]:
		return true
	case isObject(verb, arguments):
		return false
	case len(after) > 0:
		// Some tools put their verb last, as in mailing_list_archive.
		last := after[len(after)-1]
		return !isVerb(last) || subjects[last] || at == 0 && verb != "query"
	}
	return at == 0 || verb == "search" || verb == "lookup" || isThing(name[at-1])
}

// sendsToo reports whether a name that starts with a reading verb has a sending
// one as well. After a reading verb "post" is a noun, and to check in or off is an act.
func sendsToo(name []string) bool {
	checksIn := len(name) > 1 && name[0] == "check" && (name[1] == "in" || name[1] == "off")
	return checksIn || slices.ContainsFunc(name, func(word string) bool { return sendingVerbs[word] && word != "post" })
}

// actsInAnotherSense reports whether a reading verb is used as in listing a house,
// getting a loan, recalling a car or fetching a crate.
func actsInAnotherSense(verb string, after []string, arguments argumentNames) bool {
	hasArgument := func(test func(name []string) bool) bool { return slices.ContainsFunc(arguments.possible, test) }
	switch verb {
	case "list":
		isPrice := func(name []string) bool {
			return wordAt(name, len(name)-1) == "price" && name[0] != "max" && name[0] != "min"
		}
		return !slices.ContainsFunc(after, isPlural) && (hasArgument(isPrice) || slices.Contains(after, "sale"))
	case "get":
		takesAmount := hasArgument(func(name []string) bool { return slices.Equal(name, []string{"amount"}) })
		return takesAmount && borrowedWords[wordAt(after, len(after)-1)]
	case "recall":
		return len(after) > 0 && !memoryWords.Any(after) && !arguments.have(searchWords)
	case "fetch", "retrieve":
		return hasArgument(func(name []string) bool {
			return (wordAt(name, 0) == "target" || wordAt(name, 0) == "destination") && wordAt(name, 1) == "location"
		})
	}
	return false
}

// mayBeProduct reports whether the words before a reading verb could name a product or its part.
func mayBeProduct(before []string, verb string, after []string) bool {
	for i, word := range before {
		// To order a check or to issue one is an act.
		isNoun := subjects[word] && verb != "check" || (word == "batch" || word == "bulk") && sureVerbs[verb]
		// In acme_invoice_get and invoice_get_total, "invoice" can only be a thing.
		if verb == "get" && i == len(before)-1 {
			isNoun = isNoun || i > 0 || len(after) > 0 && after[0] != "request"
		}
		if !IsIdentifier(word) || sendingVerbs[word] || isVerb(word) && !isNoun {
			return false
		}
	}
	return true
}

// bringsChange reports whether an argument is one that a reading tool has no use for.
func bringsChange(verb string, arguments argumentNames) bool {
	takesFigures := studyingVerbs[verb] && verb != "query" || verb == "get"
	return slices.ContainsFunc(arguments.possible, func(name []string) bool {
		if len(name) > 1 && (endsInID(name) || name[0] == "include" || name[0] == "max" || name[0] == "min" || name[len(name)-1] == "type") {
			return name[0] == "new" || name[0] == "recipient"
		}
		if verb == "search" && isRecipient(name) {
			return false // Mail is searched by its recipient. An address there is still a destination.
		}
		return slices.ContainsFunc(name, func(word string) bool { return changingWords[word] && (!takesFigures || !figureWords[word]) })
	})
}

// isObject reports whether the arguments show a reading word to be a noun, as list_id does.
func isObject(word string, arguments argumentNames) bool {
	return slices.ContainsFunc(arguments.possible, func(name []string) bool { return len(name) == 2 && name[0] == word && formWords[name[1]] })
}

// isNamedForItsResult reports whether a name such as git_status has only known
// things and a reading noun, and its arguments only choose.
func isNamedForItsResult(name []string, arguments argumentNames) bool {
	if len(name) == 0 {
		return false
	}
	before, noun := name[:len(name)-1], name[len(name)-1]
	isDoubtful := func(word string) bool { return !isThing(word) && !readingNouns[word] || mailingVerbs[word] }
	doesMore := func(argument []string) bool {
		last := wordAt(argument, len(argument)-1)
		return !choosingWords[last] || last == noun || argument[0] == "new"
	}
	isReading := readingNouns[noun] || gitReaders[noun] && wordAt(before, len(before)-1) == "git"
	isReading = isReading || len(name) == 2 && (name[0] == "current" || name[0] == "my") && isThing(noun)
	if slices.ContainsFunc(before[:max(0, len(before)-1)], isVerb) {
		return false // In issue_card_details, the first word could be an order.
	}
	return isReading && !slices.ContainsFunc(before, isDoubtful) && !slices.ContainsFunc(arguments.possible, doesMore)
}

// isVerb reports whether a word is a listed verb, is made from one, or is formed like one.
func isVerb(word string) bool {
	isListed := func(word string) bool { return actingVerbs[word] || possibleVerbs[word] }
	switch {
	case isListed(word):
		return true
	case subjects[word], verbLookalikes[word], isPlural(word):
		return false
	}
	for _, prefix := range verbPrefixes {
		if rest, ok := strings.CutPrefix(word, prefix); ok && (isListed(rest) || len(prefix) < 4 && subjects[rest]) {
			return true
		}
	}
	// A name may run its words together, as in "deleteall". Shorter verbs begin too many other words.
	for n := 5; n < min(len(word), 12); n++ {
		if actingVerbs[word[:n]] {
			return true
		}
	}
	return slices.ContainsFunc(verbSuffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
}

// isThing reports whether a word is known not to be an order.
func isThing(word string) bool {
	isFormedLikeNoun := len(word) > 7 && slices.ContainsFunc(nounSuffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
	return subjects[word] || isPlural(word) || isFormedLikeNoun && !isVerb(word)
}

// isPlural reports whether a word ends like an English plural, which no order does.
func isPlural(word string) bool {
	n := len(word)
	return n > 3 && word[n-1] == 's' && words.IsASCIIAlnum(rune(word[n-2])) && !strings.ContainsAny(word[n-2:n-1], "suia")
}

// wordAt returns a name's word, or nothing outside the name.
func wordAt(name []string, i int) string {
	if i < 0 || i >= len(name) {
		return ""
	}
	return name[i]
}
