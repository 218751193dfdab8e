package mail

import (
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

const header = "From: Ann Lee <Ann@School.example>\nDate: Mon, 10 May 2027 09:00:00 +0100\nMessage-ID: <1@school.example>\n"

func eml(subject, entity string) string { return header + "Subject: " + subject + "\n" + entity }

func leaf(kind, body string) string { return "Content-Type: " + kind + "\n\n" + body }

func multipart(kind, boundary string, parts ...string) string {
	return leaf("multipart/"+kind+"; boundary="+boundary,
		"--"+boundary+"\n"+strings.Join(parts, "\n--"+boundary+"\n")+"\n--"+boundary+"--\n")
}

func encode(enc encoding.Encoding, s string) string {
	out, err := enc.NewEncoder().String(s)
	if err != nil {
		panic(err)
	}
	return out
}

func parse(t *testing.T, data string) *Mail {
	t.Helper()
	m, err := Parse("mail", []byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// outline shows each part of m as "subject @ date: text".
func outline(m *Mail) []string {
	var all []string
	for _, p := range m.Parts {
		all = append(all, fmt.Sprintf("%s @ %s: %s", p.Subject, p.Date.Format("01-02 15:04"), p.Text))
	}
	return all
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestHeader(t *testing.T) {
	m := parse(t, eml("=?ISO-2022-JP?B?GyRCMXNCLRsoQg==?=\n =?windows-1252?Q?_caf=E9?=",
		"References: <a@x.test>\n <b@x.test>\nIn-Reply-To: <b@x.test>\n\nHello"))
	same(t, []any{m.ID, m.Thread, m.From, m.Name, m.Subject, m.Date.Format(time.RFC3339)},
		[]any{"1@school.example", []string{"a@x.test", "b@x.test"}, "ann@school.example", "Ann Lee", "遠足 café", "2027-05-10T09:00:00+01:00"})
}

func TestSender(t *testing.T) {
	for value, want := range map[string][2]string{
		`"Lee, Ann" <ann@a.test>`:                 {"ann@a.test", "Lee, Ann"},
		`ann@a.test (Ann)`:                        {"ann@a.test", "Ann"},
		`Ann [mailto:ann@a.test]`:                 {"ann@a.test", "Ann"},
		`"<head@a.test>" <eve@b.test>`:            {"eve@b.test", "<head@a.test>"},
		`=?utf-8?q?=3Chead=40a=2Etest=3E?= <e@b>`: {"e@b", "<head@a.test>"},
		`The Office`:                              {"", "The Office"},
	} {
		addr, name := sender(value)
		same(t, [2]string{addr, name}, want)
	}
}

func TestISO2022JPIsDecoded(t *testing.T) {
	const text = "遠足は2027年5月21日です"
	for _, kind := range []string{"text/plain; charset=ISO-2022-JP", "text/html; charset=iso-2022-jp", "text/plain"} {
		same(t, parse(t, eml("x", leaf(kind, encode(japanese.ISO2022JP, text)))).Parts[0].Text, text)
	}
}

func TestBody(t *testing.T) {
	const ja = "運動会は10月9日です"
	plain, rich := leaf("text/plain", "plain"), leaf("text/html", "<p>rich")
	for name, c := range map[string]struct{ data, want string }{
		"Shift_JIS": {eml("x", "Content-Transfer-Encoding: base64\n"+leaf("text/plain; charset=Shift_JIS",
			base64.StdEncoding.EncodeToString([]byte(encode(japanese.ShiftJIS, ja))))), ja},
		"windows-1252":      {eml("x", "Content-Transfer-Encoding: quoted-printable\n"+leaf("text/plain; charset=windows-1252", "9=9610 caf=\n=E9")), "9–10 café"},
		"KOI8-R":            {eml("x", leaf("text/plain; charset=koi8-r", encode(charmap.KOI8R, "май"))), "май"},
		"UTF-8 as ASCII":    {eml("x", leaf("text/plain; charset=us-ascii", "café")), "café"},
		"unknown charset":   {eml("x", leaf("text/plain; charset=bogus", "café")), "café"},
		"meta charset":      {eml("x", leaf("text/html", `<meta charset="koi8-r">`+encode(charmap.KOI8R, "май"))), "май"},
		"txt Shift_JIS":     {encode(japanese.ShiftJIS, ja), ja},
		"txt EUC-JP":        {encode(japanese.EUCJP, ja), ja},
		"txt windows-1252":  {"caf\xe9 at 9\x9610", "café at 9–10"},
		"txt UTF-16":        {encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), ja), ja},
		"txt bare UTF-16":   {encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "Fair on Friday"), "Fair on Friday"},
		"txt BOM":           {"\ufeffSubject: x\r\n\r\na\r\nb", "a\nb"},
		"unseen characters": {"Fa\u200bir\U000E0041\u202e", "Fair"},
		"flowed":            {eml("x", leaf("text/plain; format=flowed", "on 14 \nMay\n> a \n> b\n-- \nAnn")), "on 14 May\n\n--\nAnn"},
		"flowed delsp":      {eml("x", leaf("text/plain; format=flowed; delsp=yes", "5月 \n21日")), "5月21日"},
		"HTML over plain":   {eml("x", multipart("alternative", "a", plain, rich)), "rich"},
		"related":           {eml("x", multipart("alternative", "a", plain, multipart("related", "b", rich, leaf("image/png", "x")))), "rich"},
		"empty HTML":        {eml("x", multipart("alternative", "a", plain, leaf("text/html", " "))), "plain"},
		"only a picture":    {eml("x", multipart("alternative", "a", plain, leaf("text/html", "<img src=x>"))), ""},
		"mixed":             {eml("x", multipart("mixed", "a", plain, rich, "Content-Disposition: attachment\n"+plain)), "plain\n\nrich"},
		"cut short":         {eml("x", leaf("multipart/mixed; boundary=a", "--a\n"+plain)), "plain"},
		"postmark":          {"From a@a.test Mon May 10 09:00:00 2027\n" + eml("x", plain), "plain"},
	} {
		t.Run(name, func(t *testing.T) { same(t, parse(t, c.data).Parts[0].Text, c.want) })
	}
}

func TestPlainTextHeading(t *testing.T) {
	const notice = "Date: 14 May 2027\nTime: 7pm\nPlace: Hall"
	for data, want := range map[string]string{
		notice:                        " @ 01-01 00:00: " + notice,
		"Subject: Play\n" + notice:    "Play @ 01-01 00:00: " + notice,
		"Subject: Play\n\n" + notice:  "Play @ 01-01 00:00: " + notice,
		"Subject: Play\nDate: 14 May": "Play @ 01-01 00:00: Date: 14 May",
		"Reminder: play tonight":      " @ 01-01 00:00: Reminder: play tonight",
		"X-ray: Friday at 3":          " @ 01-01 00:00: X-ray: Friday at 3",
		"From: Ann\nSent: Monday, May 10, 2027 9:05 AM\nTo: Bo\nSubject: Play\n" + notice: "Play @ 05-10 09:05: " + notice,
		"From: Ann\nDate: 10 May 2027 09:05\nSubject: Play\n\n" + notice:                  "Play @ 05-10 09:05: " + notice,
		"件名：遠足\n日時：2027年5月21日\n場所：公園":                                                     "遠足 @ 01-01 00:00: 日時：2027年5月21日\n場所：公園",
	} {
		same(t, outline(parse(t, data)), []string{want})
	}
}

func TestOnlyUnreadAttachmentsAreDropped(t *testing.T) {
	file := func(kind, body string) string {
		return "Content-Transfer-Encoding: base64\n" + leaf(kind, base64.StdEncoding.EncodeToString([]byte(body)))
	}
	data := eml("x", multipart("mixed", "a",
		file("application/zip", strings.Repeat("x", minStripped)),
		file("application/octet-stream; name=a.ics", calendar("REQUEST", "", "DTSTART:20270412T150000")),
		file("text/plain", prose)))
	if n := len(withoutAttachments([]byte(data))); n > minStripped {
		t.Errorf("%d bytes are left", n)
	}
	m := parse(t, data)
	same(t, []string{m.Parts[0].Text, summary(m.Events)}, []string{strings.TrimSpace(prose), "Tea, cake 2027-04-12T15:00"})
}

func TestUnreadable(t *testing.T) {
	nested, attached := leaf("text/plain", "x"), eml("x", "\nx")
	for i := range maxMultiparts + 1 {
		nested = multipart("mixed", fmt.Sprint("b", i, "x"), nested)
		attached = eml("x", leaf("message/rfc822", attached))
	}
	for name, c := range map[string]struct {
		data string
		want error
	}{
		"empty":    {"", ErrEmpty},
		"blank":    {"\ufeff \r\n", ErrEmpty},
		"binary":   {"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", ErrBinary},
		"large":    {strings.Repeat("a", MaxSize+1), ErrTooLarge},
		"nested":   {eml("x", nested), errMultiparts},
		"attached": {attached, errAttached},
		"parts":    {eml("x", multipart("mixed", "a", strings.Split(strings.Repeat("\nx,", maxParts), ",")...)), errParts},
		"forwards": {strings.Repeat("Begin forwarded message:\nx\n", maxForwards+2), errForwards},
		"lines":    {strings.Repeat("x\n", maxLines+1), errLines},
		"tags":     {eml("x", leaf("text/html", strings.Repeat("<br>", maxTags+1))), errTags},
		"HTML":     {eml("x", leaf("text/html", strings.Repeat("<div>", 5000))), ErrTooComplex},
	} {
		if _, err := Parse(name, []byte(c.data)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range forwards {
		f.Add([]byte(eml(c.subject, "\n"+c.body)))
	}
	f.Add([]byte(ordinary))
	f.Add([]byte(eml("x", leaf("text/calendar", calendar("REQUEST", madeUpZone, "DTSTART;TZID=Ours:20270412T150000\nDURATION:PT1H\nRRULE:FREQ=DAILY")))))
	f.Add([]byte(eml("x", leaf("text/html", script(flight)+"June 10"))))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse("a.eml", data)
		if err != nil {
			return
		}
		text := m.Subject + m.Name + m.Quoted + strings.Join(outline(m), "")
		if len(m.Parts) == 0 || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00\x1b") {
			t.Errorf("unclean mail: %+v", m)
		}
	})
}

var (
	prose    = strings.Repeat("The summer fair is on Saturday 12 June from 11am, and we still need helpers.\n", 4)
	ordinary = eml("Summer fair", multipart("alternative", "a", leaf("text/plain; charset=utf-8", strings.Repeat(prose, 5)),
		"Content-Transfer-Encoding: quoted-printable\n"+leaf("text/html; charset=utf-8",
			"<style>.n{color:#333} td p{margin:0} @media (max-width:600px){.n{display:none}}</style><table>"+
				strings.Repeat(`<tr><td class=3D"n" style=3D"padding:8px;font-size:14px"><p>`+prose+`<a href=3D"https://a.test/x">More</a></td></tr>`, 5))))
)

func BenchmarkParse(b *testing.B) {
	for name, mail := range map[string]string{"plain": eml("Summer fair", leaf("text/plain", strings.Repeat(prose, 5))), "HTML": ordinary} {
		b.Run(name, func(b *testing.B) {
			data := []byte(mail)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse("a.eml", data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
