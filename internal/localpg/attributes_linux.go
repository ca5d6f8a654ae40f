package localpg

import "syscall"

// ChildAttributes puts a child in its own process group, so that Ctrl-C reaches only
// the parent, which stops its children in order. If the parent dies, so does the child.
func ChildAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGQUIT}
}
