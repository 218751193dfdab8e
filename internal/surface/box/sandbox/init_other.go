//go:build !linux

package sandbox

// Init does nothing, because only Linux has a box.
func Init() {}
