package action

import (
	_ "embed"
	"slices"
	"strings"
)

// These are the words in the names of tools and arguments from which effects and roles are inferred.

type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for line := range strings.Lines(words) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			set[word] = true
		}
	}
	return set
}

func (set wordSet) any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

func (set wordSet) all(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !set[word] })
}

var (
	//go:embed data/acts.txt
	actsText string
	//go:embed data/verbs.txt
	verbsText string
	//go:embed data/subjects.txt
	subjectsText string

	actingVerbs   = setOf(actsText)
	possibleVerbs = setOf(verbsText)
	subjects      = setOf(subjectsText)
)

var (
	readingVerbs = setOf(`get list read search find lookup look fetch view show describe browse retrieve
		inspect count check grep glob ls stat`)
	// Products and subjects that tools put before their verb.
	namespaces = setOf(`web webpage browser file files fs drive docs doc git github gitlab jira linear notion
		confluence slack mail email gmail outlook calendar contact contacts crm memory kb wiki vector
		google brave maps weather news ticket tickets issue issues order orders customer user product`)
	sendingVerbs = setOf(`send post reply forward notify`)
	// Things that a tool runs, whatever its verb.
	codeWords = setOf(`sql command commands cmd script shell bash method statement expression mutation
		graphql cypher javascript js python`)
	codeArguments = setOf(`code source_code function action operation args argv`)
	// Beginnings of the arguments with which a reading tool acts as well, as in save_path.
	actingOptions = setOf(`save write overwrite delete remove send forward notify exec execute mark purge fix autofix auto_fix email_to mail_to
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
	siteWords      = setOf(`site server proxy remote mirror registry`)
	fileWords      = setOf(`path paths file files filename filepath folder dir directory source src destination dest dst`)
	headerWords    = setOf(`subject title topic summary from sender`)
	messageWords   = setOf(`email mail message msg sms text dm chat reply comment notification`)
	browsingWords  = setOf(`browse browser web webpage website navigate crawl scrape visit url`)
	optionWords    = setOf(`limit max count page size offset depth timeout format encoding sort order direction mode style language locale unit units`)
	editingWords   = setOf(`edit replace patch append insert update modify`)
	localFileWords = setOf(`write save create append edit update replace insert patch modify move copy rename put to in a str
		file files text log note notes local fs filesystem disk directory folder editor based tool`)
	memoryWords = setOf(`memory memories remember memorize memorise`)
)
