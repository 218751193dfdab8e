package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/store"
)

// CSVHeader starts a CSV file. Excel reads a file as UTF-8 only after a byte order mark.
const CSVHeader = "\ufeffseq,time,kind,app,tool,verdict,rules,fate,ran,by,ref,caller_name,caller,conversation,destinations,values,sources,reason,hash\r\n"

// longestCell is how many characters a cell may have. Excel takes 32,767 units of UTF-16.
const longestCell = 16_000

// CSVLine returns a record as a row of CSV, whose cells a spreadsheet takes for text.
func CSVLine(r store.Record) string {
	var rules, destinations, values, sources []string
	for _, rule := range r.Rules {
		rules = append(rules, string(rule))
	}
	for _, a := range r.Args {
		values = append(values, a.Path+": "+a.Value)
		if a.Role == core.Destination {
			destinations = append(destinations, a.Value)
		}
		if a.Source != "" {
			sources = append(sources, strings.TrimSpace(a.Path+": "+a.Source+" "+a.From))
		}
	}
	if r.MoreArgs > 0 {
		values = append(values, fmt.Sprintf("and %d more", r.MoreArgs))
	}
	fate, ran, ref := store.Fate{}, "", ""
	if r.Fate != nil {
		fate, ran = *r.Fate, map[bool]string{true: "yes", false: "no"}[r.Fate.Ran]
	}
	if fate.Release != 0 { // Identical calls share a release, so counting their rows would count it several times.
		ran = fmt.Sprintf("once, in record %d", fate.Release)
	}
	if r.Ref != 0 {
		ref = strconv.FormatInt(r.Ref, 10)
	}
	return strings.Join(slices.Concat(
		[]string{strconv.FormatInt(r.Seq, 10), r.Time.UTC().Format(time.RFC3339)},
		cells(r.Kind, r.App, r.Tool, r.Verdict, strings.Join(rules, " "), fate.Status, ran, cmp.Or(r.By, fate.By)),
		[]string{ref},
		cells(r.CallerName, r.Caller, r.Conversation, strings.Join(destinations, "\n"), strings.Join(values, "\n"), strings.Join(sources, "\n"), r.Reason, r.Hash),
	), ",") + "\r\n"
}

// convertible matches the texts that start with a letter, and that a spreadsheet still turns into a truth value or a date.
var convertible = lazy.Regexp(`(?i)^((true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s./,-]*\d)`)

// formulaAfterBreak matches where a formula would start, for a spreadsheet that splits rows at semicolons and ignores the quotes.
var formulaAfterBreak = lazy.Regexp(`([;\n][\s"]*)([=+@-])`)

// cells quotes texts. Quotes alone do not keep one from being read as a formula or a number, so
// any text that does not start with a letter gets an apostrophe before it.
func cells(texts ...string) []string {
	for i, text := range texts {
		if text == "" {
			continue
		}
		lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
		for j, line := range lines {
			lines[j] = inert.Visible(strings.ReplaceAll(line, "\t", " "))
		}
		text = inert.Shorten(strings.Join(lines, "\n"), longestCell)
		text = formulaAfterBreak().ReplaceAllString(text, "$1'$2")
		if strings.IndexFunc(text, unicode.IsLetter) != 0 || convertible().MatchString(text) {
			text = "'" + text
		}
		texts[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return texts
}
