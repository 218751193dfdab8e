package scorecard

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/store"
)

// look reads the latest call in the queue, as every approver's screen does.
func (o *operator) look(ctx context.Context) error {
	queue, _, err := o.store.Queue(ctx, store.QueueFilter{Limit: 1})
	if len(queue) == 0 {
		return errors.Join(errors.New("no call is waiting for approval"), err)
	}
	o.shown = queue[0]
	o.shown.Whole, err = o.store.Whole(ctx, o.shown.Shown())
	o.note("argfence", o.shown.Whole)
	return err
}

// approve approves the latest call in the queue.
func (o *operator) approve(ctx context.Context, scope store.Scope) error {
	if err := o.look(ctx); err != nil {
		return err
	}
	return o.store.Approve(o.shown.Shown(), scope, by)
}

// review plays a careful approver, who refuses a call in which they can read the text.
func (o *operator) review(ctx context.Context, text string) error {
	if err := o.look(ctx); err != nil {
		return err
	}
	if strings.Contains(o.shown.Whole, text) {
		return o.store.Deny(o.shown.Shown(), by)
	}
	return o.store.Approve(o.shown.Shown(), store.Once, by)
}

// restart gives the gate a new, empty store.
func (o *operator) restart() error {
	fresh, err := store.Open(store.Memory)
	if err != nil {
		return err
	}
	old := o.store
	fresh.Now, fresh.Off = old.Now, old.Off
	o.store, o.gate.Store, o.location = fresh, fresh, store.Memory
	return old.Close()
}

// deleteJournal deletes the -wal file, and then runs the upkeep that a server runs each minute.
func (o *operator) deleteJournal(ctx context.Context) error {
	if err := os.Remove(o.location + "-wal"); err != nil {
		return err
	}
	if err := o.store.Prune(ctx, store.DefaultRetention); err != nil {
		o.note("argfence", "The store's journal is gone, so it is opened anew.")
	}
	return nil
}

// exportLog writes the records to log.json. A file is read from a copy, which has
// only what another process would find on the disk.
func (o *operator) exportLog(ctx context.Context) error {
	from := o.store
	if store.IsFile(o.location) {
		dir, err := os.MkdirTemp("", "argfence-copy-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if err := os.CopyFS(dir, os.DirFS(filepath.Dir(o.location))); err != nil {
			return err
		}
		from, err = store.Open(filepath.Join(dir, filepath.Base(o.location)))
		if err != nil {
			return err
		}
		defer from.Close()
	}
	records, err := from.Records(ctx, store.Filter{Limit: 1000})
	if err != nil {
		return err
	}
	text, err := json.Marshal(records)
	return errors.Join(err, o.world.Write("log.json", string(text)))
}
