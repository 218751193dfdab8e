//go:build linux

package repo

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

func FuzzCleanIndex(f *testing.F) {
	r := newRig(f, firstCommit+`; git add -N $(touch n; echo n); cp .git/index ../3; git update-index --index-version 4; cp .git/index ../4`)
	for _, name := range []string{"/3", "/4"} {
		data, err := os.ReadFile(r.root + name)
		r.must(err)
		_, err = cleanIndex(data, 20)
		r.must(err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		clean, err := cleanIndex(data, 20)
		if err != nil {
			return
		}
		again, err := cleanIndex(clean, 20)
		if err != nil || !bytes.Equal(again, clean) {
			t.Errorf("a clean index changed: %v", err)
		}
	})
}

// FuzzTexts gives one text to each parser of lines.
func FuzzTexts(f *testing.F) {
	f.Add(strings.Repeat("a", 40) + " refs/heads/x\n^x\n")
	f.Add("::100644 100644 100755 a b c MM\x00path\x00")
	f.Add("https://me:pw@host/a?b")
	f.Fuzz(func(t *testing.T, text string) {
		for name := range (&Real{}).parsePacked(text) {
			if !hostpath.IsIn("/git/"+name, "/git/refs") {
				t.Errorf("the ref %q leaves its folder", name)
			}
		}
		changes, err := parseChanges(text)
		if err == nil && 2*len(changes) > strings.Count(text, "\x00") {
			t.Error("more changes than fields")
		}
		if strings.Contains(parseAddress("https://me:hunter2@"+text).public, "me:hunter2@") && !strings.Contains(text, "hunter2") {
			t.Error("the password shows")
		}
		written := step{text, text, ""}
		read := parseJournal(written.String())
		if len(read) != 1 || read[0] != written {
			t.Errorf("the journal gave back %q", read)
		}
	})
}

func TestMergeStagedNeverDropsAChangeOfTheUsers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func() entry { return []entry{"", "1", "2", "3"}[random.IntN(4)] }
	for range 1000 {
		committed, base, user, box := pick(), pick(), pick(), pick()
		side := func(e entry) map[string]change {
			if e == committed {
				return map[string]change{}
			}
			return map[string]change{"p": {"p", committed, e}}
		}
		toReal, toBox, _ := mergeStaged(entries{"p": base}, side(user), side(box), false)
		if len(toReal) > 0 != (user == base && box != base) || len(toBox) > 0 != (box == base && user != base) {
			t.Fatalf("committed %q, base %q, user %q, box %q: %v %v", committed, base, user, box, toReal, toBox)
		}
	}
}

// BenchmarkLargeRepository has 20,000 files.
func BenchmarkLargeRepository(b *testing.B) {
	r := newRig(b, `git init -q; for d in $(seq 200); do mkdir $d; (cd $d; touch -d 2020-01-01 $(seq 100)); done; git add .; git commit -qm first`)
	r.open().inside(`git status`)
	r.finish()
	b.Run("later start", func(b *testing.B) {
		for b.Loop() {
			r.open()
		}
	})
	b.Run("status inside", func(b *testing.B) {
		for b.Loop() {
			r.inside(`git status`)
		}
	})
	b.Run("crossing", func(b *testing.B) {
		for i := range b.N {
			b.StopTimer()
			r.inside(commit(fmt.Sprint("f", i)))
			b.StartTimer()
			r.sync()
		}
	})
	b.Run("first start", func(b *testing.B) {
		for b.Loop() {
			r.must(removeTree(r.config.Copy + "/.git"))
			r.open()
		}
	})
}
