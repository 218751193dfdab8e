//go:build linux

package airlock

import (
	"errors"

	"golang.org/x/sys/unix"
)

var (
	errRaced    = errors.New("it changed while it was being carried")
	errBusy     = errors.New("a program has it open for writing")
	errStranded = errors.New("it was saved twice while it was being replaced")
)

// nearName is where an entry waits for an instant, in the user's folder, if that is
// on another file system than the state.
const nearName = ".argfence-tmp"

// A swap puts the entry at dock, or nothing if the dock is empty, in the place of the
// target, which ends at the dock. No check beforehand can see a save that comes just
// after it, so a swap checks what it took out, and puts back what it did not expect.
type swap struct {
	target, dock spot
	expected     stamp
	// sparesOpen leaves alone a file that is being written, whose writes would be lost.
	sparesOpen bool
	// beforeRename lets a test act at the worst moment.
	beforeRename func()
}

// run returns the target's new stamp. After errStranded, the dock holds a saved file.
func (s swap) run() (stamp, error) {
	placed, err := s.dock.stat()
	if err != nil {
		return stamp{}, err
	}
	if err := s.check(s.target, func(now stamp) bool { return now == s.expected }); err != nil {
		return stamp{}, err
	}
	if s.beforeRename != nil {
		s.beforeRename()
	}
	switch {
	case !s.expected.Mode.exists():
		err = move(s.dock, s.target)
	case !placed.Mode.exists():
		return stamp{}, s.remove()
	default:
		err = s.replace(placed)
	}
	if err != nil {
		return stamp{}, err
	}
	now, _ := s.target.stat()
	if now.isMoved(placed) {
		return now, nil
	}
	return placed, nil // It has been edited already, and the next look must see that.
}

func (s swap) check(at spot, isExpected func(stamp) bool) error {
	now, err := at.stat()
	switch {
	case err != nil:
		return err
	case s.sparesOpen && now.Mode.isFile() && isOpenForWriting(at):
		return errBusy
	}
	// A writer may have come and gone since the first look.
	now, err = at.stat()
	if err == nil && !isExpected(now) {
		return errRaced
	}
	return err
}

func (s swap) remove() error {
	if err := move(s.target, s.dock); err != nil {
		return err
	}
	err := s.check(s.dock, s.expected.isMoved)
	if err != nil && move(s.dock, s.target) != nil {
		return errStranded
	}
	return err
}

func (s swap) replace(placed stamp) error {
	if err := exchange(s.dock, s.target); err != nil {
		return err
	}
	err := s.check(s.dock, s.expected.isMoved)
	if err == nil {
		return nil
	}
	if exchange(s.dock, s.target) != nil {
		return errStranded
	}
	back, _ := s.dock.stat()
	if !back.isMoved(placed) {
		_ = exchange(s.dock, s.target) // The later save belongs in the folder.
		return errStranded
	}
	return err
}

// isOpenForWriting asks for a lease, which the kernel refuses on such a file.
func isOpenForWriting(at spot) bool {
	file, err := at.open()
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
		return false
	}
	// Network file systems refuse leases for reasons of their own.
	var system unix.Statfs_t
	_ = unix.Fstatfs(int(file.Fd()), &system)
	switch uint32(system.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false
	}
	return errors.Is(err, unix.EAGAIN)
}

// move renames an entry, and replaces nothing.
func move(from, to spot) error {
	err := unix.Renameat2(from.dir, from.name, to.dir, to.name, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) { // The file system knows no such flag.
		there, _ := to.stat()
		if there.Mode.exists() {
			return errRaced
		}
		return unix.Renameat(from.dir, from.name, to.dir, to.name)
	}
	return err
}

func exchange(dock, target spot) error {
	err := unix.Renameat2(dock.dir, dock.name, target.dir, target.name, unix.RENAME_EXCHANGE)
	if !errors.Is(err, unix.EINVAL) {
		return err
	}
	// The file system cannot exchange, so a second name holds on to the old entry.
	old := spot{dock.dir, dock.name + ".old"}
	old.unlink()
	if err := unix.Linkat(target.dir, target.name, old.dir, old.name, 0); err != nil {
		return err
	}
	if err := unix.Renameat(dock.dir, dock.name, target.dir, target.name); err != nil {
		old.unlink()
		return err
	}
	return unix.Renameat(old.dir, old.name, dock.dir, dock.name)
}

// inheritOwner gives a staged entry the owner that it would have had if it had been
// written in place. That matters to root, and in a folder shared by a group.
func inheritOwner(dock, target spot) {
	var st unix.Stat_t
	if unix.Fstatat(target.dir, target.name, &st, unix.AT_SYMLINK_NOFOLLOW) != nil {
		if unix.Fstat(target.dir, &st) != nil || st.Mode&unix.S_ISGID == 0 && unix.Geteuid() != 0 {
			return
		}
	}
	if int(st.Uid) == unix.Geteuid() && int(st.Gid) == unix.Getegid() {
		return
	}
	if unix.Fchownat(dock.dir, dock.name, int(st.Uid), int(st.Gid), unix.AT_SYMLINK_NOFOLLOW) != nil {
		_ = unix.Fchownat(dock.dir, dock.name, -1, int(st.Gid), unix.AT_SYMLINK_NOFOLLOW)
	}
}
