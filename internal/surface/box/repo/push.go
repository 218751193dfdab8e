//go:build linux

package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/secrets"
)

const (
	maxSpecs    = 200
	maxSubjects = 100
	// listingLasts is how long a listing stands for the remote's refs. What they lead to is not
	// searched, so the box must not keep a listing until a branch has been taken down.
	listingLasts = 5 * time.Second
)

// A push is one request to change a remote's refs.
type push struct {
	*Repo
	// git sees the box's objects, which lie apart from the mirror's.
	git git
	// remote holds the remote's branches and tags, and head its default branch.
	remote refs
	head   string
	// changes are all that the new commits make.
	changes []change
}

// push sends exactly the ids that the judge saw, and only if each remote ref
// still has the value against which it was judged.
func (s *server) push(ctx context.Context, far *farEnd, asked request, pack io.Reader) (answer, error) {
	if err := checkSpecs(asked.Specs, far.format); err != nil {
		return answer{}, err
	}
	listed, err := s.useListing(far)
	if err != nil {
		return answer{}, err
	}
	objects, err := os.MkdirTemp(s.dir, "push-")
	if err != nil {
		return answer{}, err
	}
	defer os.RemoveAll(objects)
	apart := "GIT_OBJECT_DIRECTORY=" + objects
	p := &push{Repo: s.Repo, git: far.offline.withEnv(apart), head: listed.head}
	p.git.timeout = s.stage.timeout
	if err := p.receive(far, listed, objects, pack); err != nil {
		return answer{}, err
	}
	reply := answer{Failures: map[string]string{}}
	transfer := far.transfer
	transfer.IsPush = true
	var leases, specs []string
	for _, wanted := range asked.Specs {
		update, err := p.describe(wanted)
		if err != nil {
			reply.Failures[wanted.Ref] = err.Error()
			continue
		}
		transfer.Updates = append(transfer.Updates, update)
		leases = append(leases, "--force-with-lease="+wanted.Ref+":"+p.remote[wanted.Ref])
		specs = append(specs, wanted.ID+":"+wanted.Ref)
	}
	if asked.IsAtomic && len(reply.Failures) > 0 {
		return reply, errors.New("the atomic push failed: " + strings.Join(slices.Sorted(maps.Values(reply.Failures)), "; "))
	}
	if len(specs) == 0 || asked.IsDryRun {
		return reply, nil
	}
	refusal := s.judge(ctx, transfer)
	if refusal != "" {
		return reply, errors.New(refusal)
	}
	if err := p.tell(p.git, p.changes); err != nil {
		return reply, err
	}
	args := []string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-recurse-submodules"}
	if asked.IsAtomic {
		args = append(args, "--atomic")
	}
	messages := &bounded{room: 16 << 10, isLossy: true}
	// The box's Git has searched for deltas already, and this one reuses them. With no
	// window at all, it would drop those that build on the remote's own files.
	online := far.online.withEnv(apart).with(setting{"pack.window", "2"})
	online.messages = messages
	out, err := online.run(slices.Concat(args, leases, []string{farName}, specs)...)
	reply.Messages = messages.text.String()
	failures := readFailures(out)
	if len(failures) == 0 && err != nil {
		return reply, err
	}
	maps.Copy(reply.Failures, failures)
	s.notePushed(transfer, failures)
	return reply, nil
}

func checkSpecs(specs []spec, format string) error {
	if len(specs) > maxSpecs {
		return fmt.Errorf("a push from the box may change at most %d refs", maxSpecs)
	}
	seen := map[string]bool{}
	for _, s := range specs {
		isTag := isRefName(s.Ref) && strings.HasPrefix(s.Ref, "refs/tags/")
		if !isBranch(s.Ref) && !isTag || seen[s.Ref] || s.ID != "" && !(&Real{format: format}).isID(s.ID) {
			return errors.New("a push from the box may change only branches and tags, each once")
		}
		seen[s.Ref] = true
	}
	return nil
}

// readFailures reads the output of `git push --porcelain`.
func readFailures(out string) map[string]string {
	failures := map[string]string{}
	for _, line := range split(out, '\n') {
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) == 3 && fields[0] == "!" {
			_, ref, _ := strings.Cut(fields[1], ":")
			_, reason, _ := strings.Cut(fields[2], "(")
			failures[ref] = strings.TrimSuffix(reason, ")")
		}
	}
	return failures
}

// mirrorRemote returns the remote's branches and tags, once the mirror has their history.
// Usually it has that already, which saves a connection.
func (p *push) mirrorRemote(far *farEnd, listed *listing) (refs, error) {
	p.network.Lock()
	defer p.network.Unlock()
	remote := maps.Clone(listed.refs)
	maps.DeleteFunc(remote, func(name, _ string) bool {
		return !hasAnyPrefix(name, heads, "refs/tags/") || strings.HasSuffix(name, "^{}")
	})
	if time.Since(listed.at) < listingLasts && far.has(slices.Collect(maps.Values(remote))) {
		return remote, nil
	}
	if err := far.update(false); err != nil {
		return nil, err
	}
	out, err := far.offline.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")
	clear(remote)
	for _, line := range split(out, '\n') {
		id, name, _ := strings.Cut(line, " ")
		remote[name] = id
	}
	return remote, err
}

// receive learns what the remote has, and checks the box's objects into a folder.
func (p *push) receive(far *farEnd, listed *listing, objects string, pack io.Reader) (err error) {
	p.remote, err = p.mirrorRemote(far, listed)
	if err != nil {
		return err
	}
	if err := writeFile(filepath.Join(objects, "info", "alternates"), filepath.Join(far.offline.dir, "objects")+"\n"); err != nil {
		return err
	}
	_, err = p.git.reading(pack).run("index-pack", "--stdin", "--fix-thin", "--strict")
	return err
}

// describe says what a spec would do. Its errors are the words that Git expects.
func (p *push) describe(wanted spec) (Update, error) {
	old := p.remote[wanted.Ref]
	update := Update{Ref: wanted.Ref, ID: wanted.ID, IsTag: !isBranch(wanted.Ref), IsDelete: wanted.ID == ""}
	// A remote that names no default branch may take any for it.
	update.IsDefault = !update.IsTag && (wanted.Ref == p.head || p.head == "")
	if wanted.Lease != nil && *wanted.Lease != old {
		return update, errors.New("stale info")
	}
	if update.IsDelete {
		return update, nil
	}
	tip, err := p.git.line("rev-parse", "--verify", "--quiet", wanted.ID+"^{commit}")
	if err != nil || tip != wanted.ID && !update.IsTag {
		return update, errors.New("only commits, and tags of commits, may be pushed from the box")
	}
	update.IsForce = old != "" && old != wanted.ID && (update.IsTag || !p.git.isAncestor(old, tip))
	if update.IsForce && !wanted.IsForce && wanted.Lease == nil {
		return update, errors.New("fetch first")
	}
	known := slices.Collect(maps.Values(p.remote))
	commits, changes, err := p.git.history(tip, known)
	if err != nil {
		return update, err
	}
	p.changes = append(p.changes, changes...)
	// A new branch that starts from another one gains that one's files too.
	from := old
	if old == "" && p.remote[p.head] != "" {
		from, _ = p.git.line("merge-base", p.remote[p.head], tip)
	}
	moved, err := p.moved(p.git, from, tip, p.remote[p.head])
	if err != nil {
		return update, err
	}
	update.RuleFiles, err = p.waiting(p.git, slices.Concat(changes, moved))
	if err != nil {
		return update, err
	}
	if old != "" {
		known = []string{old}
	}
	subjects, err := p.git.given(tip+"\n"+exclusions(known)).run("log", "--stdin", "--format=%s", fmt.Sprint("--max-count=", maxSubjects))
	if err != nil {
		return update, err
	}
	update.Commits = split(subjects, '\n')
	if tip != wanted.ID {
		commits = append(commits, wanted.ID)
	}
	update.Secrets, err = p.findSecrets(wanted.Ref, commits, changes)
	return update, err
}

// findSecrets searches a ref's name, the messages of commits and tags, and the
// names and content of files. A secret that a file already had is not new.
func (p *push) findSecrets(ref string, messages []string, changes []change) ([]string, error) {
	finder := secrets.NewFinder(nil)
	places := map[string]bool{}
	if len(finder.Find(ref)) > 0 {
		places["message"] = true
	}
	err := p.git.eachObject(messages, func(_ int, o object) error {
		header, _, _ := strings.Cut(string(o.data), "\n\n")
		if o.kind == "tag" && strings.Contains(header, "\ntype tag\n") {
			return errors.New("a tag of a tag may not be pushed from the box")
		}
		if o.isCut || len(finder.Find(string(o.data))) > 0 {
			places["message"] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = p.git.eachContent(changes, func(c change, before, after object) error {
		old := string(before.data)
		isNew := func(m secrets.Match) bool { return !strings.Contains(old, string(after.data[m.Start:m.End])) }
		if after.isCut || slices.ContainsFunc(finder.Find(string(after.data)), isNew) || c.before == "" && len(finder.Find(c.path)) > 0 {
			places[c.path] = true
		}
		return nil
	})
	return slices.Sorted(maps.Keys(places)), err
}
