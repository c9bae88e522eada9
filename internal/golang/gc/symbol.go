package gc

import "strings"

// Symbol returns the linker's name for a member of the package at path.
func Symbol(path, member string) string {
	const hex = "0123456789abcdef"
	name := make([]byte, 0, 128) // which stays on the stack
	lastSlash := strings.LastIndexByte(path, '/')
	for i, c := range []byte(path) {
		if c <= ' ' || c >= 0x7f || c == '%' || c == '"' || c == '.' && i > lastSlash {
			name = append(name, '%', hex[c>>4], hex[c&15])
		} else {
			name = append(name, c)
		}
	}
	return string(name) + "." + member
}

// InitTask returns the symbol of a package's init task: the list of functions that start-up runs.
func InitTask(path string) string { return Symbol(path, ".inittask") }
