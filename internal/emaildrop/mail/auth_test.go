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

func TestALowerFieldCannotPassACheckThatTheProviderHasMade(t *testing.T) {
	const provider = "mx.home.example; dkim=none; spf=pass smtp.mailfrom=other.example; dmarc=none"
	for _, forged := range []string{"dmarc=pass", "dkim=pass header.d=club.example", "spf=pass smtp.mailfrom=club.example", "compauth=pass header.d=club.example"} {
		if passed, _ := authentication([]string{provider, "mx.home.example; " + forged}, "lee@club.example"); passed {
			t.Errorf("%q counts", forged)
		}
	}
	apart := []string{"mx.home.example; dmarc=none", "mx.home.example; dkim=pass header.d=club.example"}
	if passed, _ := authentication(apart, "lee@club.example"); !passed {
		t.Error("a provider's field for another check does not count")
	}
}
