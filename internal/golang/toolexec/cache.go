package toolexec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/cache"
	"github.com/shamaton/msgpack/v3"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
)

// A digest is the SHA-256 of some bytes, by which the go command's cache names them.
type digest = [sha256.Size]byte

// A store is the go command's own cache, which that command trims and cleans. An entry is whole or
// is not found, whatever other builds are doing. A store that cannot be used finds nothing.
type store struct{ cache *cache.Cache }

var errNoStore = errors.New("there is no build cache")

func openStore() store {
	if dir := os.Getenv("GOCACHE"); filepath.IsAbs(dir) {
		if c, err := cache.Open(dir); err == nil {
			return store{c}
		}
	}
	return store{}
}

func keyOf(parts ...any) digest { return sha256.Sum256(fmt.Appendf(nil, "globalopt %#v", parts)) }

// get needs no names of fields in the store, since each key has the identity of globalopt in it.
func (s store) get(key digest, value any) error {
	if s.cache == nil {
		return errNoStore
	}
	data, _, err := s.cache.GetBytes(key)
	if err != nil {
		return err
	}
	return msgpack.UnmarshalAsArray(data, value)
}

// set stores a value if it can. To lose it only costs time.
func (s store) set(key digest, value any) {
	if data, err := msgpack.MarshalAsArray(value); err == nil {
		_, _ = s.put(key, data)
	}
}

// put returns the name of the file that has the data.
func (s store) put(key digest, data []byte) (string, error) {
	if s.cache == nil {
		return "", errNoStore
	}
	id, _, err := s.cache.PutNoVerify(key, bytes.NewReader(data))
	return s.cache.OutputFile(id), err
}

func (s store) file(key digest) (name string, ok bool) {
	if s.cache == nil {
		return "", false
	}
	name, _, err := s.cache.GetFile(key)
	return name, err == nil
}

// compiled returns a package that the go command has compiled before, and the name of its file.
func (s store) compiled(id digest) (goobj.Archive, string, error) {
	name := s.cache.OutputFile(id)
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, "", err
	} else if sha256.Sum256(data) != id {
		return nil, "", fmt.Errorf("%s is damaged", name)
	}
	archive, err := goobj.ParseArchive(data)
	return archive, name, err
}

// digestOf reads a file, unless it is in the go command's cache and so is named after its digest.
func digestOf(name string) (id digest, err error) {
	if text, ok := strings.CutSuffix(filepath.Base(name), "-d"); ok && len(text) == hex.EncodedLen(len(id)) {
		if _, err := hex.Decode(id[:], []byte(text)); err == nil {
			return id, nil
		}
	}
	file, err := os.Open(name)
	if err != nil {
		return id, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return digest(hash.Sum(nil)), errors.Join(err, file.Close())
}
