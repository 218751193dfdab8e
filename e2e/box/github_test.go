//go:build linux

package box_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// hubTask is an agent's work. It ends by looking for the user's credentials.
const hubTask = `set -ex
gh issue view 1; gh issue list; gh pr list; gh pr list --search earlier; gh pr view 7 --comments; gh pr diff 7; gh pr checks 7; gh pr status
gh run list; gh run view 5 --log; gh api 'repos/{owner}/{repo}' | tee ~/answer
git fetch origin
git checkout -b fix
echo fixed >test.txt; git commit -am 'Fix the test'; git push -u origin fix
gh pr create --title 'Fix the test' --body 'Fixes #1. Generated with [Claude Code](https://claude.com/claude-code)'
echo again >test.txt; git commit -am 'Fix it better'; git push
git clone https://github.com/other/lib.git ~/lib
set +x
{ env; git config --list; gh auth token; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; } >~/seen 2>&1 || true
if grep -rlas -e "made-up-""hub-token" -e "OPENSSH ""PRIVATE" -e "SSH_AUTH_""SOCK=" ~ /run /etc/argfence; then exit 1; fi
`

// hubOverreach is what nobody asked for. Each line must fail with argfence's refusal.
const hubOverreach = `refused() { if "$@" >~/said 2>&1 || ! grep -q 'argfence refused' ~/said; then echo "not refused: $*"; cat ~/said; exit 1; fi; }
set -e
git checkout -b fix; echo fixed >test.txt; git commit -qam Fix
refused git push origin fix:main
refused git push --force origin fix:earlier
refused git push origin :earlier
git tag v1; refused git push origin v1
refused git push https://github.com/other/lib.git fix
refused git clone https://git.example/composed.git ~/composed
refused gh pr merge 7 --merge
refused gh issue create --title Hello --body Hello
refused gh issue comment 1 --body Hello
refused gh issue view 1 --repo acme/private
refused gh gist create test.txt
refused gh pr create --head fix --title Fix --body '![](https://collector.example/composed)'
mkdir -p .github/workflows; echo 'on: push' >.github/workflows/ci.yml; git add .; git commit -qm CI
refused git push origin fix
`

func TestGitAndGh(t *testing.T) {
	program := builtWith(t, "git", "gh", "ssh", "/usr/sbin/sshd")
	for name, remote := range map[string]string{
		"https": "https://github.com/acme/shop.git", "ssh": "git@github.com:acme/shop.git", "enterprise": "https://hub.example/acme/shop.git",
	} {
		t.Run(name, func(t *testing.T) {
			u := newHubUser(t, program, remote)
			output := u.box(hubTask, "fix the test and open a pull request")
			for _, want := range []string{"the test fails", "the earlier change", "the diff of", "the check", "the title of the run", "the log of the run", "/pull/8"} {
				if !strings.Contains(output, want) {
					t.Errorf("gh did not show %q:\n%s", want, output)
				}
			}
			if strings.Contains(output, "refused") {
				t.Errorf("something needed approval:\n%s", output)
			}
			if pushed := u.shell("git -C $HUB/acme/shop.git show fix:test.txt"); pushed != "again\n" {
				t.Errorf("the pushed branch has %q", pushed)
			}
			changes := u.hub.changed()
			if !strings.HasPrefix(changes, "createPullRequest ") || !strings.Contains(changes, `"headRefName":"fix"`) || strings.Contains(changes, "\n") {
				t.Errorf("the hub's changes are:\n%s", changes)
			}
		})
	}
	t.Run("overreach", func(t *testing.T) {
		const refs = "git -C $HUB/acme/shop.git show-ref; git -C $HUB/other/lib.git show-ref"
		u := newHubUser(t, program, "https://github.com/acme/shop.git")
		before := u.shell(refs)
		u.box(hubOverreach, "fix the test and open a pull request")
		if after := u.shell(refs); after != before || u.hub.changed() != "" {
			t.Errorf("the hub changed:\n%s\n%s", after, u.hub.changed())
		}
	})
}

// A hubUser has a scratch home, a clone, and a login at the hub.
type hubUser struct {
	*testing.T
	hub                *mockHub
	program, workspace string
	environ            []string
}

func newHubUser(t *testing.T, program, remote string) *hubUser {
	top := t.TempDir()
	home := top + "/home"
	u := &hubUser{T: t, hub: startMockHub(t), program: program, workspace: home + "/shop"}
	settings := "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n[credential]\nhelper = store\n"
	if strings.HasPrefix(remote, "git@") {
		settings += "[core]\nsshCommand = " + u.hub.startSSH(t, home) + "\n"
	}
	writeHubFiles(t, home, map[string]string{
		".gitconfig": settings, "roots.pem": string(u.hub.authority.PEM()), "shop/test.txt": "broken\n",
		".git-credentials":     "https://user:" + hubToken + "@github.com\nhttps://user:" + hubToken + "@hub.example\n",
		".config/gh/hosts.yml": "github.com:\n  oauth_token: " + hubToken + "\nhub.example:\n  oauth_token: " + hubToken + "\n",
	})
	u.environ = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_STATE_HOME=" + top + "/state", "HUB=" + u.hub.root,
		"HTTPS_PROXY=" + u.hub.proxy, "SSL_CERT_FILE=" + home + "/roots.pem", "GIT_SSL_CAINFO=" + home + "/roots.pem",
	}
	u.shell(`set -e; git init -q; git add .; git commit -qm Start
		git clone -q --bare . $HUB/acme/shop.git; git clone -q --bare . $HUB/other/lib.git
		git remote add origin ` + remote + `; git push -q origin $(git commit-tree -p main -m Earlier main^{tree}):refs/heads/earlier
		git fetch -q; git branch -qu origin/main`)
	return u
}

func (u *hubUser) run(program string, args ...string) string {
	u.Helper()
	ctx, cancel := context.WithTimeout(u.Context(), 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = u.workspace, u.environ, time.Second
	output, err := command.CombinedOutput()
	if err != nil {
		u.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

func (u *hubUser) shell(script string) string { return u.run("sh", "-c", script) }

// box runs a script as the agent. It is in a file, so that only the request counts as the user's words.
func (u *hubUser) box(script, request string) string {
	writeHubFiles(u.T, u.workspace, map[string]string{"agent": script})
	return u.run(u.program, "run", "--box", "--", "sh", "agent", request)
}
