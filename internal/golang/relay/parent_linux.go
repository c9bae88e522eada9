package relay

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the one signal that cannot be passed on.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
