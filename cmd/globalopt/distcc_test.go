package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// distccd starts a server on a free loopback port and points the script's distcc at it alone.
func distccd(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	address := listener.Addr().(*net.TCPAddr)
	ts.Check(listener.Close())

	// Started by root, the server becomes another user, who must reach the program and the list.
	dir, err := os.MkdirTemp("", "distccd-")
	ts.Check(err)
	ts.Defer(func() { ts.Check(os.RemoveAll(dir)) })
	ts.Check(os.Chmod(dir, 0o755))
	self, err := os.Executable()
	ts.Check(err)
	binary, err := os.ReadFile(self)
	ts.Check(err)
	program, list := filepath.Join(dir, "globalopt"), filepath.Join(dir, "commands")
	ts.Check(os.WriteFile(program, binary, 0o755))
	ts.Check(os.WriteFile(list, []byte(program+"\n"), 0o644))

	server := exec.Command(ts.MkAbs(".tools/distccd"), "--daemon", "--no-detach", "--no-fork", "--log-stderr",
		"--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", strconv.Itoa(address.Port))
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "DISTCC_CMDLIST=" + list}
	server.Stderr, err = os.Create(ts.MkAbs("distccd.log"))
	ts.Check(err)
	ts.Check(server.Start())
	ts.Defer(func() {
		ts.Check(server.Process.Kill())
		_ = server.Wait() // reports the kill
	})
	awaitServer(ts, address.String())
	ts.Setenv("DISTCC_HOSTS", address.String())
	ts.Setenv("DISTCC_FALLBACK", "0")
	ts.Setenv("DISTCC_DIR", ts.MkAbs("."))
}

func awaitServer(ts *testscript.TestScript, address string) {
	for range 600 {
		if connection, err := net.Dial("tcp", address); err == nil {
			ts.Check(connection.Close())
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("distccd does not answer:\n%s", ts.ReadFile("distccd.log"))
}
