//go:build aix || linux || solaris

package launch

import "golang.org/x/sys/unix"

const getTermios = unix.TCGETS
