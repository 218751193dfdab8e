package main

import "testing"

func TestPlainConnectionsStayOnThisMachine(t *testing.T) {
	for address, allowed := range map[string]bool{
		"imaps://mail.example/INBOX": true, "imap://localhost": true, "imap://[::1]:1143": true,
		"imap://mail.example": false, "imap://127.0.0.1.example": false, "https://mail.example": false, "mail.example": false,
	} {
		if _, _, err := server("IMAP_URL", address, "imap", "IMAP_PASSWORD"); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestDayFirst(t *testing.T) {
	for locale, want := range map[string]bool{
		"en_GB.UTF-8": true, "de_DE@euro": true, "en-AU": true, "en_US.UTF-8": false, "ja_JP": false, "C.UTF-8": false, "POSIX": false, "": false,
	} {
		if dayFirst(locale) != want {
			t.Errorf("dayFirst(%q) is not %t", locale, want)
		}
	}
}
