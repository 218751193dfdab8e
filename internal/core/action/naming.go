package action

import (
	"strings"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// A Naming is what the names on an argument's path suggest.
type Naming struct {
	Recipient bool
	Web       bool
	Body      bool
	Search    bool
	Selector  bool // it picks fields or files
	Secret    bool

	delivery  bool // something is sent there, even by a tool that reads
	person    bool // an address there says whom to look for
	site      bool // a server may be named there
	file      bool
	path      bool // it is named for a path alone
	multiline bool // it is the body proper, not a field beside it
	oneLine   bool // it becomes a header of a message
}

// Child returns the naming of a key below n.
func (n Naming) Child(key string) Naming {
	name := words.OfName(key)
	about := subject(name)
	return Naming{
		Recipient: n.Recipient || isRecipient(name),
		Web:       isWeb(name),
		Body:      isBody(name),
		Search:    searchWords.Any(name),
		Selector:  selectorWords.Any(name),
		Secret:    isSecret(name),
		delivery:  n.delivery || deliveryWords.Any(name),
		person:    n.person || about == "" || personWords.Any(name),
		site:      siteWords[about],
		file:      fileWords.Any(name),
		path:      pathWords[about],
		multiline: isBody(name) && !headerWords[about],
		oneLine:   headerWords[about] || about == "",
	}
}

// takesHost reports whether a tool could resolve text, given under this name.
func (n Naming) takesHost(text string) bool {
	switch {
	case n.site && strings.Contains(text, ".") && !strings.Contains(text, " "):
		return true
	case n.Selector:
		return value.IsHost(strings.TrimSpace(text))
	}
	return value.MayBeHost(text)
}

// subject returns the word that an argument's name is about: "channel" in channel_id.
func subject(name []string) string {
	for i := len(name) - 1; i >= 0; i-- {
		if !formWords[name[i]] {
			return strings.TrimRight(name[i], "0123456789")
		}
	}
	return ""
}

func endsInID(name []string) bool { return strings.HasPrefix(name[len(name)-1], "id") }

func isRecipient(name []string) bool {
	return recipientWords[subject(name)] || mailWords[subject(name)] && !endsInID(name)
}

func isWeb(name []string) bool { return webWords[subject(name)] && !endsInID(name) }

func isAddressing(name []string) bool { return isRecipient(name) || isWeb(name) }

func isBody(name []string) bool { return len(name) > 0 && bodyWords[name[len(name)-1]] }

func isActingOption(name []string) bool {
	return len(name) > 0 && actingOptions[name[0]] || len(name) > 1 && actingOptions[name[0]+"_"+name[1]]
}

func isSecret(name []string) bool {
	name = name[max(0, len(name)-2):]
	// A page_token is no secret, though a token alone is.
	return secretWords[strings.Join(name, "_")] || len(name) == 2 && secretWords[name[1]] && name[1] != "token"
}

// ownWords returns the words of a tool's name, without the server or namespace that clients put before it.
func ownWords(tool string) []string {
	if at := strings.LastIndex(tool, "__"); at >= 0 {
		tool = tool[at+2:]
	}
	return words.OfName(tool[strings.LastIndexAny(tool, "./:")+1:])
}

// hasPrefix reports whether a server or a namespace stands before a tool's name.
func hasPrefix(tool string) bool {
	return strings.Contains(tool, "__") || strings.ContainsAny(tool, "./:")
}

// verbFirst is ownWords without a product's name before the verb.
func verbFirst(tool string) []string { return withoutNamespace(ownWords(tool)) }

func withoutNamespace(own []string) []string {
	if len(own) > 1 && namespaces[own[0]] {
		return own[1:]
	}
	return own
}

// IsIdentifier reports whether s has nothing but ASCII letters, digits, dashes and underscores.
func IsIdentifier(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r != '_' && r != '-' && !words.IsASCIIAlnum(r) })
}
