//go:build !linux && !freebsd

package relay

import "os/exec"

// bind does nothing on this system: if this process is killed outright, the command runs on.
func bind(*exec.Cmd) (release func()) { return func() {} }
