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

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/cli/toolchain"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// standardStream is the file name that stands for standard input or output.
const standardStream = "-"

// An input is a module as it was read.
type input struct {
	name string // for messages
	raw  []byte // text or bitcode
	text []byte
}

func (in *input) source() globalopt.Source { return globalopt.Source{Name: in.name, Text: in.text} }

// read reads a file of text or bitcode, but does not parse it.
func read(ctx context.Context, path string) (*input, error) {
	in := &input{name: path}
	var err error
	if path == standardStream {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return nil, errors.New("no input: name a file, or pipe a module to standard input\nRun 'globalopt --help' for usage")
		}
		in.name = "<stdin>"
		in.raw, err = readAll(os.Stdin, irtext.MaxFileSize)
	} else {
		in.raw, err = readFile(path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", in.name, err)
	}
	in.text = bytes.TrimPrefix(in.raw, []byte("\ufeff")) // LLVM's tools reject a byte order mark
	if toolchain.IsBitcode(in.raw) {
		if in.text, err = toolchain.Disassemble(ctx, in.raw); err != nil {
			return nil, fmt.Errorf("%s: %w", in.name, err)
		}
	}
	return in, nil
}

// explainSource replaces the syntax error of a file that is not meant to be IR.
func explainSource(err error) error {
	bad, ok := errors.AsType[*globalopt.InputError](err)
	if !ok {
		return err
	}
	path := bad.Position.File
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
	data, err := readAll(f, irtext.MaxFileSize)
	return data, errors.Join(err, f.Close())
}

var errTooLarge = errors.New("it is larger than the limit of 2 GiB")

// readAll reads f into a buffer of its size, unless it has more than limit bytes.
func readAll(f *os.File, limit int64) ([]byte, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, errTooLarge
	}
	// A pipe does not tell its size. What outgrows the buffer waits on disk until that is known.
	const shareInMemory = 128
	room := max(info.Size(), limit/shareInMemory)
	buffer := make([]byte, info.Size()+bytes.MinRead)
	preferLargePages(buffer)
	head := bytes.NewBuffer(buffer[:0])
	if n, err := head.ReadFrom(io.LimitReader(f, room+1)); err != nil || n <= room {
		return head.Bytes(), err
	}
	return readThroughFile(head.Bytes(), f, limit)
}

// readThroughFile returns head followed by the rest, unless that is more than limit bytes.
func readThroughFile(head []byte, rest io.Reader, limit int64) ([]byte, error) {
	spool, err := os.CreateTemp("", "globalopt-")
	if err != nil {
		return nil, errors.New("it needs a temporary file: " + err.Error())
	}
	// Where an open file can be removed, doing so now leaves nothing behind after a signal.
	if os.Remove(spool.Name()) != nil {
		defer func() { _ = os.Remove(spool.Name()) }()
	}
	defer func() { _ = spool.Close() }()
	room := limit - int64(len(head))
	n, err := io.Copy(spool, io.LimitReader(rest, room+1))
	if err != nil {
		return nil, err
	} else if n > room {
		return nil, errTooLarge
	}
	data := make([]byte, int64(len(head))+n)
	_, err = spool.ReadAt(data[copy(data, head):], 0)
	return data, err
}
