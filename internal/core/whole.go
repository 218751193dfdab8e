package core

import (
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// MaxWhole is the most bytes that [Decision.Whole] returns.
const MaxWhole = 1 << 20

// Whole returns the arguments that the call would run with, for a person who may
// approve it: every key and value, one to a line, with hidden characters spelt
// out. Secrets are masked, but never a command, a path or an address inside one.
//
// It returns false for a call that is malformed or longer than [MaxWhole].
// Nobody can read such a call, so nobody should approve it.
func (d Decision) Whole() (string, bool) {
	const longestEscape = 6 // Writing a far longer call out would take many times its size in memory.
	if d.review == nil || len(d.Arguments) > longestEscape*MaxWhole {
		return "", false
	}
	doc := action.AsObject(Call{Arguments: d.Arguments, RawText: d.review.Action.RawText})
	// The model chooses this call's own passwords, so they mask nothing elsewhere
	// in it. Otherwise it could hide any word by also giving it as a password.
	o := &outline{known: d.review.KnownSecrets()}
	o.write(rawjson.NewReader(doc), "", action.Naming{})
	if o.text.Len() > MaxWhole {
		return "", false
	}
	return strings.TrimLeft(o.text.String(), " \n"), true
}

// An outline is JSON written for reading, in the manner of YAML. Every line
// starts with a key or a mark of its own, so no text can pass for another value.
type outline struct {
	text  strings.Builder
	known *secrets.Finder
	words []string // the latest items of the current list, which may be a command
}

// write adds the reader's next value, whose key or dash is already written.
func (o *outline) write(r *rawjson.Reader, indent string, name action.Naming) {
	before := o.text.Len()
	switch first := r.Peek(); {
	case before > MaxWhole:
		r.Value()
	case first == '{':
		for key := range r.Object() {
			o.words = nil
			o.text.WriteString("\n" + indent + o.key(key.Text()) + ":")
			o.write(r, indent+"  ", name.Child(key.Text()))
		}
		if o.text.Len() == before {
			o.text.WriteString(" {}")
		}
	case first == '[':
		for range r.Array() {
			o.text.WriteString("\n" + indent + "-")
			o.write(r, indent+"  ", name)
		}
		if o.text.Len() == before {
			o.text.WriteString(" []")
		}
	default:
		o.leaf(r.Value(), indent, name)
	}
}

func (o *outline) key(key string) string {
	key = o.veil(key)
	if key != "" && action.IsIdentifier(key) {
		return key
	}
	return `"` + strings.ReplaceAll(inert.Visible(key), `"`, "⟨U+0022⟩") + `"`
}

func (o *outline) leaf(token rawjson.Value, indent string, name action.Naming) {
	if token.IsNull() || token == "true" || token == "false" {
		o.text.WriteString(" " + string(token))
		return
	}
	text := string(token)
	if token.IsString() {
		text = token.Text()
	}
	if name.Secret {
		text = secrets.VeilPassword(text)
	}
	text = o.veil(text)
	const lookBack = 16
	o.words = append(o.words[max(0, len(o.words)-lookBack):], text)
	if found := secrets.Across(o.words, " "); found != nil {
		text = secrets.Veil(text, found[len(found)-1])
	}
	switch {
	case !token.IsString():
		o.text.WriteString(" " + text)
	case !strings.Contains(text, "\n"):
		o.text.WriteString(` "` + inert.Visible(text) + `"`)
	default:
		for line := range strings.SplitSeq(text, "\n") {
			if o.text.Len() <= MaxWhole {
				o.text.WriteString("\n" + indent + "| " + inert.Visible(line))
			}
		}
	}
}

func (o *outline) veil(text string) string { return secrets.Veil(text, o.known.Find(text)) }
