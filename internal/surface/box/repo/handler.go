//go:build linux

package repo

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxRequest bounds the first line of a request from the helper.
const maxRequest = 4 << 20

// A Transfer is a fetch or a push that the box asks for.
type Transfer struct {
	IsPush bool
	// Remote is the name of one of the workspace's own remotes, and otherwise
	// empty. URL is the address that argfence will use, without credentials.
	Remote, URL string
	IsOwn       bool
	// Updates are the refs that a push would change.
	Updates []Update
}

// An Update is what a push would do to one ref. The box chose all its texts.
type Update struct {
	Ref string
	// ID is the commit or tag that the ref would get. It is empty for a deletion.
	ID                                  string
	IsDefault, IsTag, IsForce, IsDelete bool
	// RuleFiles are the changed paths that would make a commit wait.
	RuleFiles []string
	// Secrets are the paths, or "message", where new commits hold a secret or are
	// too large to search.
	Secrets []string
	// Commits are the subjects of the commits that the ref gains, the latest first.
	Commits []string
}

// A request is the line of JSON that the helper posts. In a push, a pack follows it.
type request struct {
	URL                        string
	IsPush, IsDryRun, IsAtomic bool
	// IDs are the objects that a fetch wants.
	IDs   []string
	Specs []spec
}

// A spec asks to set a remote ref to an id, or with none to delete it.
type spec struct {
	Ref, ID string
	IsForce bool
	// Lease, if set, is the value that the ref must have. It is empty for none.
	Lease *string
}

type answer struct {
	// Error ends the command. Messages are the remote's own.
	Error, Messages string
	// Refs, Head and Format answer a list.
	Refs         refs
	Head, Format string
	// Mirror is the repository, inside the box, that has what a fetch wants.
	// Borrows says that it needs the real objects.
	Mirror  string
	Borrows bool
	// Failures holds the reason for each ref that was not pushed.
	Failures map[string]string
}

type server struct {
	*Repo
	judge func(context.Context, Transfer) string
	// listings holds the latest listing that the judge allowed, by address.
	listings   map[string]*listing
	listingsMu sync.Mutex
}

// A listing is what a remote said that it has.
type listing struct {
	refs refs
	head string
	at   time.Time
	// uses is how many more transfers may build on it. Git needs two for a fetch
	// that brings tags.
	uses int
}

// Handler serves the helper. It contacts a remote only after judge has returned
// no refusal. A push is judged twice: as a fetch, to learn the remote's refs,
// and then with its updates.
func (r *Repo) Handler(judge func(ctx context.Context, transfer Transfer) (refusal string)) http.Handler {
	return &server{Repo: r, judge: judge, listings: map[string]*listing{}}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := s.serve(r)
	if err != nil {
		reply.Error = err.Error()
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // The helper may have gone.
}

func (s *server) serve(r *http.Request) (answer, error) {
	body := bufio.NewReaderSize(io.LimitReader(r.Body, maxObjects), maxRequest)
	line, err := body.ReadSlice('\n')
	var asked request
	if r.Method != http.MethodPost || err != nil || json.Unmarshal(line, &asked) != nil {
		return answer{}, errors.New("this address serves only Git's remote helper")
	}
	verb := r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]
	far, err := s.reach(r.Context(), asked.URL, verb == "push" || verb == "list" && asked.IsPush)
	if err != nil {
		return answer{}, err
	}
	var reply answer
	switch verb {
	case "list":
		reply, err = s.list(r.Context(), far)
	case "fetch":
		reply, err = s.fetch(far, asked.IDs)
	case "push":
		reply, err = s.push(r.Context(), far, asked, body)
	default:
		err = errors.New("the helper may only list, fetch and push")
	}
	reply.Messages = far.scrub(reply.Messages)
	if err != nil {
		err = errors.New(far.scrub(err.Error()))
	}
	return reply, err
}

func (s *server) list(ctx context.Context, far *farEnd) (answer, error) {
	refusal := s.judge(ctx, far.transfer)
	if refusal != "" {
		return answer{}, errors.New(refusal)
	}
	s.network.Lock()
	defer s.network.Unlock()
	if err := far.prepare(); err != nil {
		return answer{}, err
	}
	// The first protocol lists every ref in its first answer, which saves a round trip.
	out, err := far.online.with(setting{"protocol.version", "0"}).run("ls-remote", "--symref", farName)
	if err != nil {
		return answer{}, err
	}
	found := &listing{refs: refs{}, at: time.Now(), uses: 2}
	for _, line := range split(out, '\n') {
		value, name, _ := strings.Cut(line, "\t")
		target, isSymbolic := strings.CutPrefix(value, symbolic)
		if !isSymbolic {
			found.refs[name] = value
		} else if name == "HEAD" {
			found.head = target
		}
	}
	s.listingsMu.Lock()
	defer s.listingsMu.Unlock()
	s.listings[far.address] = found
	return answer{Refs: found.refs, Head: found.head, Format: far.format}, nil
}

// useListing makes each later request depend on a list that the judge allowed.
func (s *server) useListing(far *farEnd) (*listing, error) {
	s.listingsMu.Lock()
	defer s.listingsMu.Unlock()
	found := s.listings[far.address]
	if found == nil || found.uses == 0 {
		return nil, errors.New("the remote's refs must be listed first; run the command again")
	}
	found.uses--
	return found, nil
}

// fetch fills the mirror. What the box wants decides only between two fixed
// requests: the branches and tags, or every ref.
func (s *server) fetch(far *farEnd, ids []string) (answer, error) {
	listed, err := s.useListing(far)
	if err != nil {
		return answer{}, err
	}
	isCommon := map[string]bool{}
	for name, id := range listed.refs {
		isCommon[id] = isCommon[id] || hasAnyPrefix(name, heads, "refs/tags/", "HEAD")
	}
	needsAll := slices.ContainsFunc(ids, func(id string) bool {
		common, isListed := isCommon[id]
		return isListed && !common
	})
	s.network.Lock()
	defer s.network.Unlock()
	if err := far.update(needsAll); err != nil {
		return answer{}, err
	}
	return answer{Mirror: fmt.Sprintf("%s/mirrors/%s", insideShared, far.name), Borrows: far.borrows}, nil
}
