//go:build !linux

package repo

// Helper does nothing, since the box exists only on Linux.
func Helper() {}
