// Code that picks its instructions by processor folds where every choice gives the same.
package main

import (
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash/crc32"
	"strings"
)

func sums(text []byte) string {
	h := sha256.New()
	h.Write(text[:7])
	h.Write(text[7:])
	return fmt.Sprintf("%x %x %x", h.Sum(nil), sha256.Sum224(text), sha512.Sum512(text)) +
		fmt.Sprint(crc32.ChecksumIEEE(text), crc32.Update(5, crc32.IEEETable, text), crc32.Checksum(text, crc32.MakeTable(crc32.Koopman)))
}

var (
	text   = []byte(strings.Repeat("digest ", 100))
	folded = sums(text)
	open   = crc32.NewIEEE() // kept: external-variable
)

func main() {
	open.Write(text)
	fmt.Println(folded, folded == sums(text), open.Sum32())
}
