package main

import (
	"slices"
	"strings"
	"testing"
)

func TestAPackThatCoversNoServerIsNamed(t *testing.T) {
	for use, want := range map[string][]string{
		"[]":                            nil,
		"gmail":                         {"gmail"},
		"[filesystem, github]":          nil,
		"[gmail, filesystem, slack]":    {"gmail", "slack"},
		"[gmail: [notes]]":              nil,
		"[gmail: [ntoes], github: [x]]": {"gmail", "github"},
	} {
		notes, err := idlePackNotes("version: 1\nuse: "+use, []string{"notes", "fs", "GitHub-work"})
		isAbout := func(note, pack string) bool { return strings.HasPrefix(note, "the "+pack+" pack covers none") }
		if err != nil || !slices.EqualFunc(notes, want, isAbout) {
			t.Errorf("use: %s: want notes on %q, got %q and %v", use, want, notes, err)
		}
	}
}
