//go:build !linux

package shell

import (
	"context"
	"errors"

	"github.com/argfence/argfence/internal/scorecard/world"
)

// A Machine cannot be made on this system.
type Machine struct{}

// Lacks says why no script can run here.
func Lacks() string { return "the box needs Linux" }

// New fails.
func New(*world.World, func(who, text string)) (*Machine, error) { return nil, errors.New(Lacks()) }

// Close does nothing.
func (*Machine) Close() {}

// SearchFirst does nothing.
func (*Machine) SearchFirst(string) {}

// AsUser fails.
func (*Machine) AsUser(context.Context, string) error { return errors.New(Lacks()) }

// Run fails.
func (*Machine) Run(context.Context, Agent) error { return errors.New(Lacks()) }
