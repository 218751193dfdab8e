//go:build linux

package airlock

import (
	"errors"
	"time"
)

type Config struct {
	Workspace, State string
	Waits            func(path string) bool
	Wrote            func(path string, before, after []byte) error
	Tracked          func(path string) bool
	Exclude          []string
}
type Airlock struct{}
type Report struct {
	Changed   []string
	Waiting   []Held
	Conflicts []Aside
	Ignored   []string
}
type Held struct{ Path, Diff string }
type Aside struct{ Path, Kept string }
type Point struct {
	Number     int
	Time       time.Time
	Label      string
	IsRunStart bool
}
type Step struct{ Path, Action string }

var errUnbuilt = errors.New("the airlock is not built yet")

func Open(Config) (*Airlock, error)                           { return nil, errUnbuilt }
func (*Airlock) Dir() string                                  { return "" }
func (*Airlock) IsFirstRun() bool                             { return false }
func (*Airlock) Hidden() []string                             { return nil }
func (*Airlock) Flush() error                                 { return errUnbuilt }
func (*Airlock) Mark(label string) error                      { return errUnbuilt }
func (*Airlock) Changed() []string                            { return nil }
func (*Airlock) Finish() (Report, error)                      { return Report{}, errUnbuilt }
func (*Airlock) Release([]Held) error                         { return errUnbuilt }
func (*Airlock) SetAside([]Held) (string, error)              { return "", errUnbuilt }
func (*Airlock) Close() error                                 { return errUnbuilt }
func Points(state string) ([]Point, error)                    { return nil, errUnbuilt }
func Plan(workspace, state string, point int) ([]Step, error) { return nil, errUnbuilt }
func Undo(workspace, state string, point int) ([]Step, error) { return nil, errUnbuilt }
