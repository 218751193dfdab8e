package tnef

import (
	"encoding/binary"
	"time"
)

// A reader takes little-endian fields from bytes. Past their end it fails, and gives zeros.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) take(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.rest, r.failed = nil, true
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

// padded takes n bytes, and skips to the next multiple of four.
func (r *reader) padded(n int) []byte {
	taken := r.take(n)
	r.take(min(-n&3, len(r.rest)))
	return taken
}

func (r *reader) fixed(n int) []byte {
	var field [8]byte
	copy(field[:], r.take(n))
	return field[:]
}

func (r *reader) uint16() int { return int(binary.LittleEndian.Uint16(r.fixed(2))) }

func (r *reader) uint32() uint32 { return binary.LittleEndian.Uint32(r.fixed(4)) }

// A key names a property: by a number alone, or by a number within a set.
type key struct {
	set string
	id  uint32
}

const (
	guidSize       = 16
	appointmentSet = "\x02\x20\x06\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46"
	commonSet      = "\x08\x20\x06\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46"
	meetingSet     = "\x90\xda\xd8\x6e\x0b\x45\x1b\x10\x98\xda\x00\xaa\x00\x3f\x13\x05"
)

var (
	tagClass        = key{"", 0x001a}
	tagSubject      = key{"", 0x0037}
	tagStart        = key{"", 0x0060}
	tagEnd          = key{"", 0x0061}
	tagTopic        = key{"", 0x0070}
	tagBody         = key{"", 0x1000}
	tagRichText     = key{"", 0x1009}
	tagHTML         = key{"", 0x1013}
	tagFileData     = key{"", 0x3701}
	tagFileName     = key{"", 0x3707}
	tagContentID    = key{"", 0x3712}
	tagHTMLCodePage = key{"", 0x3fde}

	lidSequence   = key{appointmentSet, 0x8201}
	lidLocation   = key{appointmentSet, 0x8208}
	lidStart      = key{appointmentSet, 0x820d}
	lidEnd        = key{appointmentSet, 0x820e}
	lidAllDay     = key{appointmentSet, 0x8215}
	lidRecurrence = key{appointmentSet, 0x8216}
	lidReplaces   = key{appointmentSet, 0x8228}
	lidZone       = key{appointmentSet, 0x825e}
	lidRepeatZone = key{appointmentSet, 0x8260}
	lidAlarmAhead = key{commonSet, 0x8501}
	lidAlarmSet   = key{commonSet, 0x8503}
	lidObjectID   = key{meetingSet, 0x0003}
)

// The types of a property.
const (
	typeObject  = 0x000d
	typeString  = 0x001e
	typeUnicode = 0x001f
	typeBinary  = 0x0102
	multiple    = 0x1000
)

// fixedSizes has the size of each other type.
var fixedSizes = map[int]int{1: 4, 2: 2, 3: 4, 4: 4, 5: 8, 6: 8, 7: 8, 0x0a: 4, 0x0b: 2, 0x14: 8, 0x40: 8, 0x48: guidSize}

type value struct {
	kind int
	data []byte
}

type properties map[key]value

// readProperties reads a list of properties, and reports whether it was sound. Of a property with
// several values, it keeps the last.
func readProperties(data []byte) (properties, bool) {
	const firstNamed, most = 0x8000, 10_000
	all, r := properties{}, reader{rest: data}
	count := r.uint32()
	for i := uint32(0); i < min(count, most) && !r.failed; i++ {
		kind, name := r.uint16(), key{id: uint32(r.uint16())}
		if name.id >= firstNamed {
			name.set = string(r.take(guidSize))
			byText := r.uint32() == 1
			name.id = r.uint32()
			if byText {
				name = key{set: string(r.padded(int(name.id))), id: 1<<32 - 1}
			}
		}
		v := value{kind: kind &^ multiple}
		size, fixed := fixedSizes[v.kind]
		if !fixed && v.kind != typeObject && v.kind != typeString && v.kind != typeUnicode && v.kind != typeBinary {
			return all, false
		}
		values := uint32(1)
		if !fixed || kind&multiple != 0 {
			values = r.uint32()
		}
		for ; values > 0 && !r.failed; values-- {
			if !fixed {
				size = int(r.uint32())
			}
			v.data = r.padded(size)
		}
		all[name] = v
	}
	return all, len(data) == 0 || !r.failed && count <= most
}

func (p properties) number(name key) uint32 {
	var field [4]byte
	copy(field[:], p[name].data)
	return binary.LittleEndian.Uint32(field[:])
}

// since1601 returns the time that is some seconds after the start of Windows' calendar.
func since1601(seconds int64) time.Time { return time.Unix(seconds-11_644_473_600, 0).UTC() }

// moment returns the first of some properties that is a time, or zero.
func (p properties) moment(names ...key) time.Time {
	for _, name := range names {
		if data := p[name].data; len(data) == 8 {
			return since1601(int64(binary.LittleEndian.Uint64(data) / 10_000_000))
		}
	}
	return time.Time{}
}
