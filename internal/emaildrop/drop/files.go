package drop

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// A file identifies a file in the inbox at one size and modification time.
type file struct {
	name           string
	size, modified int64
}

// unfinished are the endings that browsers and editors give a file while they write it.
var unfinished = []string{".part", ".crdownload", ".download", ".tmp"}

// list returns the inbox's files, without hidden and unfinished ones.
func (r *run) list() (files []file, err error) {
	entries, err := os.ReadDir(r.path(inbox))
	for _, entry := range entries {
		name := entry.Name()
		if f, ok := r.stat(name); ok && name[0] != '.' && !slices.Contains(unfinished, strings.ToLower(filepath.Ext(name))) {
			files = append(files, f)
		}
	}
	return files, err
}

// warnOfMaildirs says why a Maildir that was put in the inbox, or is the inbox, is not read.
func (f Folder) warnOfMaildirs() {
	entries, _ := os.ReadDir(f.path(inbox)) // list reports a fault
	for _, entry := range entries {
		if entry.IsDir() && (entry.Name() == "cur" || exists(f.path(inbox, entry.Name(), "cur"))) {
			f.Log.Warn("a Maildir is not read; copy the files in its cur and new folders into the inbox", "folder", entry.Name())
		}
	}
}

func (r *run) stat(name string) (f file, regular bool) {
	info, err := os.Stat(r.path(inbox, name))
	if err != nil {
		return f, false
	}
	return file{name, info.Size(), info.ModTime().UnixNano()}, info.Mode().IsRegular()
}

// byDate sorts files so that a follow-up comes after its announcement, whatever their names.
func (r *run) byDate(files []file) []file {
	sent := map[file]int64{}
	for _, f := range files {
		sent[f] = r.sent(f)
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b file) int { return cmp.Compare(sent[a], sent[b]) })
}

// sent returns the date of a file's first mail, or else of the file.
func (r *run) sent(f file) int64 {
	in, err := os.Open(r.path(inbox, f.name))
	if err != nil {
		return f.modified
	}
	defer in.Close()
	start, _ := io.ReadAll(io.LimitReader(in, 1<<16)) // reading the mail reports a fault
	if date := mail.Sent(start); !date.IsZero() {
		return date.UnixNano()
	}
	return f.modified
}

const reasonSuffix = ".reason.txt"

// shorten leaves room in a file's name for a number and reasonSuffix.
func shorten(name string) string {
	const most = 200
	if len(name) <= most {
		return name
	}
	return strings.ToValidUTF8(name[len(name)-most:], "")
}

// freeName returns name, or name with a number if dir has such a file already.
func (r *run) freeName(dir, name string) string {
	name = shorten(name)
	ext := filepath.Ext(name)
	free := name
	for n := 2; exists(r.path(dir, free)) || dir == failed && exists(r.path(dir, free+reasonSuffix)); n++ {
		free = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ext), n, ext)
	}
	return free
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// put writes a file atomically, so that no reader sees part of it. If durable is set, it also syncs
// the file so that it survives a power cut.
func (r *run) put(path string, durable bool, write func(io.Writer) error) error {
	out, err := os.OpenFile(r.path(state, "writing"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = write(out)
	if err == nil && durable {
		err = out.Sync()
	}
	err = errors.Join(err, out.Close())
	if err == nil {
		err = os.Rename(out.Name(), path)
	}
	if err == nil && durable {
		syncDir(filepath.Dir(path))
	}
	return err
}

// syncDir makes a folder's names durable where that can be asked for; Windows refuses.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

func content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// file moves a mail out of the inbox: to processed/ or, given a cause, to failed/.
// One that has changed since it was read stays, to be read again.
func (r *run) file(f file, cause error) error {
	if now, _ := r.stat(f.name); now != f {
		return nil
	}
	to := r.path(processed, r.freeName(processed, f.name))
	if cause != nil {
		to = r.path(failed, r.freeName(failed, f.name))
		if err := r.explain(to, f.name, cause); err != nil {
			return err
		}
	}
	if err := os.Rename(r.path(inbox, f.name), to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// explain writes the reason beside the failed mail at path.
func (r *run) explain(path, source string, cause error) error {
	r.failed++
	r.Log.Warn("failed", "mail", source, "because", cause)
	return r.put(path+reasonSuffix, false, content(fmt.Appendf(nil, "%s: %v\n", source, cause)))
}
