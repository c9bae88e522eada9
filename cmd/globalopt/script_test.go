package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

const root = "../.."

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"globalopt": main}) }

type testKey struct{}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(root, "testdata/script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			env.Setenv("PATH", filepath.Join(env.WorkDir, ".tools")+string(os.PathListSeparator)+env.Getenv("PATH"))
			if home, err := os.UserHomeDir(); err == nil { // a script has a home of its own
				env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
			}
			copyExample := func(name string) error {
				return os.CopyFS(filepath.Join(env.WorkDir, name), os.DirFS(filepath.Join(root, "examples", name)))
			}
			return errors.Join(copyExample("tables"), copyExample("firmware"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"need": need, "crates": crates, "builds": builds, "exits": exits, "distccd": distccd,
		},
	})
}

// need makes tools available under their plain names: need clang cmake
func need(ts *testscript.TestScript, _ bool, tools []string) {
	ts.Check(linkTools(ts.Value(testKey{}).(testing.TB), ts.MkAbs(".tools"), tools...))
}

// crates asks for the sources of Rust crates, where Debian puts them: crates once_cell
func crates(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		if found, _ := filepath.Glob("/usr/share/cargo/registry/" + name + "-*"); found == nil {
			oracle.Missing(ts.Value(testKey{}).(testing.TB), "the crate "+name)
		}
	}
}

// builds asks for what a compiler's flags need, such as a sanitizer's library: builds clang -fsanitize=address
func builds(ts *testscript.TestScript, _ bool, args []string) {
	oracle.NeedBuild(ts.Value(testKey{}).(testing.TB), args[0], args[1:]...)
}

func linkTools(t testing.TB, dir string, tools ...string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, tool := range tools {
		if err := os.Symlink(oracle.Tool(t, tool), filepath.Join(dir, tool)); err != nil {
			return err
		}
	}
	return nil
}

// exits is exec for a command that must end with a given code: exits 2 globalopt missing.ll
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(interface{ ExitCode() int }); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
