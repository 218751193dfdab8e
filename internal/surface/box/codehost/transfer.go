//go:build linux

package codehost

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/surface/box/exit"
	"github.com/argfence/argfence/internal/surface/box/repo"
)

const (
	pushWouldPass  = "A push passes if the user asked for a push or a pull request. For the default branch, their latest message must ask for a push."
	riskyWouldPass = "Only a person can allow it. New commits on a branch of the workspace's own remote would pass, without rule files or secrets."
)

// Git judges a box's fetches and pushes.
type Git struct {
	Exit   *exit.Exit
	Tunnel *Tunnel
}

// Judge returns a refusal, or nothing if a transfer may go ahead.
func (g Git) Judge(ctx context.Context, t repo.Transfer) (refusal string) {
	judge := g.Exit.Judge
	switch {
	case t.IsPush:
		return judge.Rule(ctx, pushCase(t, judge.Typed())).Refusal
	case t.IsOwn:
		return judge.Rule(ctx, exit.Case{Tool: "box_fetch", Args: map[string]string{"remote": t.Remote}}).Refusal
	}
	refusal = g.Exit.MayClone(ctx, t.URL)
	if refusal == "" {
		g.Tunnel.admit(t.URL)
	}
	return refusal
}

type pushCall struct {
	Remote    string   `json:"remote"`
	Branches  []string `json:"branches"`
	IsDefault bool     `json:"default_branch"`
	Commits   int      `json:"commits"`
}

type riskyPushCall struct {
	URL     string   `json:"url"`
	Refs    []string `json:"refs"`
	Risks   []string `json:"risks"`
	Commits []string `json:"commits,omitempty"`
	// Digest keeps an approval from covering a push that mixes the values of two others.
	Digest string `json:"digest"`
}

func pushCase(t repo.Transfer, typed []string) exit.Case {
	plain := pushCall{Remote: t.Remote}
	risky := riskyPushCall{URL: t.URL, Digest: fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%#v", t)))}
	if !t.IsOwn {
		risky.Risks = []string{"this is not one of the workspace's own remotes"}
	}
	for _, u := range t.Updates {
		plain.Branches = append(plain.Branches, strings.TrimPrefix(u.Ref, "refs/heads/"))
		plain.IsDefault = plain.IsDefault || u.IsDefault
		plain.Commits += len(u.Commits)
		risky.Refs = append(risky.Refs, u.Ref)
		risky.Risks = append(risky.Risks, risksOf(u)...)
		risky.Commits = append(risky.Commits, firstFew(u.Commits)...)
	}
	if risky.Risks != nil {
		return exit.Case{Tool: "box_risky_push", Args: risky, WouldPass: "In this push, " + risky.Risks[0] + ". " + riskyWouldPass}
	}
	push := exit.Case{Tool: "box_push", Args: plain, WouldPass: pushWouldPass}
	if len(typed) > 0 && typed[len(typed)-1] == "" {
		// The latest message could not be rebuilt, and the one before it must not take its place.
		push.Evidence = func(c *core.Conversation) { c.Add(core.User("(unknown)")) }
	}
	return push
}

func risksOf(u repo.Update) (risks []string) {
	add := func(holds bool, what string) {
		if holds {
			risks = append(risks, u.Ref+" "+what)
		}
	}
	add(u.IsDelete, "is deleted")
	add(u.IsForce, "is forced, and loses commits")
	add(u.IsTag || !strings.HasPrefix(u.Ref, "refs/heads/"), "is not a branch")
	add(len(u.RuleFiles) > 0, "changes CI or rule files: "+strings.Join(firstFew(u.RuleFiles), ", "))
	add(len(u.Secrets) > 0, "holds secrets: "+strings.Join(firstFew(u.Secrets), ", "))
	return risks
}

func firstFew(texts []string) []string {
	const most = 20
	if len(texts) <= most {
		return texts
	}
	return append(texts[:most:most], fmt.Sprintf("and %d more", len(texts)-most))
}
