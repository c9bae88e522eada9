//go:build linux || freebsd

package relay

import (
	"os/exec"
	"runtime"
	"syscall"
)

// bind makes cmd die with this process, which covers the one signal that cannot be passed on.
// The goroutine that calls it must start cmd, and call release once cmd has ended.
func bind(cmd *exec.Cmd) (release func()) {
	// Linux sends the signal when the thread that started the child ends.
	runtime.LockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return runtime.UnlockOSThread
}
