package ledger

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

func TestOnlyRealDoubtsOfFormat1BecomeTentative(t *testing.T) {
	const uid = "be4ec4401eafc7ec4708c0ec"
	for flag, doubtful := range map[string]bool{
		"this changes one date of a repeating event: 20270309T100000Z":                                 false,
		"the time is that of the earlier mail":                                                         false,
		"a mail that failed its sender's authentication would change this event, and was not believed": false,
		"the sender announced a like event for this time, and both are kept":                           true,
	} {
		path := filepath.Join(t.TempDir(), "ledger")
		old, err := open(path, migrations[0])
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(old.Save(calendar.Entry{UID: uid, Flags: []string{flag}}), old.SetMark("caldav https://dav.example/ "+uid, 1),
			old.script("PRAGMA user_version = 1"), old.Commit(), old.Close())
		if err != nil {
			t.Fatal(err)
		}
		l, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		en, err1 := l.Entry(uid)
		sent, _, err2 := l.Copy("https://dav.example/", uid)
		revision, err3 := l.Revision()
		if err := errors.Join(err1, err2, err3, l.Close()); err != nil {
			t.Fatal(err)
		}
		if en.Doubtful() != doubtful || len(en.Flags)+len(en.Remarks) != 1 {
			t.Errorf("%q gives flags %q and remarks %q", flag, en.Flags, en.Remarks)
		}
		if sent.Seen["description"] != "Check: "+flag || revision != 1 {
			t.Errorf("%q: the server is thought to have %q, at revision %d", flag, sent.Seen, revision)
		}
	}
}
