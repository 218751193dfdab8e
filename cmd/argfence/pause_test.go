package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/store"
)

func TestResumeSaysAndRecordsOnlyWhatItDid(t *testing.T) {
	location := filepath.Join(t.TempDir(), "store.db")
	st, err := store.Open(location)
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	if err := st.PublishApps([]store.App{{Name: "billing"}, {Name: "support"}}); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		command, want string
		resumes       int
	}{
		{"resume", "Nothing changed: there is no pause of everything.\n", 0},
		{"pause --app billing", "Paused billing", 0},
		{"resume", "no pause of everything. Still paused by name, until argfence resume --app NAME: billing.", 0},
		{"resume --app support", "support has no pause of its own.\n", 0},
		{"pause", "Paused:", 0},
		{"resume --app support", "support has no pause of its own. Everything is still paused", 0},
		{"resume --app billing", "Ended the pause of billing. Everything is still paused", 1},
		{"resume", "Resumed.\n", 2},
	} {
		var out strings.Builder
		words := strings.Fields(step.command)
		cmd := switchCommand(words[0], "", words[0] == "pause")
		cmd.SetArgs(append(words[1:], "--store", location))
		cmd.SetOut(&out)
		if err := cmd.ExecuteContext(t.Context()); err != nil || !strings.Contains(out.String(), step.want) {
			t.Fatalf("%s: want %q, got %q and %v", step.command, step.want, &out, err)
		}
		records, err := st.Records(t.Context(), store.Filter{Kind: store.KindResume, Limit: 10})
		if err != nil || len(records) != step.resumes {
			t.Fatalf("%s: want %d resumes in the log, got %d and %v", step.command, step.resumes, len(records), err)
		}
	}
}
