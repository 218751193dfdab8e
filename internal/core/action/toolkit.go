package action

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/words"
)

// Toolkits name a tool by product, verb and object, as in StreetMapSearchLocations. Products
// are often named with nouns that are verbs too, so this file lets the rest of the name decide.

var (
	// Nouns of products' names that could be verbs. "Lock" gets this far only after one of lockKinds.
	productNouns = words.SetOf(`bridge chat clock control dispatch drive exchange feed file flash fly go guard host index link lock log
		map note pack page park plant power press ride route scan secure sleep store stream tap touch track train tune watch zip`)
	// As verbs these send or spend, so they need more proof that they are nouns.
	outgoingNouns = words.SetOf(`alert bill book call cash contact credit email fund gift invest invoice loan mail message
		phone post rent report ring ship sign sms swap text trade wire`)
	lockKinds = words.SetOf(`smart door`)
	// Things that a list, a view or a search has. Before one of these, the reading word may be a noun.
	partWords = words.SetOf(`item items member members entry entries row rows column columns field fields result results history
		index indexes link links setting settings filter filters query queries term terms rights permissions contents
		subscribers recipients contacts users updates changes details summary`)
	// Nouns for what is read, which elsewhere could be a verb that stands last.
	recordNouns = words.SetOf(`log schedule post note report review record comment map feed transcript bill`)
)

// isToolkitStyle reports whether a tool's own name is written like a class's.
func isToolkitStyle(tool string) bool {
	return isClassName(tool[strings.LastIndexAny(tool, "./:")+1:])
}

// isToolkitRead reports whether a name is a product's, and then plainly a reading verb and its object.
func isToolkitRead(product []string, verb string, object []string, arguments argumentNames) bool {
	isOrder := func(word string) bool {
		return (isVerb(word) || sendingVerbs[word]) && !productNouns[word] && !outgoingNouns[word] && !subjects[word]
	}
	if len(product) == 0 || len(object) == 0 || slices.ContainsFunc(product, isOrder) || isObject(verb, arguments) {
		return false
	}
	last, nearest := object[len(object)-1], product[len(product)-1]
	// In AcmeCallListLeads and AcmeTradeWatchListStocks, all that follows the verb could be its object.
	mayTakeRest := outgoingNouns[nearest] || outgoingNouns.Any(product) && (isVerb(nearest) || isThing(nearest))
	switch {
	case verb == "get":
		return object[0] != "request"
	case sureVerbs[verb]:
		return !mayTakeRest && (!isVerb(object[0]) || subjects[object[0]])
	case partWords[object[0]] && (verb != "search" || !slices.Contains([]string{"items", "contacts", "users", "members"}, object[0])):
		return false
	case verb == "search" && arguments.have(searchWords):
		return isPlural(last) || !mayTakeRest && (!isVerb(last) || subjects[last] || recordNouns[last])
	case verb == "check":
		return readingNouns[last]
	case mayTakeRest:
		return false
	case len(product) == 1 && productNouns[product[0]]:
		return false // In StoreViewStates, the first word could be an order.
	case verb == "read", verb == "view":
		return isThing(last) || readingNouns[last] || recordNouns[last]
	}
	return isPlural(last) || readingNouns[last]
}
