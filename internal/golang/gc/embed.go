package gc

import (
	"cmp"
	"crypto/sha256"
	"path"
	"slices"
	"strings"
)

// FileTableSuffix follows the symbol of an embed.FS in that of the table which it points to. The
// table is the header of a slice, and then its elements: a name, the contents and a [FileHash].
const FileTableSuffix = ".files"

// FileHashSize is the length of a [FileHash].
const FileHashSize = 16

// FileTableNames returns the names in the table of an embed.FS, in order. They are those of its
// files, and those of their directories with a slash at the end.
func FileTableNames(files []string) []string {
	names := slices.Clone(files)
	for _, file := range files {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			names = append(names, dir+"/")
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		a, b = strings.TrimSuffix(a, "/"), strings.TrimSuffix(b, "/")
		return cmp.Or(cmp.Compare(path.Dir(a), path.Dir(b)), cmp.Compare(path.Base(a), path.Base(b)))
	})
	return slices.Compact(names)
}

// FileHash returns the hash that the compiler records for an embedded file.
func FileHash(contents []byte) []byte {
	const streamedAbove = 1024
	if len(contents) > streamedAbove {
		sum := sha256.Sum256(append([]byte{1}, contents...))
		return sum[:FileHashSize]
	}
	sum := sha256.Sum256(contents)
	sum[0] ^= 0xff
	return sum[:FileHashSize]
}
