package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// together has n agents ask the servers, in equal shares, for d. It returns the time of each request.
func (r *rig) together(model *agent, n int, d time.Duration, servers ...*server) (all []time.Duration, err error) {
	var mu sync.Mutex
	agents, ctx := errgroup.WithContext(r.ctx)
	for i := range n {
		a := model.clone()
		agents.Go(func() error {
			times, err := a.repeat(ctx, servers[i%len(servers)], d, 1)
			mu.Lock()
			defer mu.Unlock()
			all = append(all, times...)
			return err
		})
	}
	err = agents.Wait()
	return all, err
}

// streams reports argfence's memory before any request, and with n streams that start together.
func (r *rig) streams(n int, d time.Duration) error {
	fence, err := r.fence()
	if err != nil {
		return err
	}
	time.Sleep(d / 10)
	idle, err := fence.megabytes(resident)
	if err != nil {
		return err
	}
	idleOwn, err := fence.megabytes(own)
	if err != nil {
		return err
	}
	var open float64
	var sampling errgroup.Group
	sampling.Go(func() (err error) {
		time.Sleep(d / 2)
		open, err = fence.megabytes(resident)
		return err
	})
	times, err := r.together(newAgent(shape{size: 64 * kb, stream: true, reply: slow}), n, d, fence)
	if err := errors.Join(err, sampling.Wait()); err != nil {
		return err
	}
	most, err := fence.megabytes(peak)
	fmt.Fprintf(r.out, "Idle: %.0f MB. With %d open streams of 64 KB: %.0f MB, and %.0f MB at the peak, as all end and begin anew (%d replies of %.0f s).\n",
		idle, n, open, most, len(times), median(times).Seconds())
	fmt.Fprintf(r.out, "Of the idle memory, %.0f MB is the process's own; the rest is pages of the program's file.\n", idleOwn)
	return err
}

// soak sends every row's requests up to a megabyte, and hangs up on one in twenty.
func (r *rig) soak(d time.Duration) error {
	const agents, pause, samples = 8, 40 * time.Millisecond, 10
	fence, err := r.fence()
	if err != nil {
		return err
	}
	var kinds []*agent
	for _, row := range rows {
		if row.shape.size <= mb {
			kinds = append(kinds, newAgent(row.shape))
		}
	}
	var sent atomic.Int64
	running, stop := context.WithCancel(r.ctx)
	group, ctx := errgroup.WithContext(running)
	for range agents {
		group.Go(func() error {
			for ; ctx.Err() == nil; time.Sleep(pause) {
				sent.Add(1)
				if err := askOrVanish(r.ctx, kinds[rand.IntN(len(kinds))].clone(), fence); err != nil {
					return err
				}
			}
			return nil
		})
	}
	fmt.Fprintln(r.out, "| After | Requests | Memory | Open files |\n|--:|--:|--:|--:|")
	for i := time.Duration(1); i <= samples && err == nil && ctx.Err() == nil; i++ {
		select {
		case <-ctx.Done():
		case <-time.After(d / samples):
			var memory float64
			memory, err = fence.megabytes(resident)
			fmt.Fprintf(r.out, "| %v | %d | %.0f MB | %d |\n", i*d/samples, sent.Load(), memory, len(fence.files("fd/*")))
		}
	}
	stop()
	return errors.Join(err, group.Wait())
}

func askOrVanish(ctx context.Context, a *agent, to *server) error {
	if rand.IntN(20) > 0 {
		_, err := a.ask(ctx, to)
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, rand.N(time.Millisecond))
	defer cancel()
	_, _ = a.ask(ctx, to) // it is meant to fail
	return nil
}

// replicas reports the throughput of one process and of two on the same store.
func (r *rig) replicas(d time.Duration) error {
	const agents = 64
	fmt.Fprintln(r.out, "| Replicas | Calls a second | Median | 99th percentile | Their CPU for each |\n|--:|--:|--:|--:|--:|")
	var fences []*server
	for range 2 {
		fence, err := r.fence()
		if err != nil {
			return err
		}
		fences = append(fences, fence)
		cpu := func() (total time.Duration) {
			for _, f := range fences {
				total += f.cpu()
			}
			return total
		}
		before, start := cpu(), time.Now()
		times, err := r.together(newAgent(shape{size: 4 * kb}), agents, d, fences...)
		if err != nil {
			return err
		}
		slices.Sort(times)
		fmt.Fprintf(r.out, "| %d | %.0f | %.1f ms | %.1f ms | %d µs |\n", len(fences), float64(len(times))/time.Since(start).Seconds(),
			median(times).Seconds()*1e3, times[len(times)*99/100].Seconds()*1e3, (cpu()-before).Microseconds()/int64(len(times)))
	}
	return nil
}
