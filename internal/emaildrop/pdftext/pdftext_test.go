package pdftext

import (
	"bytes"
	"compress/zlib"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func stream(keys, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(content), content)
}

// file numbers objects from 1. The first is the catalog.
func file(objects ...string) []byte {
	body, table := "%PDF-2.0\n", ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%sxref\n1 %d\n%strailer\n<</Size 99/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n\x00", body, len(objects), table, len(body))
}

func pages(kids, content string) []byte {
	return file("<</Pages 2 0 R/OCProperties<</D<</OFF[<<>>]>>>>>>",
		"<</Kids["+kids+"]/MediaBox[0 0 600 800]/Resources<</Font<</F<</Encoding/WinAnsiEncoding>>>>"+
			"/ExtGState<</Faint<</ca 0.02>>/Marker<</BM/Multiply>>>>/XObject<</Photo 5 0 R/Self 6 0 R>>>>>>",
		"<</Contents 4 0 R>>", content, stream("/Subtype/Image", "x"), stream("/Subtype/Form", "/Self Do"))
}

func page(content string) []byte { return pages("3 0 R", stream("", content)) }

const (
	words = " BT /F 12 Tf 100 700 Td (Fair) Tj ET "
	box   = " 90 690 100 30 re "
	photo = " q 600 0 0 800 0 0 cm /Photo Do Q "
)

func TestOnlyWhatShowsIsRead(t *testing.T) {
	for content, shows := range map[string]bool{
		words:                     true,
		"1 g" + words:             false,
		"0 0 0 0.01 k" + words:    false,
		box + "f 1 g" + words:     true,
		box + "f" + words:         false,
		photo + "1 g" + words:     true,
		words + photo:             false,
		words + "1 g" + box + "f": false,
		words + "/Marker gs 1 1 0 rg" + box + "f": true,
		words + "0 0 600 800 re" + box + "f*":     true,
		"3 Tr" + words:                            false,
		"q 3 Tr Q" + words:                        true,
		"1 Tz" + words:                            false,
		"0.1 0 0 0.1 0 0 cm" + words:              false,
		"0 1 -1 0 800 0 cm" + words:               true,
		"1 0 0 1 900 0 cm" + words:                false,
		"0 0 9 9 re W n" + words:                  false,
		"/Faint gs" + words:                       false,
		"/OC /L BDC" + words + "EMC":              false,
		"/OC /L BDC EMC" + words:                  true,
	} {
		got := read(page(content))
		if shows != (got.Text == "Fair") || shows == slices.Contains(got.Missed, Unseen) {
			t.Errorf("%s: got %+v", content, got)
		}
	}
}

func TestFilesOfRealPrograms(t *testing.T) {
	for name, want := range map[string][]string{
		"chromium.pdf":     {"Spring Fair\n\n", "the official Spring Fair, which is held on Friday, March 26 at 6:00 PM", "Date: March 27\nPlace: Main Hall", "April 9 | Book swap | 3pm", "On a gradient", "Half seen"},
		"chromium-ja.pdf":  {"運動会のお知らせ", "運動会は2027年5月22日（土）午前9時から校庭で行います。", "14:00\n場所：体育館"},
		"reportlab.pdf":    {"Bingo – Friday, March 26", "April 2 | Choir concert | 7pm\n"},
		"reportlab-ja.pdf": {"遠足は5月21日（金）です。"},
	} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		got := Read(t.Context(), data)
		for _, text := range want {
			if !strings.Contains(got.Text, text) || strings.Contains(got.Text, "HIDDEN") {
				t.Errorf("%s lacks %q, or has hidden text: %+v", name, text, got)
			}
		}
	}
}

func TestWhatIsNotReadIsReported(t *testing.T) {
	var bomb bytes.Buffer
	w := zlib.NewWriter(&bomb)
	_, _ = w.Write(bytes.Repeat([]byte("0 "), 20<<20))
	_ = w.Close()
	locked, _ := os.ReadFile("testdata/encrypted.pdf")
	for name, c := range map[string]struct {
		data []byte
		want Gap
	}{
		"scan":              {page(photo), Scanned},
		"password":          {locked, Encrypted},
		"cut short":         {page(words)[:200], Damaged},
		"drawing in itself": {page("/Self Do"), Damaged},
		"tree in itself":    {pages("2 0 R 2 0 R", "null"), Damaged},
		"many pages":        {pages(strings.Repeat("3 0 R ", maxPages+1), stream("", words)), TooLong},
		"large":             {make([]byte, MaxSize+1), TooLarge},
		"bomb":              {pages("3 0 R", stream("/Filter/FlateDecode", bomb.String())), TooMuch},
	} {
		if got := Read(t.Context(), c.data); !slices.Contains(got.Missed, c.want) {
			t.Errorf("%s: got %q", name, got.Missed)
		}
	}
}

// The library never finishes a string in hexadecimal that is left open.
func TestEndlessFileIsGivenUp(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), maxLife/200)
	defer cancel()
	if got := Read(ctx, page("<")); !slices.Equal(got.Missed, []Gap{TooSlow}) {
		t.Errorf("got %+v", got)
	}
}

// FuzzPage checks that a page is read or reported, and that nothing makes words out of no string.
func FuzzPage(f *testing.F) {
	f.Add(box + "W n /Marker gs" + words + photo)
	f.Add("BT /F 9 Tf 2 TL [(a) -300 <62>] TJ 1 2 (c) \" ET")
	f.Fuzz(func(t *testing.T, content string) {
		got := read(page(content + "\n<>")) // This ends a string that would keep the library busy.
		if got.Text != "" && !strings.ContainsAny(content, "(<") {
			t.Errorf("got %q", got.Text)
		}
	})
}
