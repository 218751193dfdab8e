package e2e_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // the driver
)

// asReleased gives the drop folder and the server what emaildrop 0.1.0 left there, and returns its UIDs.
func (r *radicale) asReleased() (uids []string) {
	const fixture = "testdata/emaildrop-0.1.0/"
	files, _ := filepath.Glob(fixture + "*.ics")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			r.Fatal(err)
		}
		r.app("PUT", filepath.Base(file), string(data))
		uids = append(uids, strings.TrimSuffix(filepath.Base(file), ".ics"))
	}
	writeAll(r.T, r.home+"/drop/state/lock", "")
	script, err1 := os.ReadFile(fixture + "ledger.sql")
	db, err2 := sql.Open("sqlite", r.home+"/drop/state/ledger.db")
	if err := errors.Join(err1, err2); err != nil {
		r.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(strings.ReplaceAll(string(script), "CALDAV_URL", r.proxied)); err != nil {
		r.Fatal(err)
	}
	return uids
}

func TestEmaildropOpensTheReleasedState(t *testing.T) {
	r := startRadicale(t)
	uids := r.asReleased()
	r.wantListed("2027-02-03T10:00 confirmed", "2027-03-23T19:00 confirmed", "2027-03-30T19:00 confirmed", "2027-04-06T19:00 confirmed",
		"2027-04-13T19:00 confirmed", "2027-05-20T09:00 confirmed", "2027-06-11T15:00 tentative")
	events := r.listed()
	vet, choir, gala := events[0], events[1], events[5]

	// The user made these changes while the released program ran, which did not read them.
	r.edit(gala, "SUMMARY:Swim gala", "SUMMARY:Mia swims", "END:VEVENT", alarm)
	r.app("DELETE", choir.UID+".ics", "")
	r.deliver(vetMail)
	wantTexts(t, r.feed(), "Mia swims", "STATUS:TENTATIVE")
	r.wantFiles("outbox/*", len(uids)) // the feed, and no choir
	if r.writes.Load() != 0 {
		t.Errorf("%d uploads", r.writes.Load())
	}

	r.deliver(vetMoved)
	wantTexts(t, r.stored(vet), "20270205T100000", "“Your vet visit has moved")
	// Only the keys of state 2 lead from another address, in a new thread, to the event.
	r.deliver("From: sport@school.test\nSubject: Sorry\nDate: Tue, 26 Jan 2027 09:00:00 +0000\n" +
		"Authentication-Results: mx.test; dmarc=pass header.from=school.test\n\nThe swim gala on 20 May is cancelled.\n")
	wantTexts(t, r.stored(gala), "Mia swims", "TRIGGER:-PT45M", "STATUS:CANCELLED")
	r.wantStored(len(uids) - 1)
}
