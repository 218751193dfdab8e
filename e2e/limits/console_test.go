//go:build linux

package limits_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/store"
)

// Only the page cuts a period to 366 days, so the server must stay under its caps for a longer one too.
func TestConsole(t *testing.T) {
	check(t, []limit{{
		name: "days of a trend", most: 366, try: trend,
		sizes:  []int{366, 366_000},
		within: []string{"^366 days have tallies"}, past: []string{"^400 days have tallies"},
	}})
}

// trend asks for the tallies of the last n days, from a store with a refused call on each of 400 days.
func trend(r *rig, n int) string {
	end := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	location := filepath.Join(r.home, "argfence.db")
	st, err := store.Open(location)
	r.must(err)
	defer st.Close()
	state, err := st.State()
	r.must(err)
	for ago := 400; ago > 0; ago-- {
		st.Now = func() time.Time { return end.AddDate(0, 0, -ago) }
		r.must(st.Append(state, []store.Entry{{Record: store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block"}}}))
	}

	const token = "a-token-that-is-long-enough-for-the-console"
	r.env = append(r.env, "ARGFENCE_CONSOLE_TOKEN="+token)
	get := func(s *server, path string) string {
		request := s.request(http.MethodGet, path, nil)
		request.Header.Set("Authorization", "Bearer "+token)
		return s.send(request)
	}
	s := r.listen(func(s *server) { r.want(get(s, "/api/state"), "^status 200") }, "console", "--store", location)
	answer := get(s, "/api/tallies?since="+end.AddDate(0, 0, -n).Format(time.RFC3339)+"&until="+end.Format(time.RFC3339))
	return fmt.Sprintf("%d days have tallies\n%s", strings.Count(answer, `"hour"`), answer)
}
