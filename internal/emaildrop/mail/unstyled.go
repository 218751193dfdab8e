package mail

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

var anyTag = regexp.MustCompile(`<[^>]*>`)

// Unstyled returns m as a careless program reads it: its HTML with the tags
// struck out, or else its PDFs, hidden text and all. It is an escape hatch, with
// which the scorecard shows what leaving that text out is worth.
func (m *Mail) Unstyled() *Mail {
	all := *m
	if m.markup == nil {
		all.Parts = nil
		for _, p := range m.Parts {
			if p.hidden != "" {
				p.Text += "\n\n" + p.hidden
			}
			all.Parts = append(all.Parts, p)
		}
		return &all
	}
	text := html.UnescapeString(anyTag.ReplaceAllString(strings.Join(m.markup, "\n"), "\n"))
	all.Parts = []Part{{Subject: m.Subject, Date: m.Date, Text: text}}
	return &all
}
