//go:build linux

package sandboxed_test

import "testing"

func TestAReopenedStoreIsNotTakenForTheEndOfARun(t *testing.T) {
	u := newUser(t)
	u.sh("mkdir ~/store")
	u.env = append(u.env, "ARGFENCE_STORE="+u.home+"/store/log.db")
	u.write("agent.sh", `post() { curl -s -d $1 https://api.example.org/notes; }; post 1; echo first-done; read; post 2; post 3; echo all-done; read`)
	s := u.onTerminal("argfence run --box --no-ask -- bash agent.sh")
	s.await("first-done")
	u.sh("cp -r ~/store ~/backup; rm -r ~/store; mv ~/backup ~/store")
	s.press("\r")
	s.await("all-done")
	out := u.sh("! argfence approve 1")
	u.wantIn(out, "the store was reopened", "make it again")
	u.wantNotIn(out, "has ended")
	s.press("\r")
	u.check(s.cmd.Wait())
}
