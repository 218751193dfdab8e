package apps

import (
	"path/filepath"
	"strings"
	"testing"
)

var around = Surroundings{Dir: "fence", SharedToken: "shared-0123456789", Getenv: func(name string) string {
	return map[string]string{"TOKEN": "secret-0123456789", "SHORT": "secret"}[name]
}}

const sample = `version: 1
apps:
  plain:
  full:
    policy: policies/full.yaml
    upstreams: {groq: "https://groq.example"}
    token: ${TOKEN}
    observe: false
    viewers: {groups: []}
    approvers: {groups: finance, slack: {channel: C1, users: [U1]}}
`

func TestParse(t *testing.T) {
	apps, err := Parse(sample, around)
	if err != nil || len(apps) != 2 {
		t.Fatal(apps, err)
	}
	plain, full := apps[0], apps[1]
	if plain.Observe != nil || plain.Viewers != nil || plain.Policy != "" {
		t.Errorf("what is omitted has values: %+v", plain)
	}
	if full.Policy != filepath.Join("fence", "policies", "full.yaml") || full.Token != "secret-0123456789" || *full.Observe ||
		full.Viewers == nil || full.Upstreams["groq"].Host != "groq.example" || full.Approvers.Groups[0] != "finance" {
		t.Errorf("got %+v", full)
	}
}

func TestFaultsHaveALineAndNoToken(t *testing.T) {
	for entry, want := range map[string]string{
		`a/b: {}`:                                         "cannot name",
		`FULL: {}`:                                        "differs only in case",
		`a: {polcy: a.yaml}`:                              "policy",
		`a: {policy: }`:                                   "",
		`a: {token: }`:                                    "",
		`a: {token: "${UNSET}"}`:                          "$UNSET is not set",
		`a: {token: "${SHORT}"}`:                          "16 or more",
		`a: {token: $TOKEN}`:                              "${VARIABLE}",
		`a: {token: secret-0123456789}`:                   "full has this token",
		`a: {token: shared-0123456789}`:                   "shared token",
		`a: {upstream: "http://u:secret@h"}`:              "no password",
		`a: {approvers: operators}`:                       "application's policy",
		`a: {approvers: {webhook: "http://example.com"}}`: "https",
	} {
		_, err := Parse(sample+"  "+entry, around)
		if err == nil || !strings.Contains(err.Error(), "line 11") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		apps, _ := Parse(text, around)
		tokens := map[string]bool{around.SharedToken: true}
		for _, app := range apps {
			if !IsName(app.Name) || app.Token != "" && (tokens[app.Token] || !IsToken(app.Token)) {
				t.Errorf("accepted %+v", app)
			}
			tokens[app.Token] = true
		}
	})
}
