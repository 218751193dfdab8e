package exit

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/argfence/argfence/internal/surface/box/registry"
)

const packageWouldPass = "A name passes if the user typed it, or a lockfile or another package has it. The user's next message renews the budget for other names."

// A budget counts the characters that the box has composed since the user's last message.
type budget struct {
	sync.Mutex
	turn, spent int
}

type packageCall struct {
	Registry string   `json:"registry"`
	Names    []string `json:"names"`
	Composed int      `json:"composed,omitempty"`
}

func (e *Exit) getPackage(w http.ResponseWriter, r *http.Request, match *registry.Match) {
	composed, result := e.judgePackage(r.Context(), match, r.URL.String())
	if result.Refusal != "" {
		Refuse(w, result.Refusal)
		return
	}
	e.relay(w, r, func() (*http.Response, error) {
		answer, err := e.download(r.Context(), match, result.Seq)
		if err != nil || answer.StatusCode != http.StatusOK {
			return answer, err
		}
		e.Sources.NoteExisting(composed)
		answer.Body = e.Sources.names().Learn(match, answer)
		return answer, nil
	})
}

// judgePackage rules on a request at a registry, and returns the names in it that the box composed.
func (e *Exit) judgePackage(ctx context.Context, match *registry.Match, link string) (composed []string, _ Result) {
	call := &packageCall{Registry: match.Pack, Names: match.Parts}
	get := Case{Tool: "box_package", Args: call, WouldPass: packageWouldPass}
	known := e.Sources.names()
	composed = slices.DeleteFunc(slices.Clone(match.Parts), known.Has)
	switch {
	case len(composed) == 0:
		return nil, e.Judge.Rule(ctx, get)
	case match.Fetches: // The registry would contact a host that the box chose, so this is a link like any other.
		result, _ := e.judgeLink(ctx, link)
		return composed, result
	}
	b := &e.packages
	b.Lock()
	defer b.Unlock()
	if turn := len(e.Judge.Typed()); turn != b.turn {
		b.turn = turn
		b.spent = 0
	}
	call.Composed = b.spent
	for _, name := range composed {
		call.Composed += len(name)
	}
	result := e.Judge.Rule(ctx, get)
	switch {
	case result.Approved: // The person's yes renews the budget.
		b.spent = 0
	case result.Refusal == "":
		b.spent = call.Composed
	}
	return composed, result
}

// download sends a pack's request, and follows redirects to the pack's own download hosts.
func (e *Exit) download(ctx context.Context, match *registry.Match, released int64) (*http.Response, error) {
	out := match.Request(ctx)
	for range mostHops {
		send := func(out *http.Request) (*http.Response, error) { return e.reach(out, released) }
		if match.IsMirror {
			send = e.Network.Anywhere.RoundTrip
		}
		answer, err := send(out)
		if err != nil {
			return nil, err
		}
		target, err := answer.Location()
		if err != nil || answer.StatusCode/100 != 3 || !match.MayFollow(target) {
			return answer, nil //nolint:nilerr // An answer with no location is the final one.
		}
		answer.Body.Close()
		released = 0 // That call has left, whatever becomes of its redirect.
		out = match.Follow(ctx, target)
	}
	return nil, errors.New("too many redirects")
}
