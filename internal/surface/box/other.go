//go:build !linux

package box

import (
	"context"
	"errors"
	"runtime"
)

var errSystem = errors.New("the box needs Linux, and this is " + runtime.GOOS + ", so nothing was run; use WSL 2, a Linux virtual machine, or a container that allows user namespaces")

// Init does nothing on this system.
func Init() {}

// Run refuses, since it must never run a command unboxed.
func Run(context.Context, Config) (status int, err error) { return 0, errSystem }

// Points refuses, since no box has run on this system.
func Points(Config) ([]Point, error) { return nil, errSystem }

// Asides says nothing, for the same reason.
func Asides(Config) string { return "" }

// Undo refuses, as Points does.
func Undo(Config, int, bool) ([]string, error) { return nil, errSystem }
