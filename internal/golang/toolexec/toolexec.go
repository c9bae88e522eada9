// Package toolexec stands between the go command and its compiler and linker.
//
// What it adds to a compilation depends on that package alone, and all that depends on the whole
// program happens in the link. Both tools report a version of their own, so the go command's cache
// keeps these builds apart from plain ones and redoes the link when any package changes.
package toolexec

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/relay"
)

// compileFormat must change whenever what is added to a compilation does, if only by a field of what is
// attached. Unlike the identity of the executable, it spares users a rebuild of every package with each release.
const compileFormat = "17"

// A Tool is one invocation that the go command asks for.
type Tool struct {
	Options        Options
	Path           string
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs the tool. If that fails by itself the error is an [*exec.ExitError].
func (t Tool) Run(ctx context.Context) error {
	name := strings.TrimSuffix(filepath.Base(t.Path), ".exe")
	switch {
	case name != "compile" && name != "link":
		return t.exec(ctx, t.Args)
	case slices.Equal(t.Args, []string{"-V=full"}):
		return t.version(ctx, name)
	case name == "compile":
		return t.compile(ctx)
	}
	return t.link(ctx)
}

func (t Tool) exec(ctx context.Context, args []string) error {
	cmd := exec.CommandContext(ctx, t.Path, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.Stdin, t.Stdout, t.Stderr
	return relay.Run(cmd)
}

// try runs the tool and passes on its output only if it succeeds.
func (t Tool) try(ctx context.Context, args []string) error {
	var stdout, stderr bytes.Buffer
	quiet := Tool{Path: t.Path, Stdout: &stdout, Stderr: &stderr}
	if err := quiet.exec(ctx, args); err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(append(stdout.Bytes(), stderr.Bytes()...)))
	}
	_, outErr := stdout.WriteTo(t.Stdout)
	_, errErr := stderr.WriteTo(t.Stderr)
	return errors.Join(outErr, errErr)
}

func (t Tool) version(ctx context.Context, name string) error {
	line, err := exec.CommandContext(ctx, t.Path, t.Args...).Output()
	if err != nil {
		return err
	}
	id := sha256.Sum256([]byte(compileFormat + string(gc.Checker()) + gc.RuntimeFile + gc.FirstUseFile + gc.TrieFile))
	if name == "link" {
		if id, err = executableID(); err != nil {
			return err
		}
		id = sha256.Sum256(fmt.Append(id[:], t.Options.Args()))
	}
	_, err = fmt.Fprintf(t.Stdout, "%s globalopt=%x\n", bytes.TrimSpace(line), id[:12])
	return err
}

// executableID is needed twice in every build. Two checksums tell versions apart as well as a digest of
// the file would, and take a tenth of the time.
func executableID() (id digest, err error) {
	path, err := os.Executable()
	if err != nil {
		return id, err
	}
	file, err := os.Open(path)
	if err != nil {
		return id, err
	}
	first, second := crc32.NewIEEE(), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(io.MultiWriter(first, second), file)
	return keyOf(size, first.Sum32(), second.Sum32()), errors.Join(err, file.Close())
}

// architecture returns what the go command is building for. It gives its tools all of `go env`.
func architecture() string { return cmp.Or(os.Getenv("GOARCH"), runtime.GOARCH) }

// targetOf returns the target, given the arguments of the linker if that is the tool.
func targetOf(args []string) (source.Target, error) {
	release, err := gc.ParseRelease(os.Getenv("GOVERSION"))
	target := source.NewTarget(release, architecture(), os.Getenv("GOAMD64"))
	for _, assignment := range flagValues(args, "X") {
		name, _, _ := strings.Cut(assignment, "=")
		target.LinkerSet = append(target.LinkerSet, name)
	}
	return target, err
}

// flagValues returns what a tool's arguments give a flag, in either spelling.
func flagValues(args []string, name string) (values []string) {
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case flag != "-"+name && flag != "--"+name:
		case joined:
			values = append(values, value)
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}

// flagValue returns the value that counts, which is the last.
func flagValue(args []string, name string) string {
	values := append([]string{""}, flagValues(args, name)...)
	return values[len(values)-1]
}

// An importConfig is the file that tells a tool where packages are.
type importConfig struct {
	text    string
	command string            // the path of the main package
	module  string            // the main one
	paths   []string          // in the order of the file
	files   map[string]string // by path
	renamed map[string]string // paths by their spelling in the source
}

func readImportConfig(args []string) (*importConfig, error) {
	text, err := os.ReadFile(flagValue(args, "importcfg"))
	c := &importConfig{text: string(text), files: map[string]string{}, renamed: map[string]string{}}
	for line := range strings.Lines(c.text) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch key, value, _ := strings.Cut(rest, "="); verb {
		case "packagefile":
			c.paths, c.files[key] = append(c.paths, key), value
		case "modinfo":
			c.command, c.module = mainPaths(rest)
		case "importmap":
			c.renamed[key] = value
		}
	}
	return c, err
}
