//go:build !linux && !freebsd

package launcher

import "os/exec"

// runBound runs cmd. If this process is killed outright, a stage runs on, but into the scratch folder.
func runBound(cmd *exec.Cmd) error { return cmd.Run() }
