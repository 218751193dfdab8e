package mail

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

const mark = "From ann@a.test Mon May 10 09:00:00 2027\n"

func messages(name string, r io.Reader) (all []string) {
	for data, err := range Messages(name, r) {
		if err != nil {
			data = []byte(err.Error())
		}
		all = append(all, string(data))
	}
	return all
}

func TestMessages(t *testing.T) {
	const a, b = "Subject: a\n\nx\n", "Subject: b\n\ny\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	notice := a + "\nFrom Mon 10 May at 9:00\nPlace: Hall\n"
	long := a + strings.Repeat("z", lineBuffer) + mark + b
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"two":       {mark + a + "\n" + mark + b + "\n", []string{a, b}},
		"CRLF":      {crlf(mark + a + "\n" + mark + b), []string{crlf(a), crlf(b)}},
		"quoted":    {mark + a + ">From x\n>>From y\n> z", []string{a + "From x\n>From y\n> z"}},
		"body From": {mark + notice, []string{notice}},
		"long line": {mark + long, []string{long}},
		"odd.mbox":  {"From x\nX-Id: 1\n\nFrom y\nX-Id: 2\n", []string{"X-Id: 1\n", "X-Id: 2\n"}},
		"not mbox":  {"From Monday we open at 9:00\n" + a, []string{"From Monday we open at 9:00\n" + a}},
		"empty":     {"", []string{""}},
	} {
		t.Run(name, func(t *testing.T) { same(t, messages(name, iotest.HalfReader(strings.NewReader(c.file))), c.want) })
	}
}

func TestOversizedMessageDoesNotStopTheRest(t *testing.T) {
	big := "To: a\n\n" + strings.Repeat("z", MaxSize) + "\n"
	same(t, messages("", strings.NewReader(mark+big+mark+"To: b\n")), []string{ErrTooLarge.Error(), "To: b\n"})
	same(t, messages("", strings.NewReader(big)), []string{ErrTooLarge.Error()})
}

func TestReadErrorYieldsNoHalfMessage(t *testing.T) {
	file := strings.NewReader(mark + "To: a\n" + mark + "To: b\n\n" + strings.Repeat("z", 2000))
	same(t, messages("", io.MultiReader(file, iotest.ErrReader(errors.New("disk")))), []string{"To: a\n", "disk"})
}

func FuzzMessages(f *testing.F) {
	f.Add([]byte(mark + "To: a\n\n>From b\n\n" + mark + "To: c\r\n"))
	f.Add([]byte("\xff\xfe000"))
	f.Fuzz(func(t *testing.T, data []byte) {
		all := messages("a.mbox", bytes.NewReader(data))
		text, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(data))) // UTF-16 can be longer as UTF-8
		if len(all) == 0 || len(strings.Join(all, "")) > len(text) {
			t.Errorf("got %q", all)
		}
		same(t, messages("a.mbox", iotest.OneByteReader(bytes.NewReader(data))), all)
	})
}

func BenchmarkMessages(b *testing.B) {
	file := strings.Repeat(mark+ordinary+"\n", 1000)
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		if n := len(messages("", strings.NewReader(file))); n != 1000 {
			b.Fatal(n)
		}
	}
}
