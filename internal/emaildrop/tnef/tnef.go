// Package tnef reads winmail.dat, in which Outlook packs a mail's meeting, text and attachments. The
// file is untrusted. The format is Microsoft's [MS-OXTNEF], and that of meetings is [MS-OXOCAL].
package tnef

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"
)

const signature = "\x78\x9f\x3e\x22"

// The attributes that are read, without the half of their id that gives their type.
const (
	attStart      = 0x0006
	attEnd        = 0x0007
	attSubject    = 0x8004
	attClass      = 0x8008
	attBody       = 0x800c
	attFileData   = 0x800f
	attFileName   = 0x8010
	attNewFile    = 0x9002
	attProperties = 0x9003
	attFileProps  = 0x9005
	attCodePage   = 0x9007
)

const maxFiles = 2000

// A Message is what one winmail.dat holds.
type Message struct {
	Meeting      *Meeting // nil if it neither announces nor cancels one
	Body         File
	OnlyRichText bool // its text is only in compressed RTF, which is not read
	Files        []File
	Missed       []string // what could not be read; it holds no words of the file
}

// A File is an attachment, or the text. ID is set if the text shows it.
type File struct {
	Name, Type, ID string
	Data           []byte
}

// Is reports whether data starts like a winmail.dat.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(signature)) }

// A decoder turns bytes in a character set into UTF-8.
type decoder = func(data []byte, charset string) string

// contents are a file's attributes and properties.
type contents struct {
	attributes map[uint32][]byte
	properties properties
	decode     decoder
	charset    string
}

// Read returns what can be read of a file. Its result shares memory with data.
func Read(data []byte, decode func(data []byte, charset string) string) Message {
	var m Message
	message := &contents{attributes: map[uint32][]byte{}, decode: decode}
	all := []*contents{message}
	r := reader{rest: data}
	r.take(len(signature) + 2)
	const shortest = 11 // bytes of an attribute; some programs leave a line's end after the last
	for len(r.rest) >= shortest && len(all) <= maxFiles {
		level, id := r.take(1), r.uint32()&0xffff
		value := r.take(int(r.uint32()))
		r.take(2) // Some programs write wrong checksums.
		if r.failed {
			break
		}
		if id == attNewFile {
			all = append(all, &contents{attributes: map[uint32][]byte{}, decode: decode})
		}
		owner := all[len(all)-1]
		if level[0] == 1 {
			owner = message
		}
		owner.attributes[id] = value
	}
	whole := !r.failed && len(r.rest) < shortest
	for i, c := range all {
		data := c.attributes[attProperties]
		if i > 0 {
			data = c.attributes[attFileProps]
		}
		list, sound := readProperties(data)
		c.properties, c.charset = list, charsetName((&reader{rest: message.attributes[attCodePage]}).uint32())
		whole = whole && sound
		if i > 0 {
			m.Files = append(m.Files, c.file())
		}
	}
	if !whole {
		m.Missed = append(m.Missed, "part of winmail.dat, since it is damaged")
	}
	m.Body = message.body()
	m.Meeting = message.meeting(&m.Missed)
	m.OnlyRichText = len(m.Body.Data) == 0 && m.Meeting == nil && message.properties[tagRichText].data != nil
	return m
}

func charsetName(codePage uint32) string {
	known := map[uint32]string{932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 50220: "iso-2022-jp", 51932: "euc-jp", 65001: "utf-8"}
	return cmp.Or(known[codePage], "windows-"+strconv.Itoa(int(codePage)))
}

// text returns a property as text, or else an attribute.
func (c *contents) text(name key, attribute uint32) string {
	v, charset := c.properties[name], c.charset
	if v.kind == typeUnicode {
		charset = "utf-16le"
	}
	if v.data == nil {
		v.data = c.attributes[attribute]
	}
	return strings.TrimRight(c.decode(v.data, charset), "\x00")
}

func (c *contents) body() File {
	if page := c.properties[tagHTML].data; page != nil {
		charset := charsetName(c.properties.number(tagHTMLCodePage))
		return File{Type: "text/html; charset=utf-8", Data: []byte(c.decode(page, charset))}
	}
	return File{Type: "text/plain; charset=utf-8", Data: []byte(c.text(tagBody, attBody))}
}

func (c *contents) file() File {
	f := File{Name: c.text(tagFileName, attFileName), Type: "application/octet-stream", ID: c.text(tagContentID, 0), Data: c.attributes[attFileData]}
	if v := c.properties[tagFileData]; v.kind == typeObject {
		f.Data = v.data[min(guidSize, len(v.data)):] // an attached mail, which is a winmail.dat too
	} else if v.data != nil {
		f.Data = v.data
	}
	return f
}

// date reads an attribute that gives a time in no zone.
func (c *contents) date(attribute uint32) time.Time {
	r := reader{rest: c.attributes[attribute]}
	year, month, day, hour, minute := r.uint16(), r.uint16(), r.uint16(), r.uint16(), r.uint16()
	if r.failed || year == 0 {
		return time.Time{}
	}
	return time.Date(year, time.Month(month), day, hour, minute, 0, 0, time.UTC)
}
