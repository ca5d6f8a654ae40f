//go:build !linux

package localpg

import "syscall"

// ChildAttributes puts a child in its own process group, so that Ctrl-C reaches only
// the parent, which stops its children in order.
func ChildAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
