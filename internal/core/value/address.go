package value

import (
	"strings"
	"unicode/utf8"
)

func isLocalByte(c byte) bool { return isHostByte(c) || c == '+' || c == '\'' || c == '=' || c == '%' }
func isHostByte(c byte) bool  { return isAlnum(c) || c == '.' || c == '-' || c == '_' }

// span returns the length of the prefix of s that is made of ASCII bytes which
// ok accepts, and of letters from scripts that are written with spaces.
func span(s string, ok func(byte) bool) int {
	for i, r := range s {
		if r < utf8.RuneSelf && !ok(s[i]) || r >= utf8.RuneSelf && !isWordRune(r) {
			return i
		}
	}
	return len(s)
}

// isAddress reports whether s is one bare mail address.
func isAddress(s string) bool {
	local, domain, _ := strings.Cut(s, "@")
	return local != "" && strings.Contains(strings.Trim(domain, "."), ".") &&
		span(local, isLocalByte) == len(local) && span(domain, isHostByte) == len(domain)
}

// addressList splits a string of recipients, or returns nil if it holds no
// address. A part that is not plainly an address comes back as opaque text.
func addressList(s string) []Value {
	if !strings.Contains(s, "@") || LooksLikeLink(s) {
		return nil
	}
	var list []Value
	quoted := false
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == '\r' || r == '\n' || !quoted && (r == ',' || r == ';')
	}) {
		list = append(list, mailboxes(strings.TrimSpace(part))...)
		if len(list) > MaxList {
			break
		}
	}
	return list
}

// mailboxes reads "Name <address>", "mailto:address", or addresses and spaces.
func mailboxes(part string) []Value {
	bare := part
	if name, rest, ok := strings.Cut(part, "<"); ok && !strings.ContainsAny(name, `@:\/?#`) {
		bare = strings.TrimSuffix(rest, ">")
	}
	var list []Value
	for field := range strings.FieldsSeq(strings.TrimPrefix(bare, "mailto:")) {
		if !isAddress(field) {
			v := text(part)
			v.unclear = strings.LastIndexByte(part, '@') > 0
			return []Value{v}
		}
		if len(list) <= MaxList {
			list = append(list, Value{Kind: Address, Raw: field, Key: lower(field)})
		}
	}
	if list == nil && part != "" {
		return []Value{text(part)}
	}
	return list
}

// Addresses returns the mail addresses that stand in a text.
func Addresses(s string) []Value {
	var list []Value
	for {
		at := strings.IndexByte(s, '@')
		if at < 0 || len(list) > MaxList {
			return list
		}
		start := at
		for start > 0 {
			_, size := utf8.DecodeLastRuneInString(s[:start])
			if span(s[start-size:start], isLocalByte) == 0 {
				break
			}
			start -= size
		}
		end := at + 1 + span(s[at+1:], isHostByte)
		if address := strings.Trim(s[start:end], ".'=-"); isAddress(address) {
			list = append(list, Value{Kind: Address, Raw: address, Key: lower(address)})
		}
		s = s[end:]
	}
}
