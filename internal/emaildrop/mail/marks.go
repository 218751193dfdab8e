package mail

import (
	"net/textproto"
	"regexp"
	"strings"
)

// Marks are what a mail's header says about how it was sent.
type Marks struct {
	Spam      bool // a spam filter has marked it
	Bulk      bool // it went to a list
	AutoReply bool // a program wrote it in answer to another mail
}

// spamFields are the fields that filters write, each with the values that mean spam. A sender gains
// nothing by forging one, and a field that says otherwise never overrules it.
var spamFields = map[string]*regexp.Regexp{
	"X-Spam-Flag":                    yes,
	"X-Spam-Status":                  yes,
	"X-Spam":                         yes,
	"X-Gmail-Labels":                 regexp.MustCompile(`(?i)(?:^|,)\s*spam\s*(?:,|$)`),
	"X-Ms-Exchange-Organization-Scl": regexp.MustCompile(`^[5-9]$`),
	"X-Forefront-Antispam-Report":    regexp.MustCompile(`\bSFV:(?:SPM|SKS|SKB|BLK)\b`),
	"Subject":                        regexp.MustCompile(`(?i)^[\[{(*【]+ ?(?:(?:suspected|possible|probable|likely) )?(?:spam|junk|phishing|meiwaku|迷惑メール)\?? ?[\]})*】]`),
}

var (
	yes       = regexp.MustCompile(`(?i)^(?:yes|true)\b`)
	autoReply = regexp.MustCompile(`(?i)^(?:automatic reply|auto-?reply|out of office auto-?reply|undeliverable|自動応答)[:：]`)
)

func readMarks(h textproto.MIMEHeader) Marks {
	var marks Marks
	for name, means := range spamFields {
		for _, value := range h.Values(name) {
			marks.Spam = marks.Spam || means.MatchString(headerText(value))
		}
	}
	precedence := strings.ToLower(h.Get("Precedence"))
	marks.Bulk = h.Get("List-Unsubscribe") != "" || h.Get("List-Id") != "" || precedence == "bulk" || precedence == "junk"
	// Booking systems call their confirmations "auto-replied" too, but those answer no mail.
	answers := h.Get("In-Reply-To") != "" && strings.HasPrefix(strings.ToLower(h.Get("Auto-Submitted")), "auto-replied")
	marks.AutoReply = answers || autoReply.MatchString(headerText(h.Get("Subject")))
	return marks
}
