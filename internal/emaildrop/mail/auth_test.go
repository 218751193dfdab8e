package mail

import "testing"

func FuzzNoLowerFieldOverrulesTheProviders(f *testing.F) {
	f.Add("mx.home.example; dmarc=pass header.from=club.example")
	f.Add(`mx.home.example; dmarc=fail (a "b\) header.d="`)
	f.Fuzz(func(t *testing.T, forged string) {
		const from = "lee@club.example"
		authentication([]string{forged}, from)
		for provider, want := range map[string]bool{"mx; dmarc=fail": true, "mx; spf=fail": true, "mx; dmarc=pass": false} {
			if _, failed := authentication([]string{provider, forged}, from); failed != want {
				t.Errorf("%q overrules %q", forged, provider)
			}
		}
	})
}
