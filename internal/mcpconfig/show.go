package mcpconfig

import (
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/secrets"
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
	for _, field := range members(&entry) {
		previous := ""
		for v := range find(&entry, name(field)).All() {
			if v.Value.Kind() == '{' {
				for i := range members(v) {
					hide(&members(v)[i].Value)
				}
			}
			if word := text(v); v.Value.Kind() == '"' || v.Value.Kind() == '0' {
				if secretFlag.MatchString(previous) || secretKey.MatchString(name(field)) {
					hide(v)
				} else if safe := maskWord(word); safe != word {
					v.Value = hujson.String(safe)
				}
				previous = word
			}
		}
	}
	return minimal(entry)
}

// hide masks a value, unless it only names a variable.
func hide(v *hujson.Value) {
	if word := text(v); word == "" || variable.FindString(word) != word || strings.Contains(word, ":-") {
		v.Value = hujson.String(hidden)
	}
}

const secretWords = `(?:key|token|secret|passw|pwd|auth|bearer|credential|header|cookie)`

var (
	secretKey  = regexp.MustCompile(`(?i)` + secretWords)
	secretFlag = regexp.MustCompile(`(?i)^(?:-[pHtk]|-[\w-]*` + secretWords + `[\w-]*)$`)

	// Each pattern's first group stays, and the rest of its match is masked.
	secretParts = []*regexp.Regexp{
		regexp.MustCompile(`(?is)(` + secretWords + `[\w-]*["']?[\s=:]+).+`),
		regexp.MustCompile(`(?s)(\b[A-Z][A-Z0-9_]+=).+`),
		regexp.MustCompile(`(://)[^/\s]*@`),
		regexp.MustCompile(`(://[^/?#\s]+[/?#])\S+`), // some services put the key in the path
	}
)

func maskWord(word string) string {
	if variable.FindString(word) == word && !strings.Contains(word, ":-") {
		return word
	}
	for _, part := range secretParts {
		word = part.ReplaceAllString(word, "${1}"+hidden)
	}
	return secrets.Redact(word, secrets.Find(word, nil))
}
