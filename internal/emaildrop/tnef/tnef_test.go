package tnef

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"golang.org/x/text/encoding/htmlindex"
)

func decode(data []byte, charset string) string {
	if enc, err := htmlindex.Get(charset); err == nil {
		data, _ = enc.NewDecoder().Bytes(data)
	}
	return string(data)
}

// pack writes fields one after another. An int takes four bytes.
func pack(fields ...any) (data []byte) {
	for _, field := range fields {
		switch v := field.(type) {
		case string:
			field = []byte(v)
		case int:
			field = uint32(v)
		}
		data, _ = binary.Append(data, binary.LittleEndian, field)
	}
	return data
}

func attribute(level byte, id int, data []byte) []byte {
	return pack(level, id, len(data), data, uint16(0))
}

func property(name key, v any) []byte {
	kind, data := 3, pack(v)
	switch v := v.(type) {
	case time.Time:
		kind, data = 0x40, pack((v.Unix()-since1601(0).Unix())*10_000_000)
	case string:
		wide := pack(utf16.Encode([]rune(v + "\x00")))
		kind, data = typeUnicode, pack(1, len(wide), wide)
	case []byte:
		kind, data = typeBinary, pack(1, len(v), v)
	}
	data = append(data, make([]byte, -len(data)&3)...)
	if name.set == "" {
		return pack(uint16(kind), uint16(name.id), data)
	}
	return pack(uint16(kind), uint16(0x8000), name.set, 0, name.id, data)
}

func message(class string, list ...[]byte) []byte {
	list = append(list, property(tagClass, class))
	return pack(signature, uint16(1), attribute(1, attProperties, pack(len(list), slices.Concat(list...))))
}

var (
	start     = time.Date(2027, 3, 1, 15, 0, 0, 0, time.UTC)
	times     = [][]byte{property(lidStart, start), property(lidEnd, start.Add(24*time.Hour))}
	minutes   = int((start.Unix() - since1601(0).Unix()) / 60)
	tokyo     = property(lidZone, pack("\x02\x01\x30\x00\x02\x00", uint16(19), utf16.Encode([]rune("Tokyo Standard Time"))))
	objectID  = strings.Repeat("\x01", 40)
	alternate = property(lidRecurrence, pack("\x04\x30\x04\x30\x0b\x20\x01\x00\x00\x00", 0, 2, 0, 0b10100, 0x2022, 6, 0, 1, minutes, 0, minutes, minutes))
)

func TestMeeting(t *testing.T) {
	for want, list := range map[string][][]byte{
		"DTSTART:20270301T150000Z":                                 {},
		"DTSTART;TZID=Asia/Tokyo:20270302T000000":                  {tokyo},
		"DTSTART;VALUE=DATE:20270302\nDTEND;VALUE=DATE:20270303":   {property(lidAllDay, 1)},
		`LOCATION:会議室\nRRULE:x`:                                    {property(lidLocation, "会議室\nRRULE:x")},
		"UID:a@b.test\nSEQUENCE:2":                                 {property(lidObjectID, pack(objectID, "vCal-Uid", 1, "a@b.test\x00")), property(lidSequence, 2)},
		"01010000000001":                                           {property(lidObjectID, pack(objectID))},
		"RECURRENCE-ID:20270301T150000Z":                           {property(lidReplaces, start), alternate},
		"RRULE:FREQ=WEEKLY;BYDAY=TU,TH;INTERVAL=2;WKST=SU;COUNT=6": {alternate},
		"EXDATE;VALUE=DATE:20270301":                               {alternate},
		"TRIGGER:-PT15M":                                           {property(lidAlarmSet, 1), property(lidAlarmAhead, 15)},
	} {
		m := Read(message("IPM.Schedule.Meeting.Request", slices.Concat(times, list)...), decode)
		if got := m.Meeting.Calendar(""); !strings.Contains(got, want) || m.Missed != nil {
			t.Errorf("no %q in\n%s\nmissed %q", want, got, m.Missed)
		}
	}
}

func TestOnlyTheOrganiserAnnounces(t *testing.T) {
	for class, want := range map[string]string{"IPM.Schedule.Meeting.Canceled": "CANCEL", "IPM.Schedule.Meeting.Resp.Neg": "", "IPM.Note": ""} {
		if m := Read(message(class, times...), decode).Meeting; (m == nil) != (want == "") || m != nil && m.method != want {
			t.Errorf("%s: got %+v", class, m)
		}
	}
}

func TestFilesBeforeDamageAreKept(t *testing.T) {
	data := pack(message("IPM.Note"), attribute(1, attCodePage, pack(932)), attribute(2, attNewFile, nil),
		attribute(2, attFileName, pack("\x89\x93\x91\xab.pdf\x00")), attribute(2, attFileData, pack("%PDF-")), byte(2), attNewFile, 1<<30, 0)
	m := Read(data, decode)
	if len(m.Files) != 1 || m.Files[0].Name != "遠足.pdf" || string(m.Files[0].Data) != "%PDF-" || len(m.Missed) != 1 {
		t.Errorf("got %+v", m)
	}
}

// FuzzRead checks that no value can end its line and pass for a property of the calendar.
func FuzzRead(f *testing.F) {
	f.Add(message("IPM.Appointment", slices.Concat(times, [][]byte{tokyo, alternate, property(tagSubject, "a\nATTENDEE:b")})...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m := Read(data, decode).Meeting; m != nil && strings.Contains(m.Calendar(string(data)), "\nATTENDEE") {
			t.Error(m.Calendar(""))
		}
	})
}
