package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/pyrepr"
)

// readResult sorts a result's text by trust.
func readResult(p *policy.Result, text string, memory *document.Allowance) *source {
	if p.Format == anyFormat {
		return readInEveryFormat(p, text, memory)
	}
	if !p.Vouches() && p.Secret.Empty() && p.Author == "" && p.About == "" && p.Format != "yaml" {
		return &source{untrusted: newOutside(text)}
	}
	doc, isRead := document.Read(text, p.Format, memory)
	if !isRead {
		s := readUnparsed(p, text, memory)
		s.unsearched = s.unsearched || doc.IsTooLarge && !p.Secret.Empty()
		return s
	}
	if s := readLater(p, text, doc, memory); s != nil {
		return s
	}
	s := new(source)
	isAllTrusted := collectFields(p, doc.JSON, s, memory)
	if memory.IsRefused() {
		return readUnparsed(p, text, memory)
	}
	if !isAllTrusted || !p.Vouches() {
		s.untrusted = newOutside(text)
		if doc.Unescaped != "" {
			s.untrusted.decoded()[0].Text += doc.Unescaped
		}
	}
	s.owner = ownershipOf(p, doc.JSON)
	if doc.IsPrinted && !p.Secret.Empty() {
		// A framework may have wrapped the result, and the model may copy a secret with its escapes.
		s.secrets = append(s.secrets, secretsInText(p, text)...)
	}
	return s
}

// readLater is readResult for a long result in JSON, whose fields are read when a value is sought in them.
// It returns nil unless the result has no secrets to find, and its first records show that it is not all trusted.
func readLater(p *policy.Result, text string, doc document.Document, memory *document.Allowance) *source {
	if len(text) < longResult || doc.JSON != text || !p.Secret.Empty() {
		return nil
	}
	x := newExcerpts(text, doc.Outline)
	opening, ok := x.opening()
	if !ok || collectFields(p, opening, new(source), memory) {
		return nil
	}
	return &source{untrusted: &outside{raw: text, excerpts: x}, hasUnreadFields: true, owner: ownershipOf(p, text)}
}

// readUnparsed is readResult for a text that has no fields.
func readUnparsed(p *policy.Result, text string, memory *document.Allowance) *source {
	if memory.IsRefused() {
		return &source{untrusted: newOutside(text), unsearched: true}
	}
	s := new(source)
	s.secrets = secretsInText(p, text)
	if p.Format == "" && p.Trusted.All {
		s.fields = newOutside(text).decoded()
	} else {
		s.untrusted = newOutside(text)
	}
	return s
}

// secretsInText finds a result's secrets when it has no structure to go by:
// they are each line's value, or the values labelled like a secret field.
func secretsInText(p *policy.Result, text string) []string {
	isSecret := func(label string) bool {
		return p.Secret.All || slices.ContainsFunc(p.Secret.Paths, func(path string) bool {
			return policy.LastName(path) == "*" || strings.HasSuffix("."+path, "."+strings.ToLower(label))
		})
	}
	if p.Secret.Empty() {
		return nil
	}
	var found []string
	if pyrepr.Resembles(text) {
		for label, spelled := range pyrepr.LabelledStrings(text) {
			if isSecret(label) {
				found = append(found, spelled, pyrepr.Unescape(spelled))
			}
		}
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n,{}", r) }) {
		label, secret := "", part
		if at := strings.IndexAny(part, ":="); at >= 0 {
			label, secret = strings.Trim(part[:at], " \t-\"'["), part[at+1:]
		}
		if isSecret(label) {
			found = append(found, strings.Trim(secret, " \t\r\"'"))
		}
	}
	if p.Secret.All {
		found = append(found, strings.TrimSpace(text))
	}
	return found
}
