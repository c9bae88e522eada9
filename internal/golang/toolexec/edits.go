package toolexec

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/shamaton/msgpack/v3"

	"github.com/globalopt/globalopt/internal/golang/link"
)

// A storedEdit is what a plan in the store has in place of a [link.Edit], which many plans share.
type storedEdit struct {
	Place  int      // of its package
	Digest digest   // of the edit
	Hashed []string // the symbols that it knows by hash
}

func (p *program) editKey(edit storedEdit) digest { return keyOf("edit", p.self, edit.Digest) }

func digestOfEdit(edit link.Edit) (digest, error) {
	objects, err := msgpack.MarshalAsArray(edit.Objects)
	edit.Objects = nil
	return keyOf(edit, sha256.Sum256(objects)), err // which, unlike the encoder, sorts maps
}

// editedKey returns the key of a package with an edit made.
func (p *program) editedKey(edit storedEdit, hashes map[string]string) digest {
	own := map[string]string{}
	for _, name := range edit.Hashed {
		if hash, ok := hashes[name]; ok {
			own[name] = hash
		}
	}
	return keyOf("edited", p.self, p.target.Arch, p.digests[edit.Place], edit.Digest, own)
}

// apply returns the name of a file that has a package with an edit made.
func (p *program) apply(edit *link.Edit, stored storedEdit, hashes map[string]string) (string, error) {
	archive, err := mapArchive(p.files[stored.Place])
	if err != nil {
		return "", err
	}
	if archive, err = edit.Apply(archive, p.target, hashes); err != nil {
		return "", err
	}
	data := archive.Bytes()
	if name, err := p.store.put(p.editedKey(stored, hashes), data); err == nil {
		return name, nil
	}
	name := fmt.Sprintf("%s%d.a", p.scratch, stored.Place)
	return name, os.WriteFile(name, data, 0o666)
}
