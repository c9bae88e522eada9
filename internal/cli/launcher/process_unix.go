//go:build unix

package launcher

import (
	"os"
	"os/exec"
	"syscall"
)

// passThrough replaces this process, so that signals and make's job server reach the command.
func (p process) passThrough() (int, error) {
	path, err := exec.LookPath(p.args[0])
	if err == nil {
		if p.env == nil {
			p.env = os.Environ()
		}
		err = syscall.Exec(path, p.args, p.env)
	}
	return 0, cannotRun(p.args[0], err)
}
