package gateway

import (
	"os/exec"
	"reflect"
	"runtime"
	"sync"

	"golang.org/x/sys/windows"
)

// startGroup starts cmd in a job that ends with its last handle, and returns what kills the job.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	kill = sync.OnceFunc(func() { _ = windows.CloseHandle(job) })
	err = killOnClose(job)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	_ = cmd.Process.WithHandle(func(handle uintptr) { err = windows.AssignProcessToJobObject(job, windows.Handle(handle)) }) // Windows always has one
	if err != nil {
		kill()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	return kill, nil
}

// killOnClose makes Windows end the job's processes when its last handle closes, even if argfence crashes.
func killOnClose(job windows.Handle) error {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	// The system call takes an address as a number, so the limits must stay in place until it returns.
	var pinner runtime.Pinner
	pinner.Pin(limits)
	defer pinner.Unpin()
	address := reflect.ValueOf(limits).Pointer()
	size := reflect.TypeOf(*limits).Size()
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, address, uint32(size))
	return err
}
