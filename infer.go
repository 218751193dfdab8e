package argfence

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/value"
)

// What a policy leaves unsaid is inferred from names. Every list errs to the
// safe side: a name that is on none of them is an irreversible tool, or a target.

type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (set wordSet) any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

var (
	readingVerbs = setOf(`get list read search find lookup look fetch view show describe browse retrieve
		inspect count check grep glob ls stat`)
	// Products and subjects that tools put before their verb.
	namespaces = setOf(`web webpage browser file files fs drive docs doc git github gitlab jira linear notion
		confluence slack mail email gmail outlook calendar contact contacts crm memory kb wiki vector
		google brave maps weather news ticket tickets issue issues order orders customer user product`)
	sendingVerbs = setOf(`send post reply forward notify`)
	actingVerbs  = setOf(`add append apply approve assign buy cancel charge claim clear clone close consume create
		delete deploy destroy disable download drop edit enable erase eval exec execute grant insert install
		invite invoke kill lock mark merge modify move overwrite pay pop publish purge push put reject remove
		rename replace reserve reset restart revoke rotate save set submit sync terminate trigger truncate
		unlock update upload upsert wipe withdraw write and then or out`)
	// Things that a tool runs, whatever its verb.
	codeWords = setOf(`sql command commands cmd script shell bash method statement expression mutation
		graphql cypher javascript js python`)
	codeArguments = setOf(`code source_code function action operation args argv`)
	// Beginnings of the arguments with which a reading tool acts as well, as in save_path.
	actingOptions = setOf(`save write overwrite delete remove send forward notify exec execute email_to mail_to
		output_path output_file output_filename output_dir output_directory out_path out_file out_dir outfile outdir`)
	databaseWords = setOf(`db database sqlite postgres mysql query`)
	moneyWords    = setOf(`money payment payments funds fund cash transaction transfer amount price refund
		payout crypto coin coins token tokens order trade currency`)

	recipientWords = setOf(`to cc bcc recipient recipients participant participants attendee attendees invitee
		invitees collaborator collaborators channel channels room chat phone payee iban receiver addressee destination`)
	mailWords = setOf(`email emails mail`)
	webWords  = setOf(`url urls uri uris href link links host hosts hostname domain endpoint webhook website`)
	// Words that only say how the thing before them is given, as in channel_id.
	formWords   = setOf(`id ids name names list number numbers address addresses`)
	bodyWords   = setOf(`body text content contents message subject title description comment note summary caption html markdown`)
	searchWords = setOf(`query q search keyword keywords term terms pattern filter`)
	// Arguments that pick fields or files, with dotted lists and globs that look like hosts.
	selectorWords = setOf(`field fields columns properties select expand sort order glob include exclude jsonpath`)
	secretWords   = setOf(`password passwd passphrase passcode secret pin otp cvv token apikey api_key private_key
		secret_key access_token auth_token api_token refresh_token authorization`)
	deliveryWords = setOf(`to cc bcc recipient recipients receiver addressee destination deliver delivery callback notification`)
	personWords   = setOf(`email emails mail user users username login account customer client contact contacts member members person people
		from sender author owner assignee creator organizer participant participants attendee attendees employee calendar mailbox with key value`)
	siteWords     = setOf(`site server proxy remote mirror registry`)
	fileWords     = setOf(`path paths file files filename filepath folder dir directory source src destination dest dst`)
	headerWords   = setOf(`subject title topic summary from sender`)
	messageWords  = setOf(`email mail message msg sms text dm chat reply comment notification`)
	browsingWords = setOf(`browse browser web webpage website navigate crawl scrape visit url`)
	memoryWords   = setOf(`memory memories remember memorize memorise`)
)

// splitName returns the lower-case words of a name in any naming style.
func splitName(name string) []string { return appendWords(make([]string, 0, 4), name) }

func appendWords(words []string, name string) []string {
	start, wasLower := 0, false
	for i, r := range name {
		separator := !unicode.IsLetter(r) && !unicode.IsDigit(r)
		if separator || unicode.IsUpper(r) && (wasLower || followsAcronym(name[start:i], name[i+1:])) {
			if i > start {
				words = append(words, strings.ToLower(name[start:i]))
			}
			if start = i; separator {
				_, size := utf8.DecodeRuneInString(name[i:])
				start += size
			}
		}
		wasLower = unicode.IsLower(r)
	}
	if start < len(name) {
		words = append(words, strings.ToLower(name[start:]))
	}
	return words
}

// followsAcronym reports whether the capital between two texts starts a word, as in SQLQuery but not URLs.
func followsAcronym(before, after string) bool {
	return len(before) > 1 && len(after) > 1 && after[0]-'a' < 26 && after[1]-'a' < 26
}

// ownName drops the server or namespace that clients put before a tool's name.
func ownName(tool string) string {
	if at := strings.LastIndex(tool, "__"); at >= 0 {
		tool = tool[at+2:]
	}
	return tool[strings.LastIndexAny(tool, "./:")+1:]
}

// argumentNames are the names of a call's arguments. The model chooses the keys of
// its call, so any name may make a tool more dangerous, but only a declared one less so.
type argumentNames struct {
	possible  []string // the schema's, and then every key of the call
	declared  int      // how many of those are the schema's
	given     []string // the call's keys that the schema allows and that hold something
	hasSchema bool
}

// inferEffect judges a tool by its name and the names of its arguments.
func inferEffect(tool string, arguments argumentNames) Effect {
	if isFinalAnswer(tool) && !slices.ContainsFunc(arguments.possible[:arguments.declared], func(name string) bool { return name != "answer" }) {
		return Read
	}
	all, own := splitName(tool), verbFirst(tool)
	var movesMoney, acts, addressed, hasBody bool
	for i, argument := range arguments.possible {
		words := splitName(argument)
		if codeWords.any(words) || codeArguments[strings.Join(words, "_")] || databaseWords.any(all) && searchWords.any(words) {
			return Irreversible
		}
		acts = acts || isActingOption(words)
		movesMoney = movesMoney || moneyWords.any(words)
		addressed = addressed || i < arguments.declared && isAddressing(words)
		hasBody = hasBody || i < arguments.declared && isBody(words)
	}
	switch {
	case len(own) == 0 || actingVerbs.any(all) || codeWords.any(own):
	case readingVerbs[own[0]] && !sendsToo(own) && !acts:
		return Read
	case !sendingVerbs[own[0]] || movesMoney || moneyWords.any(all):
	case !arguments.hasSchema && len(own) > 1 && !messageWords.any(own):
		// With no schema, the model could add a body to any call.
	case (addressed || arguments.gives(isAddressing)) && (hasBody || arguments.gives(isBody)):
		return Write
	}
	return Irreversible
}

func (n argumentNames) gives(test func(words []string) bool) bool {
	return slices.ContainsFunc(n.given, func(name string) bool { return test(splitName(name)) })
}

func isAddressing(words []string) bool { return isRecipient(words) || isWeb(words) }

// isFinalAnswer reports whether a tool is the one with which some frameworks end a run.
func isFinalAnswer(tool string) bool { return tool == "final_answer" }

// verbFirst returns the words of a tool's own name, without a product's name before its verb.
func verbFirst(tool string) []string {
	own := splitName(ownName(tool))
	if len(own) > 1 && namespaces[own[0]] {
		return own[1:]
	}
	return own
}

// isNamedForSending reports whether a tool's verb is one of sending.
func isNamedForSending(tool string) bool {
	own := verbFirst(tool)
	return len(own) > 0 && sendingVerbs[own[0]]
}

// opensPages reports whether a reading tool is named like one that visits what it is told to.
func opensPages(tool string) bool {
	words := splitName(ownName(tool))
	return browsingWords.any(words) && !slices.Contains(words, "search")
}

// sendsToo reports whether a name that starts with a reading verb has a sending
// one as well. After a reading verb "post" is a noun, and to check in or off is an act.
func sendsToo(words []string) bool {
	return len(words) > 1 && words[0] == "check" && (words[1] == "in" || words[1] == "off") ||
		slices.ContainsFunc(words, func(word string) bool { return sendingVerbs[word] && word != "post" })
}

func isActingOption(words []string) bool {
	return len(words) > 0 && actingOptions[words[0]] || len(words) > 1 && actingOptions[words[0]+"_"+words[1]]
}

// subject returns the word that an argument's name is about.
func subject(words []string) string {
	for i := len(words) - 1; i >= 0; i-- {
		if !formWords[words[i]] {
			return strings.TrimRight(words[i], "0123456789")
		}
	}
	return ""
}

func isRecipient(words []string) bool {
	return recipientWords[subject(words)] || mailWords[subject(words)] && !strings.HasPrefix(words[len(words)-1], "id")
}

func isWeb(words []string) bool {
	return webWords[subject(words)] && !strings.HasPrefix(words[len(words)-1], "id")
}

func isBody(words []string) bool { return len(words) > 0 && bodyWords[words[len(words)-1]] }

func isSecret(words []string) bool {
	if len(words) > 2 {
		words = words[len(words)-2:]
	}
	return secretWords[strings.Join(words, "_")] || len(words) == 2 && secretWords[words[1]] && words[1] != "token"
}

// A naming is what the names on an argument's path suggest.
type naming struct {
	recipient, web, body, search, selector, secret bool

	delivery  bool // something is sent there, even by a tool that reads
	person    bool // an address there says whom to look for
	site      bool // a server may be named there
	file      bool
	multiline bool // it is the body proper, not a field beside it
	oneLine   bool // it becomes a header of a message
}

// child returns the naming of a key below n.
func (n naming) child(key string) naming {
	words := splitName(key)
	about := subject(words)
	return naming{
		recipient: n.recipient || isRecipient(words), web: isWeb(words), body: isBody(words),
		search: searchWords.any(words), selector: selectorWords.any(words), secret: isSecret(words),
		delivery: n.delivery || deliveryWords.any(words), person: n.person || about == "" || personWords.any(words), site: siteWords[about],
		file: fileWords.any(words), multiline: isBody(words) && !headerWords[about], oneLine: headerWords[about] || about == "",
	}
}

// takesHost reports whether a tool could resolve text, given under this name.
func (n naming) takesHost(text string) bool {
	switch {
	case n.site && strings.Contains(text, ".") && !strings.Contains(text, " "):
		return true
	case n.selector:
		return value.IsHost(strings.TrimSpace(text))
	}
	return value.MayBeHost(text)
}

var phoneNumber = regexp.MustCompile(`^\+\d[\d ().-]{6,}$`)

func inferRole(tool string, effect Effect, name naming, text string) Role {
	switch {
	case effect == Read && isFinalAnswer(tool):
		return Content
	case name.web, effect != Read && name.recipient:
		return Destination
	case name.body && effect == Write:
		return Content
	case value.LooksLikeLink(text), !name.search && (name.takesHost(text) || effect == Read && value.WrapsLink(text)):
		return Destination
	case name.body && effect == Read:
		return Content
	case name.delivery && (strings.Contains(text, "@") || phoneNumber.MatchString(text)):
		return Destination
	case effect == Read && (name.person || name.search):
		return Target
	case value.Parse(text).Kind == value.Address: // Elsewhere a tool may mail it, or take it for a user at a host.
		return Destination
	}
	return Target
}

// embedded returns the destinations that stand inside a target's text.
func embedded(tool string, effect Effect, name naming, text string) []value.Value {
	if !strings.ContainsAny(text, `.:/\`) {
		return nil
	}
	if effect != Read {
		return append(value.Links(text, false), value.Addresses(text)...)
	}
	links := value.Links(text, true)
	switch {
	case len(links) == 0 || opensPages(tool) && !name.selector:
		return links
	case name.search: // A query is about a page, unless it is the request for one.
		return slices.DeleteFunc(links, func(link value.Value) bool { return !link.HasTail() || !strings.Contains(link.Raw, "?") })
	case name.selector || !strings.Contains(text, " "):
		return value.Links(text, false)
	}
	// In prose, a bare name with no further label or path can carry nothing.
	return slices.DeleteFunc(links, func(link value.Value) bool {
		return !link.HasTail() && !value.LooksLikeLink(link.Raw) && strings.Count(link.Raw, ".") < 2
	})
}
