//go:build !linux

package process

import "syscall"

// Attributes puts a child in its own process group, so that Ctrl-C reaches only
// the parent, which stops its children in order.
func Attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
