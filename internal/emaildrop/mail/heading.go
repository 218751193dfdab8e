package mail

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// A field is a kind of line in a heading.
type field int

const (
	fieldNone field = iota
	fieldFrom
	fieldTo
	fieldCc
	fieldDate
	fieldSent
	fieldSubject
	fieldOther
)

var fieldLabels = map[string]field{
	"from": fieldFrom, "差出人": fieldFrom, "送信者": fieldFrom, "送信元": fieldFrom,
	"to": fieldTo, "宛先": fieldTo, "送信先": fieldTo,
	"cc": fieldCc, "bcc": fieldCc, "ｃｃ": fieldCc,
	"date": fieldDate, "日付": fieldDate, "日時": fieldDate,
	"sent": fieldSent, "送信日時": fieldSent, "送信日": fieldSent, "送信済み": fieldSent,
	"subject": fieldSubject, "件名": fieldSubject,
	"reply-to": fieldOther, "返信先": fieldOther, "sent by": fieldOther, "importance": fieldOther,
	"attachments": fieldOther, "organization": fieldOther, "重要度": fieldOther,
}

// notesStamp ends the line on which Lotus Notes says when a mail was sent.
var notesStamp = regexp.MustCompile(`(?:\d\d/\d\d/\d{2,4}|\d{4}/\d\d/\d\d) \d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{3})?\s*$`)

const maxHeading = 100 // lines

// A heading is a mail's header as programs show it in text.
type heading struct {
	fields   map[field]string
	size     int    // in lines
	dateLine string // the Date line as written, if any
}

func (h heading) has(f field) bool {
	_, ok := h.fields[f]
	return ok
}

// label splits a line such as "*From:* Ann" at its colon. The name is in lower case.
func label(line string) (name, value string) {
	line = strings.TrimLeft(line, " \t　*")
	i := strings.IndexAny(line[:min(len(line), 24)], ":：")
	if i < 0 {
		return "", ""
	}
	return strings.ToLower(strings.TrimRight(line[:i], " \t　*")), strings.Trim(line[i:], ":： \t　*|")
}

// readHeading reads the heading that lines start with. It stops before a Date line that gives an
// event's date and not the mail's.
func readHeading(lines []string) heading {
	h := heading{fields: map[field]string{}}
	last, gap := fieldNone, false
	for i, line := range lines[:min(len(lines), maxHeading)] {
		name, value := label(line)
		f := fieldLabels[name]
		switch {
		case isBlank(line):
			if h.has(fieldSubject) {
				return h
			}
			gap = last != fieldNone
			continue
		case f == fieldNone && last == fieldSubject && i == h.size && (line[0] == ' ' || line[0] == '\t') && name == "":
			h.fields[last] += " " + strings.TrimSpace(line)
			h.size++
			continue
		case f == fieldNone && !gap && (last == fieldTo || last == fieldCc) && !isAnnouncementField(name):
			if i == h.size && strings.Contains(line, "@") && strings.HasSuffix(strings.TrimSpace(lines[i-1]), ",") {
				h.size++
			}
			if !h.has(fieldSubject) || i < h.size {
				continue // a wrapped list of recipients, if another field follows
			}
			return h
		case f == fieldNone, h.has(f) && f != fieldCc && f != fieldOther:
			return h
		case f == fieldDate:
			if h.has(fieldSent) || gap || announces(lines[i+1:]) {
				return h
			}
			h.dateLine = line
		}
		h.fields[f] = value
		h.size = i + 1
		last, gap = f, false
	}
	return h
}

func announces(lines []string) bool {
	if len(lines) == 0 {
		return false
	}
	name, _ := label(lines[0])
	return isAnnouncementField(name)
}

// readNotesHeading reads a heading of Lotus Notes: a sender and a time, with no
// labels, above the usual fields.
func readNotesHeading(lines []string) (heading, bool) {
	stamp, seen := "", 0
	for i, line := range lines[:min(len(lines), maxHeading)] {
		if name, _ := label(line); fieldLabels[name] == fieldTo && stamp != "" {
			h := readHeading(lines[i:])
			h.size += i
			h.fields[fieldSent] = stamp
			return h, h.has(fieldSubject)
		}
		if !isBlank(line) {
			seen++
			if seen > 5 {
				break
			}
			if stamp == "" && hasNotesStamp(line) {
				stamp = notesStamp.FindString(line)
			}
		}
	}
	return heading{}, false
}

func hasNotesStamp(line string) bool {
	return len(line) < 200 && strings.Count(line, "/") >= 2 && strings.Contains(line, ":") && notesStamp.MatchString(line)
}

// body returns the date and the lines of the mail under h. If h gives no date, it returns outer.
func (h heading) body(lines []string, outer time.Time) (time.Time, []string) {
	if t := sentAt(cmp.Or(h.fields[fieldSent], h.fields[fieldDate]), outer); !t.IsZero() {
		return t, lines[h.size:]
	}
	if h.dateLine != "" && !h.has(fieldTo) { // with no year or recipient, it is likelier an event's
		return outer, append([]string{h.dateLine}, lines[h.size:]...)
	}
	return outer, lines[h.size:]
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
