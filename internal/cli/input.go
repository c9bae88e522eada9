package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/globalopt/globalopt/internal/ll"
	"github.com/globalopt/globalopt/internal/toolchain"
)

// standardStream is the file name that stands for standard input or output.
const standardStream = "-"

// An input is a module as it was read.
type input struct {
	name string // for messages
	raw  []byte // text or bitcode
	text []byte
	file *ll.File
}

// read reads a file of text or bitcode, but does not parse it.
func read(ctx context.Context, path string) (*input, error) {
	in := &input{name: path}
	var err error
	if path == standardStream {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return nil, errors.New("no input: name a file, or pipe a module to standard input\nRun 'globalopt --help' for usage")
		}
		in.name = "<stdin>"
		in.raw, err = readAll(os.Stdin)
	} else {
		in.raw, err = readFile(path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", in.name, err)
	}
	in.text = in.raw
	if toolchain.IsBitcode(in.raw) {
		if in.text, err = toolchain.Disassemble(ctx, in.raw); err != nil {
			return nil, fmt.Errorf("%s: %w", in.name, err)
		}
	}
	return in, nil
}

// load reads and parses a file.
func load(ctx context.Context, path string) (*input, error) {
	in, err := read(ctx, path)
	if err != nil {
		return nil, err
	}
	if in.file, err = ll.Parse(in.name, in.text); err != nil {
		return nil, explainSource(path, err)
	}
	return in, nil
}

// explainSource replaces the syntax error of a file that is not meant to be IR.
func explainSource(path string, err error) error {
	switch filepath.Ext(path) {
	case ".c", ".cc", ".cpp", ".cxx":
		return fmt.Errorf("%s is source code, not LLVM IR; compile it with clang -S -emit-llvm, or use globalopt cc", path)
	case ".rs":
		return fmt.Errorf("%s is source code, not LLVM IR; compile it with rustc --emit=llvm-ir", path)
	case ".go":
		return fmt.Errorf("%s is source code, not LLVM IR; build it with globalopt go build", path)
	}
	return err
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := readAll(f)
	return data, errors.Join(err, f.Close())
}

// readAll reads f into a buffer of its size, unless it is larger than any module may be.
func readAll(f *os.File) ([]byte, error) {
	tooLarge := errors.New("it is larger than the limit of 2 GiB")
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > ll.MaxFileSize {
		return nil, tooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if n, err := buffer.ReadFrom(io.LimitReader(f, ll.MaxFileSize+1)); err != nil {
		return nil, err
	} else if n > ll.MaxFileSize {
		return nil, tooLarge
	}
	return buffer.Bytes(), nil
}
