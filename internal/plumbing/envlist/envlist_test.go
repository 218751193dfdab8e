package envlist

import "testing"

func TestGet(t *testing.T) {
	environ := []string{"A=first", "AB=other", "A=x=y", "B=set", "B=", "C"}
	for name, want := range map[string]string{"A": "x=y", "AB": "other", "B": "", "C": "", "a": ""} {
		if got := Get(environ, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
