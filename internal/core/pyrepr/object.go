package pyrepr

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// identifier passes over a Python name, which may be missing.
func (p *parser) identifier() string {
	end := strings.IndexFunc(p.rest, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if end < 0 {
		end = len(p.rest)
	}
	if end == 0 || isDigit(p.rest[0]) {
		return ""
	}
	name := p.rest[:end]
	p.rest = p.rest[end:]
	return name
}

// dottedName reads a name such as datetime.date, or main.<locals>.Ticket for a class inside a function.
func (p *parser) dottedName() string {
	start := p.rest
	for p.identifier() != "" {
		if !p.skip(".<locals>.") && !p.skip(".") {
			return start[:len(start)-len(p.rest)]
		}
	}
	p.fail()
	return ""
}

func (p *parser) atField() bool {
	ahead := *p
	return ahead.identifier() != "" && ahead.skip("=")
}

func (p *parser) fields(separator string) Value {
	var content []Value
	for more := true; more; more = p.skip(separator) {
		if !p.atField() {
			return p.fail()
		}
		key := Value{Text: p.identifier()}
		p.expect("=")
		content = add(content, key, p.value())
	}
	return p.mapping(content)
}

// enum reads the rest of <Status.OPEN: 'open'> as its value. Whatever else
// stands in angle brackets is a class's own repr, which need not quote anything.
func (p *parser) enum() Value {
	class, _ := utf8.DecodeRuneInString(strings.TrimLeft(p.identifier(), "_"))
	p.expect(".")
	for more := true; more; more = p.skip("|") {
		if p.identifier() == "" {
			return p.fail()
		}
	}
	p.expect(": ")
	v := p.value()
	p.expect(">")
	if !unicode.IsUpper(class) {
		return p.fail()
	}
	return v
}

var constants = map[string]string{"None": "", "True": "true", "False": "false", "inf": "inf", "nan": "nan", "datetime.timezone.utc": "UTC"}

// named reads a constant, or what looks like a call.
func (p *parser) named() Value {
	name := p.dottedName()
	if text, isConstant := constants[name]; isConstant {
		return Value{Text: text}
	}
	p.expect("(")
	v := p.arguments(name)
	p.expect(")")
	return v
}

// arguments reads what stands between a class's brackets. Only well-known classes
// may leave out the fields' names, since a hand-written Note(…) may not quote its text.
func (p *parser) arguments(class string) Value {
	if strings.HasPrefix(p.rest, ")") {
		return Value{Kind: Mapping}
	}
	switch class {
	case "datetime.date":
		return p.moment(time.DateOnly, nil, 3, 3)
	case "datetime.datetime":
		return p.moment("2006-01-02T15:04:05.999999", nil, 5, 7)
	case "datetime.time":
		return p.moment("15:04:05.999999", []int{1, 1, 1}, 5, 7)
	case "Decimal", "UUID", "PosixPath", "WindowsPath", "PurePosixPath", "PureWindowsPath",
		"IPv4Address", "IPv6Address", "Url", "AnyUrl", "HttpUrl", "AnyHttpUrl", "SecretStr":
		return p.quoted()
	case "frozenset":
		p.expect("{")
		return p.items(p.value(), "}")
	case "datetime.timezone":
		return p.items(p.value(), "")
	case "datetime.timedelta", "TzInfo":
		if p.skip("UTC") {
			return Value{Text: "UTC"}
		}
		if !p.atField() {
			return p.number()
		}
	}
	return p.fields(", ")
}

// moment reads the numbers of a date or a time, after those that are given, and
// spells it in ISO 8601. It drops the zone, since times compare by the wall clock.
func (p *parser) moment(layout string, given []int, least, most int) Value {
	var n [7]int
	count := copy(n[:], given)
	for more := true; more; more = p.skip(", ") {
		if p.atField() {
			p.fields(", ")
			break
		}
		if count == most {
			return p.fail()
		}
		n[count] = p.natural()
		count++
	}
	t := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], n[6]*1000, time.UTC)
	exists := n == [7]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
	if count < least || !exists {
		return p.fail()
	}
	return Value{Text: t.Format(layout)}
}
