package mail

import "testing"

func FuzzNoLowerFieldOverrulesTheProviders(f *testing.F) {
	f.Add("mx.home.example; dmarc=pass header.from=club.example")
	f.Add(`mx.home.example; dmarc=fail (a "b\) header.d="`)
	f.Fuzz(func(t *testing.T, forged string) {
		const from = "lee@club.example"
		failedAuthentication([]string{forged}, from)
		for provider, want := range map[string]bool{"mx; dmarc=fail": true, "mx; spf=fail": true, "mx; dmarc=pass": false} {
			if failedAuthentication([]string{provider, forged}, from) != want {
				t.Errorf("%q overrules %q", forged, provider)
			}
		}
	})
}
