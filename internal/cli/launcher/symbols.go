package launcher

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// platformName matches the start files and libraries of C and C++, whose start-up code sets no locale and starts no thread.
var platformName = regexp.MustCompile(`^(([rS]?crt1|crt[in]|crt(begin|end)[ST]?|clang_rt\.crt(begin|end).*)\.o|` +
	`(ld-(linux|musl).*|ld64|lib(c|c_nonshared|m|m-[0-9.]+|mvec|pthread|dl|rt|util|gcc|gcc_s|gcc_eh|atomic|unwind|stdc\+\+|supc\+\+|c\+\+|c\+\+abi|clang_rt\.builtins.*))\.(a|so[0-9.]*))$`)

// commonName matches those of them that a project may give a library of its own too.
var commonName = regexp.MustCompile(`^lib(c|m|pthread|dl|rt|util)\.`)

// isPlatformFile reports whether a file is one of the platform's own. One with a common name must lie with the C library.
func isPlatformFile(path string) bool {
	folder, name := filepath.Split(path)
	isBeside := func(landmark string) bool { return isRegularFile(filepath.Join(folder, landmark)) }
	return platformName.MatchString(name) &&
		(!commonName.MatchString(name) || slices.ContainsFunc([]string{"crt1.o", "crt0.o", "libc.so.6"}, isBeside))
}

// symbolsOf returns the names that native files, and the shared libraries that they load, define or
// import. It leaves out the platform's own, and fails if it cannot read any other.
func symbolsOf(inputs []linkInput) ([]string, error) {
	s := symbolSearch{archives: map[string][]member{}, seen: map[string]bool{}}
	for _, in := range inputs {
		if dir := filepath.Dir(in.path); !slices.Contains(s.folders, dir) {
			s.folders = append(s.folders, dir)
		}
	}
	for _, in := range inputs {
		if isPlatformFile(in.path) {
			continue
		}
		read := s.readFile
		if in.member != "" {
			read = func(path string) error { return s.readMember(path, in.member) }
		}
		if err := read(in.path); err != nil {
			return nil, err
		}
	}
	return s.names, nil
}

type symbolSearch struct {
	folders  []string // in which the link has found its inputs, and the run paths of those
	archives map[string][]member
	seen     map[string]bool // shared libraries, by the names under which they are loaded
	names    []string
}

var errNotFound = errors.New("a native file is not where the link's others are")

func (s *symbolSearch) readFile(path string) error {
	f, err := elf.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(s.addRunPaths(f, filepath.Dir(path)), s.read(f), f.Close())
}

// addRunPaths adds the folders in which a shared library tells the loader to look.
func (s *symbolSearch) addRunPaths(f *elf.File, origin string) error {
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, err := f.DynString(tag)
		if err != nil {
			return err
		}
		for _, list := range lists {
			s.folders = append(s.folders, strings.Split(strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin).Replace(list), ":")...)
		}
	}
	return nil
}

// readMember reads every member of that name, since an archive may have several.
func (s *symbolSearch) readMember(archive, name string) error {
	if s.archives[archive] == nil {
		data, err := os.ReadFile(archive)
		if err != nil {
			return err
		}
		if s.archives[archive], err = readArchive(data); err != nil {
			return err
		}
	}
	result := errNotFound
	for _, m := range s.archives[archive] {
		if filepath.Base(m.name) != filepath.Base(name) {
			continue
		}
		contents, err := m.read(archive)
		if err != nil {
			return err
		}
		f, err := elf.NewFile(bytes.NewReader(contents))
		if err != nil {
			return err
		}
		if result = s.read(f); result != nil {
			break
		}
	}
	return result
}

func (s *symbolSearch) read(f *elf.File) error {
	list := f.Symbols
	if f.Type == elf.ET_DYN {
		list = f.DynamicSymbols
	}
	symbols, err := list()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	for _, symbol := range symbols {
		s.names = append(s.names, symbol.Name)
	}
	needed, err := f.ImportedLibraries()
	for _, name := range needed {
		if err == nil && !s.seen[name] && (!platformName.MatchString(name) || commonName.MatchString(name)) {
			s.seen[name] = true
			err = s.readLibrary(name)
		}
	}
	return err
}

// readLibrary reads every file of that name, since the loader may choose any.
func (s *symbolSearch) readLibrary(name string) error {
	result := errNotFound
	for _, folder := range s.folders {
		if path := filepath.Join(folder, name); isRegularFile(path) {
			if isPlatformFile(path) {
				result = nil
			} else if result = s.readFile(path); result != nil {
				break
			}
		}
	}
	return result
}
