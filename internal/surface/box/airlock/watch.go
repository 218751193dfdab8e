//go:build linux

package airlock

import (
	"bytes"
	"encoding/binary"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A watcher tells which folders to look at. It is only a hint: what crosses is
// decided by looking.
type watcher struct {
	fd      int
	folders map[int32]string
	// isBlind is set once a folder could not be watched. Every look is then a full one.
	isBlind bool
	buffer  []byte
	adding  sync.Mutex // Only add is called from several goroutines.
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &watcher{fd: fd, folders: map[int32]string{}, isBlind: err != nil, buffer: make([]byte, 64<<10)}
}

func (w *watcher) add(folder tree, name string, limit int) {
	w.adding.Lock()
	defer w.adding.Unlock()
	if w.isBlind {
		return
	}
	const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_EXCL_UNLINK
	id, err := unix.InotifyAddWatch(w.fd, procPath(folder.fd), events)
	w.folders[int32(id)] = name
	if err != nil || len(w.folders) > limit {
		w.isBlind = true
		w.close() // The user's editor needs watches too.
	}
}

// close does not wait, since the kernel takes many milliseconds to drop the watches.
func (w *watcher) close() {
	if w.fd >= 0 {
		go unix.Close(w.fd)
	}
	w.fd = -1
}

// drain marks the folders in which something has happened.
func (w *watcher) drain(root *node) {
	// The kernel's queue fits in this many reads, and a busy box must not keep us here.
	for range 128 {
		size, _ := unix.Read(w.fd, w.buffer)
		if size <= 0 {
			return
		}
		for events := w.buffer[:size]; len(events) >= unix.SizeofInotifyEvent; {
			id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			w.note(root, id, mask, bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"))
			events = events[end:]
		}
	}
	root.touch(whole)
}

func (w *watcher) note(root *node, id int32, mask uint32, name []byte) {
	folder, isKnown := w.folders[id]
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		root.touch(whole)
	case mask&unix.IN_IGNORED != 0:
		delete(w.folders, id)
	case isKnown:
		n := root.find(folder)
		if n == nil {
			return
		}
		n.touch(shallow)
		if child := n.children[string(name)]; child != nil && mask&unix.IN_ISDIR != 0 {
			child.touch(whole)
		}
	}
}

// keepCarrying looks twenty times a second, and less often when looking is costly.
func (a *Airlock) keepCarrying() {
	defer close(a.stopped)
	pause := 50 * time.Millisecond
	for {
		select {
		case <-a.stop:
			return
		case <-time.After(pause):
		}
		a.mutex.Lock()
		began := time.Now()
		_ = a.carry(pass{isPatient: true}) // A lasting failure comes up again in Flush or Finish.
		pause = min(max(50*time.Millisecond, 4*time.Since(began)), 400*time.Millisecond)
		if a.watcher.isBlind {
			pause = max(400*time.Millisecond, 2*time.Since(began))
		}
		a.mutex.Unlock()
	}
}
