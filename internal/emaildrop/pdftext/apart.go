package pdftext

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

// Limits on one document. The gaps name them.
const (
	MaxSize   = 20 << 20  // bytes of the file
	maxMemory = 256 << 20 // bytes that reading it may take
	maxPages  = 50
	maxGlyphs = 500_000
	maxNested = 16 // drawings inside drawings, and levels of the page tree
	maxLife   = time.Minute
)

// workerName is the name under which a program runs as the reader of one document.
const workerName = "emaildrop-pdf-reader"

// A program that imports this package can act as the reader. This happens before main, so that no
// program or test has to remember it.
func init() {
	if len(os.Args) == 1 && os.Args[0] == workerName {
		work()
	}
}

// Read returns the visible text of a document, and gives up when ctx ends.
//
// A small file can make a PDF parser loop, or ask for all the memory there is, and Go can stop neither
// within a process. So a second copy of this program reads the file, without the environment's secrets.
func Read(ctx context.Context, data []byte) Result {
	if len(data) > MaxSize {
		return Result{Missed: []Gap{TooLarge}}
	}
	self, err := os.Executable()
	if err != nil {
		return Result{Missed: []Gap{NoReader}}
	}
	cmd := exec.CommandContext(ctx, self)
	cmd.Args, cmd.Env, cmd.Stdin = []string{workerName}, []string{}, bytes.NewReader(data)
	answer, err := cmd.Output()
	if cmd.Process == nil && ctx.Err() == nil {
		return Result{Missed: []Gap{NoReader}}
	}
	if err != nil && ctx.Err() != nil {
		return Result{Missed: []Gap{TooSlow}}
	}
	var result Result
	if err != nil || json.Unmarshal(answer, &result) != nil {
		return Result{Missed: []Gap{TooMuch}}
	}
	return result
}

// work reads a document from standard input, writes the result, and exits.
func work() {
	// These reach the parent too. If they ended the reader, a good document would count as past a limit.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetMemoryLimit(maxMemory / 2)
	debug.SetMaxStack(maxMemory / 8)
	go watch()
	data, err := io.ReadAll(os.Stdin)
	if err != nil || json.NewEncoder(os.Stdout).Encode(read(data)) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// watch ends the process once it takes too much memory, or has outlived a parent that was killed.
func watch() {
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	start := time.Now()
	for range time.Tick(5 * time.Millisecond) {
		metrics.Read(sample)
		if sample[0].Value.Uint64() > maxMemory || time.Since(start) > maxLife {
			os.Exit(1)
		}
	}
}
