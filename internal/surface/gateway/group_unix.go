//go:build unix

package gateway

import (
	"os/exec"
	"sync"
	"syscall"
)

// startGroup starts cmd in a new process group, and returns what kills the group.
//
// A shell leads the group, and kills it when the shell's input closes. The kernel closes that input
// however the gateway dies, so even grandchildren, such as those of npx, are ended. If there is no
// shell, cmd leads the group.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	guard := exec.Command("/bin/sh", "-c", `trap "" HUP INT TERM; read -r line; kill -s KILL 0`)
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil { // guard keeps it open until Wait
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leader := cmd
	if guard.Start() == nil {
		leader, cmd.SysProcAttr.Pgid = guard, guard.Process.Pid
	} else {
		dieWithParent(cmd.SysProcAttr)
	}
	kill = sync.OnceFunc(func() { // each of these fails only if there is nothing left to end
		if leader.Process != nil {
			_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		}
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // it may have left the group
		}
		_ = guard.Wait()
	})
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}
