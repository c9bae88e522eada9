package launcher

import (
	"bytes"
	"os"
	"strings"
)

// maxResponseDepth stops a response file that names itself.
const maxResponseDepth = 16

// expand replaces each @file with the arguments in it. It reports false if it cannot read one.
func expand(args []string, depth int) ([]string, bool) {
	var expanded []string
	for _, arg := range args {
		path, isResponse := strings.CutPrefix(arg, "@")
		if !isResponse {
			expanded = append(expanded, arg)
			continue
		}
		if depth == maxResponseDepth || !isRegularFile(path) {
			return nil, false
		}
		text, err := os.ReadFile(path)
		if err != nil || bytes.IndexByte(text, 0) >= 0 { // UTF-16 is left to the compiler
			return nil, false
		}
		inner, ok := expand(Split(strings.TrimPrefix(string(text), "\xef\xbb\xbf")), depth+1)
		if !ok {
			return nil, false
		}
		expanded = append(expanded, inner...)
	}
	return expanded, true
}

// Split reads arguments as GCC and clang read a response file: white space separates them, single
// or double quotes group them, and a backslash anywhere takes the next character as it is.
func Split(text string) []string {
	var args []string
	var arg []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			arg = append(arg, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 || !isSpace(c):
			arg = append(arg, c)
		case len(arg) > 0:
			args, arg = append(args, string(arg)), arg[:0]
		}
	}
	if len(arg) > 0 {
		args = append(args, string(arg))
	}
	return args
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// join is the inverse of [Split], for arguments that are not empty.
func join(args []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = `"` + escape.Replace(arg) + `"`
	}
	return strings.Join(quoted, " ")
}
