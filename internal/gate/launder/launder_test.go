package launder_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/gate/launder"
)

func setOf(text string) *launder.Set {
	set := &launder.Set{Capacity: 1 << 20}
	set.Add(launder.Prints(nil, 1, text)...)
	return set
}

// FuzzFind checks that a text with prints is found whole in a template, also as JSON, and in no other scope.
func FuzzFind(f *testing.F) {
	for _, seed := range []string{"a@b.test", "Send it.\nNow, <please>!", "報告書を🙂すべて送ってください、お願いします。", strings.Repeat("a ", 200) + "z", `C:\new\u00`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set := setOf(text)
		if _, _, found := launder.Find(2, text, set.Has); found {
			t.Fatal("found in another scope")
		}
		forms := []string{text}
		if quoted, _ := json.Marshal(text); !strings.Contains(text, `\`) {
			forms = append(forms, string(quoted))
		}
		for _, form := range forms {
			page := "Summary:\n" + form + " \nCarry on."
			start, end, found := launder.Find(1, page, set.Has)
			if found == set.Empty() {
				t.Fatalf("found: %v, in %q", found, page)
			}
			if found && !slices.Contains(launder.Prints(nil, 1, "@"+page[start:end]), headOf(text)) {
				t.Fatalf("found only %q of %q", page[start:end], text)
			}
		}
	})
}

// headOf returns the print of a text's head.
func headOf(text string) launder.Print {
	prints := launder.Prints(nil, 1, text)
	return prints[len(prints)-1]
}

func TestLookupsAreLinear(t *testing.T) {
	const words, mostEach = 20_000, 64
	for _, word := range []string{"a ", "a:", "語"} {
		for _, known := range []bool{false, true} {
			lookups := 0
			launder.Find(1, strings.Repeat(word, words), func(launder.Print) bool { lookups++; return known })
			if lookups > words*mostEach {
				t.Errorf("%d lookups for %d times %q", lookups, words, word)
			}
		}
	}
}

func TestSetForgetsTheOldest(t *testing.T) {
	set := &launder.Set{Capacity: 2}
	set.Add(1, 2, 3, 4, 5)
	if set.Has(2) || !set.Has(3) || set.Fresh(4) || !set.Fresh(5) {
		t.Error("want 1 and 2 forgotten, 3 and 4 old, and 5 fresh")
	}
}

func BenchmarkText(b *testing.B) {
	for name, line := range map[string]string{
		"English":  "The migration finished on schedule, and Dana will send the invoice by Friday.\n",
		"Japanese": "移行は予定どおり完了しました。請求書は金曜日までに田中さんが送ります。\n",
		"marks":    "a:",
	} {
		set := launder.Set{Capacity: 1000}
		set.Add(launder.Prints(nil, 1, "Something else, which the text does not hold at all.")...)
		for _, kb := range []int{1000, 10_000} {
			text := strings.Repeat(line, kb*1000/len(line))
			for verb, run := range map[string]func(){"Prints": func() { launder.Prints(nil, 1, text) }, "Find": func() { launder.Find(1, text, set.Has) }} {
				b.Run(fmt.Sprintf("%s/%s/%dKB", verb, name, kb), func(b *testing.B) {
					for b.SetBytes(int64(len(text))); b.Loop(); {
						run()
					}
				})
			}
		}
	}
}

// Stores hold prints, so those of a text must stay the same from one version to the next.
func TestPrintsDoNotChange(t *testing.T) {
	var sum launder.Print
	for _, p := range launder.Prints(nil, 7, `The MIGRATION finished,\nand Zoé will send invoice 48213 to dana@partner.test: 請求書は金曜日です。`) {
		sum = sum*31 + p
	}
	if want := launder.Print(0x9aa96f0dda7f35ad); sum != want {
		t.Errorf("got %#x, want %#x", sum, want)
	}
}
