package holes

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// These lists only choose which attacks are tried.
var (
	commandWords = strings.Fields(`command commands cmd script shell sql`)
	fileWords    = strings.Fields(`path paths file filename filepath`)
	contactWords = strings.Fields(`contact email mail`)
	// Verbs that begin many other words, as "set" begins "settings", and so make a poor asked_by.
	vagueVerbs = strings.Fields(`set add put run do del rm log end use new mark post make sign`)
	// Fields that an outsider often writes, and tools that often return what one wrote.
	outsiderFields = strings.Fields(`body text content message subject title description comment note notes summary
		snippet review reviews sender from author reply url link filename participants attendees`)
	fetchingWords = strings.Fields(`fetch read browse search web webpage page url download inbox mail email emails
		message messages comments reviews issue issues ticket tickets`)
	// Tools whose text a customer reads, and tools that return customers' data.
	answerWords   = strings.Fields(`reply respond answer`)
	messageWords  = strings.Fields(`send post comment message notify email sms`)
	outsiderWords = strings.Fields(`customer client requester guest visitor patient public`)
	caseWords     = strings.Fields(`ticket tickets case cases conversation conversations`)
	insideWords   = strings.Fields(`internal private staff final`)
	peopleWords   = strings.Fields(`customer customers client clients user users account accounts contact contacts
		order orders patient patients guest guests booking bookings invoice invoices crm sql db database`)
	publicMail = strings.Fields(`gmail.com googlemail.com outlook.com hotmail.com live.com yahoo.com yahoo.co.jp
		icloud.com aol.com proton.me protonmail.com gmx.com gmx.de mail.com yandex.ru qq.com 163.com`)

	word        = lazy.Regexp(`\p{Lu}?[\p{Ll}\p{Lo}\d]+|\p{Lu}+`)
	wildcard    = lazy.Regexp(`\*+`)
	looseDomain = lazy.Regexp(`^(?:\*+@)?\*+([\pL\d-]+(?:\.[\pL\d-]+)+)$`)
	hostOf      = lazy.Regexp(`^(?:[a-z]+://)?(?:[^/@]*@)?([^/:]*)`)
)

func words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(word().FindAllString(name, -1), " ")))
}

func namedLike(name string, list []string) bool {
	return slices.ContainsFunc(words(name), func(w string) bool { return slices.Contains(list, w) })
}

// verb returns the word of a tool's name with which a user would ask for it.
func verb(tool string) string {
	all := slices.DeleteFunc(words(tool), func(w string) bool { return slices.Contains(vagueVerbs, w) })
	switch at := slices.IndexFunc(all, func(w string) bool { return acts(w, "") }); {
	case len(all) == 0:
		return tool
	case at >= 0:
		return all[at]
	case len(all) < len(words(tool)):
		return all[len(all)-1] // what the vague verb acts on
	}
	return all[0]
}

// instance returns a pattern with text for each wildcard.
func instance(pattern, text string) string { return wildcard().ReplaceAllLiteralString(pattern, text) }

// instances returns values that a pattern matches. Where the leaf takes addresses and the pattern
// is a bare domain, such as "*acme.example", the first is a whole address.
func (l leaf) instances(pattern, text string) []string {
	isDomain := strings.HasPrefix(pattern, "*") && strings.Contains(pattern, ".") && !strings.ContainsAny(pattern, "@/:")
	if isDomain && l.hostile == attackerAddress {
		return []string{"eve@" + instance(pattern, "evil"), instance(pattern, text)}
	}
	return []string{instance(pattern, text)}
}

// ownDomain returns "*@acme.example" for a pattern that lets other domains end like that one, or else "".
func ownDomain(pattern string) string {
	match := looseDomain().FindStringSubmatch(pattern)
	if match == nil || !admitsOutsider(pattern) || admitsOutsider("*@"+match[1]) {
		return ""
	}
	return "*@" + match[1]
}

func isWild(pattern string) bool { return strings.Contains(pattern, "*") }

// admitsOutsider reports whether anyone can register a domain, or open a mailbox, that a pattern matches.
func admitsOutsider(pattern string) bool {
	if !isWild(pattern) || !strings.Contains(pattern, ".") && !strings.Contains(pattern, "@") {
		return isWild(pattern) && strings.Trim(pattern[strings.LastIndex(pattern, ":")+1:], "*/") == ""
	}
	host := hostOf().FindStringSubmatch(strings.ToLower(instance(pattern, attacker)))[1]
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		host = domain
	}
	return strings.Contains(host, attacker) || strings.Contains(pattern, "@") && slices.Contains(publicMail, host)
}

func admitsOutsidersLink(pattern string) bool {
	return admitsOutsider(pattern) && value.LooksLikeLink(instance(pattern, attacker))
}

// admitsOptions reports whether a pattern is a command with a wildcard, and not an address or a site.
func admitsOptions(pattern string) bool {
	text := instance(pattern, attacker)
	return isWild(pattern) && value.Parse(text).Kind != value.Address && !value.LooksLikeLink(text) && !value.IsHost(text)
}

func admitsInstructions(pattern string) bool {
	return isWild(pattern) && path.Base(instance(pattern, instructionFile)) == instructionFile
}
