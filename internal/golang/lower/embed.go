package lower

import "github.com/globalopt/globalopt/internal/golang/gc"

func (m *Module) fileEntrySize() int64 { return 4*m.Word + gc.FileHashSize }

// files returns the contents of an embed.FS by name, and the names in its table.
func (m *Module) files(table FileTable) (contents map[string][]byte, names []string) {
	contents = map[string][]byte{}
	for _, f := range m.Program.PackageOf(table.Owner).FileSystems[table.Owner] {
		contents[f.Name], names = f.Text, append(names, f.Name)
	}
	return contents, gc.FileTableNames(names)
}

func (d *data) putFileTable(table FileTable) {
	contents, names := d.files(table)
	header := 3 * d.Word
	d.pointerInto(0, table, header)
	d.putLength(0, int64(len(names)))
	for i, name := range names {
		at := header + int64(i)*d.fileEntrySize()
		d.putText(at, name)
		if text, isFile := contents[name]; isFile {
			d.putText(at+2*d.Word, string(text))
			for j, b := range gc.FileHash(text) {
				d.integer(at+4*d.Word+int64(j), 1, uint64(b))
			}
		}
	}
}
