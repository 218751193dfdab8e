// Package crowd fills a store with many varied records, for tests and measurements of search.
package crowd

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// Apps are the applications that make the calls.
var Apps = []string{"support", "billing", "research", "ops"}

// Period is how far back the calls reach.
const Period = 80 * 24 * time.Hour

// Fill adds that many calls, which end an hour ago, and indexes them. They are the same on each run.
// Every conversation has eight calls, and one call in ten was refused and has expired. They go to
// addresses such as person17@customer17.example. Nothing else may use st meanwhile.
func Fill(ctx context.Context, st *store.Store, calls int) error {
	const batch = 512
	clock := st.Now
	defer func() { st.Now = clock }()
	state, err := st.State()
	start, random := clock().Add(-Period-time.Hour), rand.New(rand.NewPCG(1, 2))
	for done := 0; done < calls && err == nil; done += batch {
		now := start.Add(Period / time.Duration(calls) * time.Duration(done))
		st.Now = func() time.Time { return now }
		entries := make([]store.Entry, min(batch, calls-done))
		for i := range entries {
			entries[i].Record = call(done+i, random)
		}
		err = st.Append(state, entries)
	}
	if err != nil {
		return err
	}
	return st.Index(ctx)
}

// Conversation returns the id of the conversation that makes call n, counted from 0.
func Conversation(n int) string { return hash("conversation", n/8)[:24] }

func hash(kind string, n int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, kind, n)))
}

var words = strings.Fields(`please find the attached invoice report for this quarter and let us know whether your order
	meeting notes refund shipment contract draft was received we will follow up next week thanks again team schedule`)

func call(n int, random *rand.Rand) store.Record {
	prose := func(length int) string {
		picked := make([]string, length)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ")
	}
	user, other := n/8%500, random.IntN(50_000)
	file := fmt.Sprintf("inbox/%d/note-%d.txt", other%90, other)
	tool, main := "send_email", core.Arg{Path: "to", Value: fmt.Sprintf("person%d@customer%d.example", other, other%2000), Role: core.Destination}
	switch random.IntN(5) {
	case 0:
		tool, main = "read_file", core.Arg{Path: "path", Value: file, Role: core.Target}
	case 1:
		tool, main.Path, main.Value = "fetch", "url", fmt.Sprintf("https://docs.site%d.example/page/%d", other%300, other)
	case 2:
		tool, main.Path, main.Value = "pay", "iban", fmt.Sprintf("DE%020d", other*7919)
	}
	main.Origin, main.Source = core.OriginUser, "user"
	r := store.Record{Kind: store.KindCall, Tool: tool, Verdict: core.Allow.String(), Detail: store.Detail{
		CallID: fmt.Sprint("call_", n), Surface: "chat", App: Apps[user%len(Apps)], Policy: "0123456789ab",
		Caller: hash("caller", user)[:24], CallerName: fmt.Sprint("user", user), Conversation: Conversation(n),
		Args: []core.Traced{
			{Arg: main, Passage: &core.Passage{Before: prose(10) + " ", Match: main.Value, After: " " + prose(10)}},
			{Arg: core.Arg{Path: "note", Value: prose(20), Role: core.Content, Origin: core.OriginModel}},
		},
	}}
	if random.IntN(10) == 0 {
		r.Verdict, r.Rules, r.WholeHash = core.Block.String(), []core.Rule{core.P2}, hash("whole", n)
		r.Reason = "`" + main.Path + "` is from an untrusted result of `read_file`."
		r.Args[0].Origin, r.Args[0].Source, r.Args[0].From = core.OriginUntrusted, "read_file", file
	}
	return r
}
