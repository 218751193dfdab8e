package calendar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// This file decides who may speak for an event. match.go decides which event is meant.

// A voice is what a mail's sender is to an entry. The zero value is a stranger, who changes nothing.
type voice struct {
	who  string // the evidence, for the log
	sure bool   // it may change the entry; otherwise it may only flag it
}

const stranger = "only the sender who announced an event, or their organisation, can change it"

// speaksFor reports whether the sender of an invitation may change the entry that has its UID.
func (ed Editor) speaksFor(en *Entry) bool { return ed.voice(en, true).sure }

// voice returns the mail's best standing with an entry. insider says that the mail gives the entry's
// booking number or UID, which the public does not know.
func (ed Editor) voice(en *Entry, insider bool) voice {
	if ed.Off.Has(control.SameSender) {
		return voice{"anyone", true}
	}
	v := ed.relation(en.From, en.Name, insider)
	// A mail that failed outright is dealt with by [Editor.forged].
	unproven := en.Verified && !ed.Mail.Verified && !ed.Mail.Unauthentic
	if v.sure && unproven && !ed.Off.Has(control.SenderAuth) {
		v = voice{"a mail that lacks the authentication which the announcement had", false}
	}
	if v.sure || en.Origin == "" {
		return v
	}
	origin := ed.relation(en.Origin, "", insider)
	if origin.sure && en.OwnWords {
		return voice{"someone whose mail the announcer only passed on", false}
	}
	return cmp.Or(origin, v)
}

// outvoted reports whether the sender's only standing is a forward, of an event that someone else has
// sent too and relies on.
func (ed Editor) outvoted(en *Entry) bool {
	if en.Origin == "" || !en.Shared {
		return false
	}
	return ed.Mail.From == en.From || ed.relation(en.From, en.Name, true).sure && !ed.relation(en.Origin, "", true).sure
}

// inOwnWords reports whether a mail that forwards another announces an event in its own text only.
func (ed Editor) inOwnWords(e event.Event) bool {
	if ed.Mail.Origin == "" || e.UID != "" {
		return false
	}
	quotes := func(p mail.Part) bool { return strings.Contains(plain(p.Text), plain(e.Quote)) }
	parts := ed.Mail.Parts
	return len(parts) > 1 && quotes(parts[0]) && !slices.ContainsFunc(parts[1:], quotes)
}

// takeOver makes the mail's sender the owner of an entry that someone forwarded in their name.
func (ed Editor) takeOver(en *Entry) {
	if en.Origin == ed.Mail.From && en.Origin != "" && !ed.Mail.Forwards && !ed.forged() {
		en.From, en.Name, en.Verified, en.Origin = ed.Mail.From, ed.Mail.Name, ed.Mail.Verified, ""
	}
}

// relation returns what the mail's sender is to the announcer who has this address and display name.
func (ed Editor) relation(address, name string, insider bool) voice {
	from := ed.Mail.From
	// A sending service writes for all its customers from one address, and only the name tells them apart.
	otherName := !insider && rules.Conflict(ownName(name), ownName(ed.Mail.Name))
	switch {
	case from == address && otherName:
		return voice{"the same address under another name", false}
	case from == address:
		return voice{"the same sender", true}
	case organisation(from) != organisation(address):
		return voice{}
	case insider:
		return voice{"the same organisation", true}
	case site(from) != site(address):
		return voice{"another part of the sender's domain", false}
	case otherName && (automatic.MatchString(from) || automatic.MatchString(address)):
		return voice{"the sender's domain under another name", false}
	case namedAfterDomain(address, name), isOffice(address), isOffice(from):
		return voice{"the same organisation", true}
	}
	// No list has every mail provider, so two people at one domain are not known to be colleagues.
	return voice{"another person at the sender's domain", false}
}

// voices returns the addresses that may speak for an entry: its sender, and whom that one forwarded.
func (en *Entry) voices() []string {
	if en.Origin == "" {
		return []string{en.From}
	}
	return []string{en.From, en.Origin}
}

// organisation returns the registered domain of an address. Where anyone can get an address at that
// domain, it returns the whole address.
func organisation(address string) string {
	_, host, _ := strings.Cut(address, "@")
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return address
	}
	label, suffix, _ := strings.Cut(domain, ".")
	// Japan gives ne.jp to network providers.
	if strings.Contains(label, "mail") || suffix == "ne.jp" || slices.Contains(openDomains, label) {
		return address
	}
	return domain
}

// openDomains are well-known mail providers and sending services, under any suffix. Those with "mail"
// in their name need no entry.
var openDomains = strings.Fields(`outlook live msn yahoo aol icloud me mac proton pm gmx web zoho yandex hey tuta tutanota posteo duck
	qq 163 126 sina naver daum orange free wanadoo libero t-online comcast verizon att sbcglobal cox charter btinternet sky
	virginmedia bigpond shaw rogers au softbank nifty onmicrosoft google googlegroups groups substack sendgrid amazonses
	mcsv ccsend constantcontact brevosend sendinblue mandrillapp sparkpost eventbrite calendly`)

var (
	// relay matches the first label of a host that only sends a domain's mail.
	relay = regexp.MustCompile(`^(?:e|em|e?mail(?:er|ing)?|mg|news|info|notify|notifications?|alerts?|send|reply|bookings?)\d*\.`)
	// automatic matches an address that only a program writes from.
	automatic = regexp.MustCompile(`^(?:(?:do[-_.]?)?not?[-_.]?reply|notif(?:y|ications?)|mailer)@`)
	// office matches the addresses that a domain's owner keeps for itself, as in RFC 2142.
	office = regexp.MustCompile(`^(?:office|info|admin|support|help|contact|hello|team|service|sales|(?:front[-_.]?)?desk|reception|secretary|principal|` +
		`(?:booking|reservation|appointment|reminder|event|ticket|alert|update|confirmation|order)s?|scheduling|boxoffice|customer[-_.]?(?:care|service)|portal|accounts|billing|membership|registrar|enquiries|inquiries|calendar|news|newsletter|hr|` +
		`reserve|yoyaku|renraku|jimu|jimukyoku|uketsuke|oshirase)@`)
	// service matches the end of "Oak Vets via Bookly".
	service = regexp.MustCompile(`(?i)[ (]via .*`)
)

func isOffice(address string) bool {
	return office.MatchString(address) || automatic.MatchString(address)
}

// site returns the host of an address, without a label such as "mail.".
func site(address string) string {
	_, host, _ := strings.Cut(address, "@")
	if host == organisation(address) {
		return host
	}
	return relay.ReplaceAllString(host, "")
}

// ownName returns a display name without the service that sent the mail.
func ownName(name string) string { return service.ReplaceAllString(name, "") }

// namedAfterDomain reports whether a domain is made of the name, as in "Birchwood School
// <jo@birchwood.example>". The announcer then owns the domain, and is no customer of it. One short word
// at its start is too little, since that may be chance: "Kim Park <kim@parknet.example>".
func namedAfterDomain(address, name string) bool {
	const shortest, long = 4, 6
	const mostWords = 12
	label, _, _ := strings.Cut(organisation(address), ".")
	first, _, _ := strings.Cut(label, "-")
	domain := strings.ReplaceAll(label, "-", "")
	words := strings.Fields(strings.ToLower(ownName(name)))
	words = words[:min(len(words), mostWords)]
	for _, word := range words {
		rest, starts := strings.CutPrefix(domain, word)
		goesOn := slices.ContainsFunc(words, func(next string) bool {
			return len(word+next) >= shortest && strings.HasPrefix(rest, next)
		})
		if starts && (goesOn || len(word) >= long || len(word) >= shortest && word == first) {
			return true
		}
	}
	return false
}
