package cli

import "testing"

func TestSize(t *testing.T) {
	for text, want := range map[string]Size{"2097152": 2 << 20, "64MiB": 64 << 20, "64 mib": 64 << 20, "2GB": 2e9, "1.5KiB": 1536} {
		var got Size
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-1", "lots", "64 MiBs", "99EiB"} {
		if err := new(Size).Set(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
