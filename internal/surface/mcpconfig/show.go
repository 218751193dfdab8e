package mcpconfig

import (
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

const (
	lineLimit = 1000
	hidden    = "***"
)

func (c *Change) show(sign string, s section, entry hujson.ObjectMember) {
	where := strings.Join(s, ".") + "." + name(entry)
	c.Lines = append(c.Lines, sign+" "+inert.Line(where+": "+masked(entry.Value), lineLimit))
}

func (c *Change) note(entry hujson.ObjectMember, text string) {
	c.Notes = append(c.Notes, inert.Name(name(entry))+" "+text)
}

// masked returns an entry on one line, without anything that may be a credential.
func masked(entry hujson.Value) string {
	entry = entry.Clone()
	mask(&entry, false)
	return minimal(entry)
}

// mask hides all of a secret value, and what looks secret in any other.
func mask(v *hujson.Value, secret bool) {
	switch value := v.Value.(type) {
	case *hujson.Object:
		for i, m := range value.Members {
			mask(&value.Members[i].Value, secret || name(m) == "env" || secretKey().MatchString(name(m)))
		}
	case *hujson.Array:
		previous := ""
		for i, element := range value.Elements {
			mask(&value.Elements[i], secret || secretFlag().MatchString(previous))
			previous = text(&element)
		}
	default:
		switch word := text(v); {
		case variable().FindString(word) == word && !strings.Contains(word, ":-"): // it only names a variable
		case secret:
			v.Value = hujson.String(hidden)
		case v.Value.Kind() == '"':
			v.Value = hujson.String(maskWord(word))
		}
	}
}

const secretWords = `(?:key|token|secret|passw|pwd|auth|bearer|credential|header|cookie)`

var (
	secretKey  = lazy.Regexp(`(?i)` + secretWords)
	secretFlag = lazy.Regexp(`(?i)^(?:-[pHtk]|-[\w-]*` + secretWords + `[\w-]*)$`)

	// Each pattern's first group stays, and the rest of its match is masked.
	secretParts = []*regexp.Regexp{
		regexp.MustCompile(`(?is)(` + secretWords + `[\w-]*["']?[\s=:]+).+`),
		regexp.MustCompile(`(?s)(\b[A-Z][A-Z0-9_]+=).+`),
		regexp.MustCompile(`(://)[^/\s]*@`),
		regexp.MustCompile(`(://[^/?#\s]+[/?#])\S+`), // some services put the key in the path
	}
)

func maskWord(word string) string {
	for _, part := range secretParts {
		word = part.ReplaceAllString(word, "${1}"+hidden)
	}
	return secrets.Redact(word, secrets.Find(word, nil))
}
