//go:build linux

package repo

import (
	"context"
	"errors"
	"net/http"
)

// This file holds the parts of the API that are not built yet.

type (
	progress struct{}
	entries  map[string]string
	moving   struct{}
)

type Report struct {
	Branches, Parked []string
	Waiting          []Held
	Problems         []string
}
type Held struct{ Ref, Diff string }
type Transfer struct {
	IsPush      bool
	Remote, URL string
	IsOwn       bool
	Updates     []Update
}
type Update struct {
	Ref                                 string
	IsDefault, IsTag, IsForce, IsDelete bool
	RuleFiles, Secrets, Commits         []string
}

var errPending = errors.New("commits do not leave the box yet")

func (r *Repo) start() error {
	if r.isOurs() {
		return r.configure()
	}
	return r.build()
}
func (r *Repo) Run(ctx context.Context)         { <-ctx.Done() }
func (r *Repo) Finish() (Report, error)         { return Report{Problems: []string{errPending.Error()}}, nil }
func (r *Repo) Release([]Held) error            { return errPending }
func (r *Repo) SetAside([]Held) (string, error) { return "", errPending }
func (r *Repo) Mark(point int) error            { return nil }
func Undo(user *Real, state string, point, newPoint int, dryRun bool) ([]string, error) {
	return nil, nil
}
func (r *Repo) Handler(judge func(context.Context, Transfer) string) http.Handler {
	return http.NotFoundHandler()
}
func Helper() {}
