// Package cargodriver runs cargo with each Rust program folded at its link.
//
// A routine that runs once may be spread over many crates, the standard library among them. So cargo is
// asked for fat link-time optimization, for which rustc merges them into one module. This program then
// has two more parts to play. As the wrapper of rustc it has that module left as bitcode. As the linker
// it folds the module, compiles it with LLVM's tools, and hands the object to the real linker.
//
// If nothing folds, or anything is unusual, cargo's own rustc command runs and has the last word.
package cargodriver

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/relay"
	"github.com/globalopt/globalopt/report"
)

// The variables by which the three parts find one another.
const (
	buildVariable   = "GLOBALOPT_CARGO"      // a Build
	keyVariable     = "GLOBALOPT_CARGO_KEY"  // changes when a program must be linked again
	linkVariable    = "GLOBALOPT_CARGO_LINK" // a link
	wrapperVariable = "RUSTC_WORKSPACE_WRAPPER"
)

// reportMark starts a line of rustc's messages that names a report. Cargo repeats it for a program that is up to date.
const reportMark = "globalopt-report: "

// A Build is what all the processes of one cargo command are told.
type Build struct {
	Flags    []string // for folding
	IsStrict bool     // a program that cannot be folded fails the build

	WantsReports bool
	Wrapper      string // the user's own wrapper of rustc, if any
}

// Run runs cargo with arguments that start with its subcommand, or with rustup's +toolchain and then that.
func (b Build) Run(ctx context.Context, args []string) error {
	cmd, err := b.command(ctx, args)
	if err != nil {
		return err
	}
	return relay.Run(cmd)
}

// Reports is [Build.Run] with debug information. It returns the report of each program.
func (b Build) Reports(ctx context.Context, args []string) (reports []*report.Report, _ error) {
	b.WantsReports = true
	cmd, err := b.command(ctx, args)
	if err != nil {
		return nil, err
	}
	messages, sink := io.Pipe()
	cmd.Stderr = sink
	go func() { sink.CloseWithError(relay.Run(cmd)) }()
	var paths []string
	for lines := bufio.NewReader(messages); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if path, isMarked := strings.CutPrefix(line, reportMark); isMarked {
			paths = append(paths, strings.TrimSpace(path))
		} else {
			_, _ = io.WriteString(os.Stderr, line) // a failure there has nowhere to be reported
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.Sort(paths)
	for _, path := range paths {
		r := &report.Report{}
		if err := readJSON(path, r); err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return reports, nil
}

// command relies on cargo to keep plain and folded builds apart: the profile and the wrapper's path
// are both part of the names that it gives its files.
func (b Build) command(ctx context.Context, args []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(self)
	if err != nil {
		return nil, err
	}
	if b.Wrapper = os.Getenv(wrapperVariable); b.Wrapper == self { // a program under `cargo run` has run us again
		b.Wrapper = ""
	}
	settings, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	var config []string
	for _, profile := range profilesIn(args) {
		if config = append(config, "--config", fmt.Sprintf(`profile.%q.lto="fat"`, profile)); b.WantsReports {
			config = append(config, "--config", fmt.Sprintf("profile.%q.debug=true", profile))
		}
	}
	afterVerb := 1
	if strings.HasPrefix(args[0], "+") {
		afterVerb++
	}
	cmd := inheriting(exec.CommandContext(ctx, "cargo", slices.Insert(slices.Clone(args), afterVerb, config...)...))
	key := sha256.Sum256(fmt.Append(settings, info.Size(), info.ModTime().UnixNano()))
	cmd.Env = append(os.Environ(), wrapperVariable+"="+self, buildVariable+"="+string(settings), fmt.Sprintf("%s=%x", keyVariable, key[:12]))
	return cmd, nil
}

// profilesIn returns the profiles that a command may use.
func profilesIn(args []string) []string {
	profiles := []string{"dev", "test", "release", "bench"}
	for i, arg := range args {
		if name, ok := strings.CutPrefix(arg, "--profile="); ok {
			profiles = append(profiles, name)
		} else if arg == "--profile" && i+1 < len(args) {
			profiles = append(profiles, args[i+1])
		} else if arg == "--" {
			break
		}
	}
	return profiles
}

// A Folder folds the merged module of a program. It returns the same text if nothing folds.
// [ErrRejected] fails the build, and after any other error the original is compiled.
type Folder func(ctx context.Context, flags []string, program string, text []byte) ([]byte, *report.Report, error)

// ErrRejected says that a program does not meet what its build requires.
var ErrRejected = errors.New("the program is rejected")

// IsTool reports whether cargo or rustc has started this process, with these arguments.
func IsTool(args []string) bool {
	return os.Getenv(linkVariable) != "" || os.Getenv(buildVariable) != "" && len(args) > 0 && IsRustc(args[0])
}

// IsRustc reports whether a path is that of Rust's compiler.
func IsRustc(path string) bool {
	return strings.TrimSuffix(filepath.Base(path), ".exe") == "rustc" || path != "" && path == os.Getenv("RUSTC")
}

// RunTool plays the part for which [IsTool] holds.
func RunTool(ctx context.Context, args []string, fold Folder) error {
	var b Build
	if err := json.Unmarshal([]byte(os.Getenv(buildVariable)), &b); err != nil {
		return fmt.Errorf("%s: %w", buildVariable, err)
	}
	if os.Getenv(linkVariable) == "" {
		return b.compile(ctx, args)
	}
	l := link{build: b}
	if err := json.Unmarshal([]byte(os.Getenv(linkVariable)), &l); err != nil {
		return fmt.Errorf("%s: %w", linkVariable, err)
	}
	return l.run(ctx, args, fold)
}

func inheriting(cmd *exec.Cmd) *exec.Cmd {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

func writeJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
