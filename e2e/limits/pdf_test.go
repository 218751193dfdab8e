//go:build linux

package limits_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestPDFs(t *testing.T) {
	read := []string{"Swim gala", "!dropped"}
	dropped := func(why string) []string { return []string{"dropped.*" + why, "!Swim gala"} }
	check(t, []limit{{
		name: "PDFs of a mail", most: 10,
		try: func(r *rig, n int) string {
			return r.dropPDFs(append(slices.Repeat([]string{pdf(1, hello, hello, 0)}, n-1), pdf(1, hello, gala, 0))...)
		},
		sizes: []int{10, 11, 1000}, within: read, past: dropped("after the first 10"),
	}, {
		name: "pages of a PDF", most: 50,
		try:   func(r *rig, n int) string { return r.dropPDFs(pdf(n-1, hello, gala, 0)) },
		sizes: []int{50, 51, 5000}, slowSizes: []int{3_000_000}, within: read, past: dropped("50 pages"),
	}, {
		name: "letters of a PDF", most: 500_000,
		try: func(r *rig, n int) string {
			const pages = 40
			return r.dropPDFs(pdf(pages, draw(filler(n/pages)), gala, 0))
		},
		slowSizes: []int{499_960, 500_040, 5_000_000}, within: read, past: dropped("500,000 letters"),
	}, {
		name: "letters of one page", most: 500_000,
		try: func(r *rig, n int) string {
			return r.dropPDFs(pdf(1, strings.Repeat(draw(filler(100)), n/100), gala, 0))
		},
		slowSizes: []int{500_100, 50_000_000}, slowCaps: caps{10, 300}, past: dropped("500,000 letters|256 MiB"),
	}, {
		name: "bytes of a PDF", most: 20 * mib,
		try:   func(r *rig, n int) string { return r.dropPDFs(pdf(1, hello, gala, n)) },
		sizes: []int{20*mib + 1}, slowSizes: []int{20*mib - 2*kib, 36 * mib}, caps: caps{3, 250},
		within: read, past: dropped("20 MiB"),
	}, {
		name: "bytes that a PDF unpacks to", most: 256 * mib,
		try:       func(r *rig, n int) string { return r.dropPDFs(pdf(1, "("+strings.Repeat("a", n), gala, 0)) },
		slowSizes: []int{257 * mib}, slowCaps: caps{10, 350}, past: dropped("256 MiB"),
	}, {
		// The library never finishes a string in hexadecimal that is left open.
		name:      "PDFs that never end",
		try:       func(r *rig, n int) string { return r.dropPDFs(slices.Repeat([]string{pdf(1, "<", gala, 0)}, n)...) },
		slowSizes: []int{10}, slowCaps: caps{25, 100}, past: dropped("20 seconds"),
	}})
}

var (
	hello = draw("Hello")
	gala  = draw("Swim gala on 20 May 2099 at 9AM.")
)

// draw returns the instructions that show a text, a line at a time from the top of a page.
func draw(text string) string {
	instructions := "BT /F 8 Tf 10 TL 20 2980 Td "
	for line := range slices.Chunk([]byte(text), 100) {
		instructions += "(" + string(line) + ")' "
	}
	return instructions + "ET "
}

// pdf returns a file with some equal pages, a last page, and bytes that nothing draws.
func pdf(pages int, each, last string, padding int) string {
	stream := func(instructions string) string {
		var packed bytes.Buffer
		w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // The level is valid, and a buffer cannot fail.
		_, _ = w.Write([]byte(instructions))
		_ = w.Close()
		return fmt.Sprintf("<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", packed.Len(), &packed)
	}
	objects := []string{
		"<</Pages 2 0 R>>",
		"<</Kids[" + strings.Repeat("3 0 R ", pages) + "4 0 R]/MediaBox[0 0 900 3000]/Resources<</Font<</F<</Encoding/WinAnsiEncoding>>>>>>>>",
		"<</Contents 5 0 R>>", "<</Contents 6 0 R>>", stream(each), stream(last), "(" + filler(padding) + ")",
	}
	body, table := "%PDF-1.7\n", ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n1 %d\n%strailer\n<</Size 9/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", body, len(objects), table, len(body))
}

func (r *rig) dropPDFs(files ...string) string {
	var body strings.Builder
	for _, file := range files {
		body.WriteString("--b\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n")
		for line := range slices.Chunk([]byte(file), 57) {
			body.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
		}
	}
	return r.drop(mail(0, "multipart/mixed; boundary=b", body.String()+"--b--"))
}
