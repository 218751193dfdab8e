package drop

import (
	"bytes"
	"context"
	"io"
	"os"

	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// These keep the memory of reading ahead small.
const (
	filesAhead   = 32
	largestAhead = 128 << 10
)

// A prepared is a file and, if it is one small mail that the rules could read, what they found in it.
type prepared struct {
	file
	mail   *mail.Mail
	result extract.Result
}

// readAhead prepares files in order on another core, while the ledger takes the earlier ones. The
// channel closes after the last file, or when ctx ends.
func (r *run) readAhead(ctx context.Context, files []file) <-chan prepared {
	out := make(chan prepared, filesAhead)
	go func() {
		defer close(out)
		for _, f := range files {
			select {
			case out <- r.prepare(ctx, f):
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}

// prepare leaves every fault to the ordinary reading of the file, which reports it.
func (r *run) prepare(ctx context.Context, f file) prepared {
	unprepared := prepared{file: f}
	if r.Extractor.Model != nil || f.size > largestAhead {
		return unprepared
	}
	only := r.onlyMail(f)
	if only == nil {
		return unprepared
	}
	m, err := mail.Parse(f.name, only)
	if err != nil || m.TextSize() > largestAhead { // A small PDF can unpack into much text.
		return unprepared
	}
	result, err := r.Extractor.Extract(ctx, m, r.Now().In(r.Zone))
	if err != nil {
		return unprepared
	}
	return prepared{f, m, result}
}

// onlyMail returns a file's mail, or nil unless it holds exactly one.
func (r *run) onlyMail(f file) (only []byte) {
	in, err := os.Open(r.path(inbox, f.name))
	if err != nil {
		return nil
	}
	defer in.Close()
	for data, err := range mail.Messages(f.name, io.LimitReader(in, largestAhead+1)) {
		if err != nil || only != nil {
			return nil
		}
		only = bytes.Clone(data)
	}
	if now, _ := r.stat(f.name); now != f { // It is still being written.
		return nil
	}
	return only
}
