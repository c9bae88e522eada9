//go:build !linux

package relay

import "os/exec"

func dieWithParent(*exec.Cmd) {}
