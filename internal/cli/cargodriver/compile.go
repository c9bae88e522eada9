package cargodriver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/globalopt/globalopt/internal/relay"
)

// compile stands between cargo and rustc.
func (b Build) compile(ctx context.Context, command []string) error {
	c := parseRustc(command[1:])
	if b.Wrapper != "" {
		command = slices.Insert(command, 0, b.Wrapper)
	}
	if !c.linksProgram() {
		return runPlain(ctx, command)
	}
	result := outcome{Failure: c.obstacle()}
	if result.Failure == "" {
		var err error
		if result, err = b.compileFolded(ctx, c, command); err != nil {
			return err
		}
	}
	name := c.last("--crate-name")
	switch {
	case result.Rejection != "":
		return fmt.Errorf("%s: %s", name, result.Rejection)
	case result.Failure != "" && b.IsStrict:
		return fmt.Errorf("%s cannot be folded: %s", name, result.Failure)
	case result.Failure != "":
		fmt.Fprintf(os.Stderr, "globalopt: warning: %s is not folded: %s\n", name, result.Failure)
	}
	if !result.IsLinked {
		if err := runPlain(ctx, command); err != nil {
			return err
		}
	}
	if b.WantsReports && result.Report != nil {
		path := c.stem() + ".globalopt.json"
		if err := writeJSON(path, result.Report); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, reportMark+path)
	}
	return dependOnKey(c.stem() + ".d")
}

func runPlain(ctx context.Context, command []string) error {
	return relay.Run(inheriting(exec.CommandContext(ctx, command[0], command[1:]...)))
}

// compileFolded runs rustc with this program as its linker. It shows rustc's messages only if no other run is to follow.
func (b Build) compileFolded(ctx context.Context, c rustcCommand, command []string) (result outcome, _ error) {
	folder, err := os.MkdirTemp(c.last("--out-dir"), "globalopt-") // where programs may be run
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // the build's result does not depend on it
	l := link{
		Folder: folder, Program: c.last("--crate-name"),
		Level: cmp.Or(c.last("-Copt-level"), "0"), IsStatic: c.last("-Crelocation-model") == "static",
		IsStripped: cmp.Or(c.last("-Cstrip"), "none") != "none" && !b.WantsReports,
	}
	if c["-O"] != nil {
		l.Level = "3"
	}
	cmd, err := l.rustc(ctx, c.last("-Clinker"), command)
	if err != nil {
		return outcome{Failure: err.Error()}, nil
	}
	var messages bytes.Buffer
	cmd.Stderr = &messages
	err = relay.Run(cmd)
	wasAsked := readJSON(l.outcomePath(), &result) == nil
	switch {
	case relay.WasInterrupted(err):
		return result, err
	case !wasAsked && (err == nil || bytes.Contains(messages.Bytes(), []byte("linking with"))):
		return outcome{Failure: "rustc runs another linker than cc; name it with -C linker"}, nil
	case !wasAsked || result.IsLinked && err == nil:
		_, failure := messages.WriteTo(os.Stderr)
		return result, errors.Join(err, failure)
	case result.IsLinked:
		result = outcome{Failure: "the folded program does not link"}
	}
	return result, nil
}

// rustc returns the command that leaves the merged module unoptimized. A script that runs this program
// takes the linker's name, from which rustc tells what arguments to give it.
func (l link) rustc(ctx context.Context, linker string, command []string) (*exec.Cmd, error) {
	l.Linker = cmp.Or(linker, "cc")
	standIn := filepath.Join(l.Folder, filepath.Base(l.Linker))
	if err := os.WriteFile(standIn, []byte("#!/bin/sh\nexec \"$"+wrapperVariable+"\" \"$@\"\n"), 0o777); err != nil {
		return nil, err
	}
	settings, err := json.Marshal(l)
	if err != nil {
		return nil, err
	}
	args := slices.Concat(command[1:], []string{"-Clinker-plugin-lto", "-Cno-prepopulate-passes"})
	if linker != "" {
		args = append(args, "-Clinker="+standIn)
	}
	cmd := inheriting(exec.CommandContext(ctx, command[0], args...))
	cmd.Env = append(os.Environ(), linkVariable+"="+string(settings), "PATH="+l.Folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd, nil
}

// dependOnKey adds to rustc's list of a program's inputs, so that cargo links it again for other flags.
func dependOnKey(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "\n# env-dep:%s=%s\n", keyVariable, os.Getenv(keyVariable))
	return errors.Join(err, f.Close())
}
