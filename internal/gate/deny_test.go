package gate_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

func refuseOnFile(t *testing.T) (st *store.Store, file string, refuse func() gate.Ruling) {
	file = filepath.Join(t.TempDir(), "argfence.db")
	st, err := store.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	g := gate.New(gate.Config{Store: st})
	return st, file, func() gate.Ruling {
		scene := g.Open(gate.Opening{Surface: "chat", Credentials: "key", Tools: []core.Tool{{Name: "send_email"}}, Messages: []core.Message{core.User("Summarise."), core.Attachment("")}})
		rulings, err := scene.Rule(t.Context(), []wire.Call{{Call: core.Call{Tool: "send_email", Arguments: `{"to":"bob@partner.test","body":"Hi."}`}}})
		if err != nil {
			t.Fatal(err)
		}
		return rulings[0]
	}
}

func TestDenialCoversTheSameCall(t *testing.T) {
	st, _, refuse := refuseOnFile(t)
	first, twin := refuse(), refuse()
	if err := st.Deny(first.Shown(), "kim"); err != nil {
		t.Fatal(err)
	}
	if err := st.Use(twin.Seq, store.Once, "the user"); !errors.Is(err, store.ErrSettled) {
		t.Errorf("releasing the twin gave %v", err)
	}
	if again := refuse(); again.Released || again.Code != "" {
		t.Errorf("a repeat is offered again: %s", again.Notice(false))
	}
}

func TestVerifyFindsAnEditedApproval(t *testing.T) {
	st, file, refuse := refuseOnFile(t)
	if err := st.Approve(refuse().Shown(), store.Always, "kim"); err != nil {
		t.Fatal(err)
	}
	if _, err := st.Verify(t.Context(), store.Head{}); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`UPDATE remembered SET approval = replace(approval, 'bob@', 'eve@')`); err != nil {
		t.Fatal(err)
	}
	if _, err := st.Verify(t.Context(), store.Head{}); !errors.As(err, new(*store.Tampered)) {
		t.Errorf("got %v", err)
	}
}

func TestUnreadableDenialGivesNoCode(t *testing.T) {
	st, file, refuse := refuseOnFile(t)
	first := refuse()
	if first.Code == "" {
		t.Fatal("the first refusal has no code")
	}
	if err := st.Deny(first.Shown(), "kim"); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`UPDATE requests SET approval = '{'`); err != nil {
		t.Fatal(err)
	}
	if again := refuse(); again.Released || again.Code != "" {
		t.Errorf("a denied call is offered again: %s", again.Notice(false))
	}
}
