package drop

import (
	"errors"
	"fmt"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
)

// A Desk is the user's access to a drop folder's entries. It works while emaildrop is watching the folder.
type Desk struct {
	*ledger.Ledger
	folder Folder
}

// Desk opens the folder's entries. The caller closes it.
func (f Folder) Desk() (*Desk, error) {
	f = f.withDefaults()
	path := f.path(state, ledgerName)
	if !exists(path) {
		return nil, fmt.Errorf("emaildrop has not run in %s; name your drop folder in DROP_DIR", f.Dir)
	}
	book, err := ledger.Join(path)
	if errors.Is(err, ledger.ErrOld) {
		if err := f.locked((*run).publish); err != nil {
			return nil, fmt.Errorf("cannot upgrade the state: %w", err)
		}
		book, err = ledger.Join(path)
	}
	if err != nil {
		return nil, err
	}
	return &Desk{book, f}, nil
}

// Apply changes the entry whose UID starts with id. Save must follow.
func (d *Desk) Apply(id string, change func(*calendar.Entry) error) (calendar.Entry, error) {
	en, err := d.Change(id, d.folder.Now(), change)
	if err != nil {
		return en, errors.Join(err, d.Rollback())
	}
	return en, nil
}

// Save stores the changes and updates the outbox. If another emaildrop has the folder, that one updates it.
func (d *Desk) Save() error {
	if err := d.Commit(); err != nil {
		return err
	}
	if err := d.folder.locked((*run).publish); !errors.Is(err, errInUse) {
		return err
	}
	return nil
}

// Delete is the change that deletes an entry.
func Delete(en *calendar.Entry) error {
	en.ByUser.Deleted = true
	return nil
}
