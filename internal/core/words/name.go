package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// OfName returns the lower-case words of a tool's or an argument's name, in any naming style.
func OfName(name string) []string {
	list := make([]string, 0, 4)
	start, wasLower := 0, false
	for i, r := range name {
		isSeparator := !unicode.IsLetter(r) && !unicode.IsDigit(r)
		if isSeparator || unicode.IsUpper(r) && (wasLower || followsAcronym(name[start:i], name[i+1:])) {
			if i > start {
				list = append(list, strings.ToLower(name[start:i]))
			}
			start = i
		}
		if isSeparator {
			_, size := utf8.DecodeRuneInString(name[i:])
			start += size
		}
		wasLower = unicode.IsLower(r)
	}
	if start < len(name) {
		list = append(list, strings.ToLower(name[start:]))
	}
	return list
}

// followsAcronym reports whether the capital between two texts starts a word, as in SQLQuery but not URLs.
func followsAcronym(before, after string) bool {
	return len(before) > 1 && len(after) > 1 && after[0]-'a' < 26 && after[1]-'a' < 26
}

// IsASCIIAlnum reports whether r is an ASCII letter or digit.
func IsASCIIAlnum(r rune) bool { return '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' }

// Begins reports whether a word of text starts with prefix. Both are in lower case. The
// parts of an address or a path are no words: pay@acme.example asks for no payment.
func Begins(text, prefix string) bool {
	const joints = "@._/"
	for at := 0; ; at += len(prefix) {
		n := strings.Index(text[at:], prefix)
		if n < 0 {
			return false
		}
		at += n
		if prefix[0] >= utf8.RuneSelf {
			return true // Such scripts may not set words apart.
		}
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after := strings.TrimLeftFunc(text[at+len(prefix):min(len(text), at+len(prefix)+64)], IsASCIIAlnum)
		startsWord := !unicode.In(before, unicode.Latin, unicode.Digit) && !strings.ContainsRune(joints, before)
		goesOn := len(after) > 1 && strings.ContainsAny(after[:1], joints) && IsASCIIAlnum(rune(after[1]))
		if startsWord && !goesOn {
			return true
		}
	}
}

// NamesMaterial reports whether a name, such as a tag's, ends in a word for outsiders' text.
func NamesMaterial(name string) bool {
	parts := OfName(name)
	return len(parts) > 0 && parts[0] != "user" && materialWords().ends(parts[len(parts)-1])
}
