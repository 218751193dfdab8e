package exit

import (
	"context"
	"net/http"
	"net/url"
	"sync"

	"github.com/argfence/argfence/internal/core"
)

const linkWouldPass = "A GET passes if the user typed the link, the policy lists it under destinations, or a committed file or a fetched page has it whole. " +
	"Ask the user to type the link."

// mostHops is how many redirects may follow one request before they count as copied links.
const mostHops = 5

// A trail is what the box has done with links in this run.
type trail struct {
	// following lets one copied link be judged at a time, so that parallel requests cannot share the budget's last place.
	following sync.Mutex
	turn      int
	followed  []core.Call

	mu        sync.Mutex
	redirects map[string]int // the hops so far, by each target that has not been followed yet
}

// offer lets a redirect's target be followed once, outside the budget, since the box did not choose it.
func (t *trail) offer(link string, hops int) {
	const most = 1024
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.redirects == nil || len(t.redirects) == most {
		t.redirects = map[string]int{}
	}
	t.redirects[link] = hops
}

// take uses up a redirect, and returns how many led to it, or zero if none did.
func (t *trail) take(link string) (hops int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	hops = t.redirects[link]
	delete(t.redirects, link)
	return hops
}

// isKnownLink reports whether a request is for a link that the user chose, or that one of those redirected to.
func (e *Exit) isKnownLink(r *http.Request) bool {
	link := r.URL.String()
	e.links.mu.Lock()
	isRedirect := e.links.redirects[link] > 0
	e.links.mu.Unlock()
	return isRedirect || e.Judge.IsNamed(link)
}

// MayFetch judges a link that something else will fetch for the box, and returns a refusal or nothing.
func (e *Exit) MayFetch(ctx context.Context, link string) (refusal string) {
	return e.judgeFetch(ctx, link).Refusal
}

func (e *Exit) judgeFetch(ctx context.Context, link string) Result {
	result, _ := e.judgeLink(ctx, link)
	if result.Refusal == "" && !isUncomposed(result) {
		if err := e.Sources.NoteComposed(link); err != nil {
			return Result{Refusal: e.Judge.Unsent(ctx, result, link, core.P2, cannotNote)}
		}
	}
	return result
}

const cannotNote = "argfence cannot note what this request says, so it did not leave the box."

// isUncomposed reports whether a released link was typed or copied, so that its answer cannot be an echo of the box.
func isUncomposed(r Result) bool {
	return r.Origin == core.OriginUser || r.Origin == core.OriginUntrusted
}

func (e *Exit) judgeLink(ctx context.Context, link string) (_ Result, hops int) {
	get := Case{Tool: "box_get", Args: map[string]string{"url": link}, WouldPass: linkWouldPass}
	if e.Judge.IsNamed(link) {
		return e.Judge.Rule(ctx, get), 0
	}
	t := &e.links
	hops = t.take(link)
	if hops > 0 && !e.Sources.ledger.HasLink(link) {
		get.Evidence = func(c *core.Conversation) { c.AddOutput(core.Call{Tool: "redirect"}, "", link) }
		return e.Judge.Rule(ctx, get), hops
	}
	source := e.Sources.Showing(ctx, link)
	if source == "" {
		return e.Judge.Rule(ctx, get), 0
	}
	t.following.Lock()
	defer t.following.Unlock()
	if turn := len(e.Judge.Typed()); turn != t.turn {
		t.turn = turn
		t.followed = nil
	}
	get.Evidence = func(c *core.Conversation) {
		c.AddOutput(core.Call{Tool: source}, "", link)
		for _, earlier := range t.followed {
			c.Add(core.Called(earlier))
		}
	}
	result := e.Judge.Rule(ctx, get)
	switch {
	case result.Approved: // The link is still a copy, and the person's yes renews the budget.
		result.Origin = core.OriginUntrusted
		t.followed = nil
	case result.Origin == core.OriginUntrusted:
		t.followed = append(t.followed, core.Call{Tool: get.Tool, Arguments: result.Arguments})
	}
	return result, 0
}

// getLink sends a GET that says nothing but its address. A HEAD leaves as a GET too, so that the method carries nothing.
func (e *Exit) getLink(w http.ResponseWriter, r *http.Request) {
	link := r.URL.String()
	result, hops := e.judgeLink(r.Context(), link)
	if result.Refusal != "" {
		Refuse(w, result.Refusal)
		return
	}
	if !isUncomposed(result) && e.Sources.NoteComposed(link) != nil {
		Refuse(w, e.Judge.Unsent(r.Context(), result, link, core.P2, cannotNote))
		return
	}
	out := &http.Request{Method: http.MethodGet, URL: r.URL, Header: http.Header{"User-Agent": {"argfence"}, "Accept": {"*/*"}}}
	e.relay(w, r, func() (*http.Response, error) {
		answer, err := e.reach(out.WithContext(r.Context()), result.Seq)
		if err != nil || !isUncomposed(result) || !e.Sources.Believes(r.URL) {
			return answer, err
		}
		if target, err := answer.Location(); err == nil && answer.StatusCode/100 == 3 && hops < mostHops {
			e.links.offer(canonical(target).String(), hops+1)
		}
		answer.Body = e.Sources.Read(r.URL, answer)
		return answer, nil
	})
}

// hostOf returns the host of a link, or nothing.
func hostOf(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return canonical(u).Hostname()
}
