package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
)

func TestIMAPAddresses(t *testing.T) {
	for address, allowed := range map[string]bool{
		"imaps://mail.example/INBOX": true, "imap://localhost": true, "imap://[::1]:1143": true,
		"imap://mail.example": true, "imap://kim:x@mail.example": false, "https://mail.example": false, "mail.example": false,
	} {
		if _, _, err := server("IMAP_URL", address, "imap", "IMAP_PASSWORD"); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestPlainHTTPStaysOnThisMachine(t *testing.T) {
	for address, allowed := range map[string]bool{
		"https://dav.example": true, "http://localhost": true, "http://dav.example": false, "http://127.0.0.1.example": false,
	} {
		if _, _, err := server("CALDAV_URL", address, "http", "CALDAV_PASSWORD"); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestDayFirst(t *testing.T) {
	for locale, want := range map[string]bool{
		"GB": true, "gb": true, "UK": true, "AU": true, "US": false, "USA": false, "jp": false,
		"en_GB.UTF-8": true, "de_DE@euro": true, "en-AU": true, "en_US.UTF-8": false, "ja_JP": false, "C.UTF-8": false, "POSIX": false, "": false,
	} {
		if dayFirst(locale) != want {
			t.Errorf("dayFirst(%q) is not %t", locale, want)
		}
	}
}

func TestSettingsAsShellsLeaveThem(t *testing.T) {
	for assignment, want := range map[string]string{
		"DROP_DIR=\"C:\\My drop\"\r":  `C:\My drop <nil>`,
		"EXTRACT_MODE=Regex\r":        "./drop <nil>",
		"LOCALE=en_GB.UTF-8\r":        "./drop <nil>",
		"LOCALE=qq":                   "like en_GB",
		"LOCALE=British":              "like en_GB",
		`DROP_DIR=%USERPROFILE%\drop`: "no shell has filled in",
	} {
		t.Run(assignment, func(t *testing.T) {
			name, value, _ := strings.Cut(assignment, "=")
			t.Setenv(name, value)
			var s settings
			s.register(new(cobra.Command))
			if f, err := s.folder(); !strings.Contains(fmt.Sprintln(f.Dir, err), want) {
				t.Errorf("got %q, %v; want %s", f.Dir, err, want)
			}
		})
	}
}

func TestDatesReadsFilesAsWindowsSavesThem(t *testing.T) {
	const query = `{"text":"2027年5月14日"}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(query + "\r\n\r\n" + query)
	for _, input := range []string{wide, "\ufeff" + query + "\n" + query} {
		for _, args := range [][]string{{"--json"}, {}} {
			var out strings.Builder
			cmd := datesCommand(&settings{mode: "regex"})
			cmd.SetArgs(args)
			cmd.SetIn(strings.NewReader(input))
			cmd.SetOut(&out)
			if err := cmd.Execute(); err != nil || strings.Count(out.String(), "2027年5月14日") != 2 {
				t.Errorf("%q %v: got %q, %v", input, args, &out, err)
			}
		}
	}
}
