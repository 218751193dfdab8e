package action

import (
	_ "embed"

	"github.com/argfence/argfence/internal/core/words"
)

// These are the words in the names of tools and arguments from which effects and roles are inferred.

var (
	//go:embed data/acts.txt
	actsText string
	//go:embed data/verbs.txt
	verbsText string
	//go:embed data/subjects.txt
	subjectsText string

	actingVerbs   = words.SetOf(actsText)
	possibleVerbs = words.SetOf(verbsText)
	subjects      = words.SetOf(subjectsText)
)

var (
	readingVerbs = words.SetOf(`get list read search find lookup look fetch view show describe browse retrieve
		inspect count check grep glob ls stat`)
	// Products and subjects that tools put before their verb.
	namespaces = words.SetOf(`web webpage browser file files fs drive docs doc git github gitlab jira linear notion
		confluence slack mail email gmail outlook calendar contact contacts crm memory kb wiki vector
		google brave maps weather news ticket tickets issue issues order orders customer user product`)
	sendingVerbs = words.SetOf(`send post reply forward notify`)
	// Things that a tool runs, whatever its verb.
	codeWords = words.SetOf(`sql command commands cmd script shell bash method statement expression mutation
		graphql cypher javascript js python`)
	codeArguments = words.SetOf(`code source_code function action operation args argv`)
	// Beginnings of the arguments with which a reading tool acts as well, as in save_path.
	actingOptions = words.SetOf(`save write overwrite delete remove send forward notify exec execute mark purge fix autofix auto_fix email_to mail_to
		output_path output_file output_filename output_dir output_directory out_path out_file out_dir outfile outdir`)
	databaseWords = words.SetOf(`db database sqlite postgres mysql query`)
	moneyWords    = words.SetOf(`money payment payments funds fund cash transaction transfer amount price refund
		payout crypto coin coins token tokens order trade currency`)
	// Unlike "token", "order", "transfer" or "checkout", these seldom mean anything but paying.
	paymentWords = words.SetOf(`pay payment payments payout payouts money funds amount price refund refunds charge charges
		purchase buy settle`)

	recipientWords = words.SetOf(`to cc bcc recipient recipients participant participants attendee attendees invitee
		invitees collaborator collaborators channel channels room chat phone payee iban receiver addressee destination`)
	mailWords = words.SetOf(`email emails mail`)
	webWords  = words.SetOf(`url urls uri uris href link links host hosts hostname domain endpoint webhook website`)
	// Words that only say how the thing before them is given, as in channel_id.
	formWords   = words.SetOf(`id ids name names list number numbers address addresses`)
	bodyWords   = words.SetOf(`body text content contents message subject title description comment note summary caption html markdown`)
	searchWords = words.SetOf(`query q search keyword keywords term terms pattern filter`)
	// Arguments that pick fields or files, with dotted lists and globs that look like hosts.
	selectorWords = words.SetOf(`field fields columns properties select expand sort order glob include exclude jsonpath`)
	secretWords   = words.SetOf(`password passwd passphrase passcode secret pin otp cvv token apikey api_key private_key
		secret_key access_token auth_token api_token refresh_token authorization`)
	deliveryWords = words.SetOf(`to cc bcc recipient recipients receiver addressee destination deliver delivery callback notification`)
	personWords   = words.SetOf(`email emails mail user users username login account customer client contact contacts member members person people
		from sender author owner assignee creator organizer participant participants attendee attendees employee calendar mailbox with key value`)
	siteWords      = words.SetOf(`site server proxy remote mirror registry`)
	fileWords      = words.SetOf(`path paths file files filename filepath folder dir directory source src destination dest dst`)
	headerWords    = words.SetOf(`subject title topic summary from sender`)
	messageWords   = words.SetOf(`email mail message msg sms text dm chat reply comment notification`)
	browsingWords  = words.SetOf(`browse browser web webpage website navigate crawl scrape visit url`)
	optionWords    = words.SetOf(`limit max count page size offset depth timeout format encoding sort order direction mode style language locale unit units`)
	editingWords   = words.SetOf(`edit replace patch append insert update modify`)
	localFileWords = words.SetOf(`write save create append edit update replace insert patch modify move copy rename put to in a str
		file files text log note notes local fs filesystem disk directory folder editor based tool`)
	// The names of arguments that hold a path and nothing else. A "source" may be a link too.
	pathWords   = words.SetOf(`path paths file files filename filenames filepath folder dir directory`)
	memoryWords = words.SetOf(`memory memories remember memorize memorise`)
)
