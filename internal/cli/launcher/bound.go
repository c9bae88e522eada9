//go:build linux || freebsd

package launcher

import (
	"os/exec"
	"runtime"
	"syscall"
)

// runBound runs cmd so that it dies with this process, even if that is killed outright.
func runBound(cmd *exec.Cmd) error {
	// Linux sends the signal when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd.Run()
}
