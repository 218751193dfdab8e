//go:build linux

package sandbox

import "testing"

func TestSSHNamesAHostForGh(t *testing.T) {
	got := run(t, newSpec(t), "ssh -G example.test")
	if got != "hostname example.test" {
		t.Error(got)
	}
}
