//go:build unix && !linux

package gateway

import "syscall"

// dieWithParent does nothing: these systems always have a shell to guard the group.
func dieWithParent(*syscall.SysProcAttr) {}
