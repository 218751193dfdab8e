//go:build linux

package sandbox

import (
	"encoding/binary"
	"fmt"
	"runtime"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// These are offsets in the kernel's struct seccomp_data. Both supported processors are little-endian,
// so an argument's offset gives its low 32 bits, which are all that the kernel reads of these arguments.
const (
	numberOffset = 0
	archOffset   = 4
	firstOffset  = 16
	secondOffset = 24
)

const x32Bit = 0x40000000

// seccompFilter returns the filter in the form that bubblewrap loads.
func seccompFilter() ([]byte, error) {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return nil, fmt.Errorf("the box runs on amd64 and arm64, not on %s", runtime.GOARCH)
	}
	raw, err := bpf.Assemble(seccompProgram(arch))
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.LittleEndian, raw)
}

// seccompProgram refuses what namespaces do not confine. It allows new namespaces and mounts,
// which the clients' own sandboxes need.
func seccompProgram(arch uint32) []bpf.Instruction {
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	fail := func(errno unix.Errno) bpf.Instruction {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	load := func(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }
	// when runs a block, which must return, if the loaded word is one of the values.
	when := func(values []uint32, block ...bpf.Instruction) []bpf.Instruction {
		var tests []bpf.Instruction
		for i, value := range values {
			tests = append(tests, bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipTrue: uint8(len(values) - i)})
		}
		tests = append(tests, bpf.Jump{Skip: uint32(len(block))})
		return append(tests, block...)
	}

	// Another ABI numbers its calls differently, and so would pass the rules below.
	program := []bpf.Instruction{
		load(archOffset),
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: arch, SkipTrue: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS},
		load(numberOffset),
		bpf.JumpIf{Cond: bpf.JumpGreaterOrEqual, Val: x32Bit, SkipFalse: 1},
		fail(unix.ENOSYS),
	}
	// Programs take ENOSYS to mean an older kernel, and fall back. io_uring makes sockets unseen by this filter.
	program = append(program, when([]uint32{
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
		unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT,
	}, fail(unix.ENOSYS))...)

	terminal := []bpf.Instruction{load(secondOffset)}
	terminal = append(terminal, when([]uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCSETD, unix.TIOCCONS}, fail(unix.EPERM))...)
	program = append(program, when([]uint32{unix.SYS_IOCTL}, append(terminal, allow)...)...)

	// A network namespace confines these families. Others, such as AF_VSOCK, reach past it.
	families := []bpf.Instruction{load(firstOffset)}
	families = append(families, when([]uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}, allow)...)
	program = append(program, when([]uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}, append(families, fail(unix.EAFNOSUPPORT))...)...)
	return append(program, allow)
}
