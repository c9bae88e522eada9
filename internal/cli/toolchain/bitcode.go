package toolchain

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
)

const (
	bitcodeMagic = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b" // Apple's header, whose third word is the bitcode's offset
)

// IsBitcode reports whether data starts as LLVM bitcode does.
func IsBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte(bitcodeMagic)) || bytes.HasPrefix(data, []byte(wrapperMagic))
}

// Disassemble turns bitcode into text with llvm-dis.
func Disassemble(ctx context.Context, bitcode []byte) ([]byte, error) {
	text, _, err := Run(ctx, "llvm-dis", Release(bitcode), bitcode, "-o", "-")
	if err != nil {
		return nil, fmt.Errorf("cannot read bitcode: %w", err)
	}
	return text, nil
}

// Assemble turns text into bitcode with llvm-as, of the given release if it is installed.
func Assemble(ctx context.Context, text []byte, release int) ([]byte, error) {
	bitcode, _, err := Run(ctx, "llvm-as", release, text, "-o", "-")
	if err != nil {
		return nil, fmt.Errorf("cannot write bitcode: %w", err)
	}
	return bitcode, nil
}

// producer returns the string, such as "LLVM19.1.7", in the block that opens a bitcode file.
// LLVM writes that block in one way only: one abbreviation for an array, then the array.
func producer(bitcode []byte) string {
	if len(bitcode) >= 12 && bytes.HasPrefix(bitcode, []byte(wrapperMagic)) {
		offset := uint64(binary.LittleEndian.Uint32(bitcode[8:]))
		bitcode = bitcode[min(offset, uint64(len(bitcode))):]
	}
	const (
		enterBlock, defineAbbreviation, firstAbbreviation = 1, 2, 4
		identificationBlock                               = 13
		fixedEncoding                                     = 1
		char6                                             = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
	)
	r := bitReader{data: bitcode, position: 32}
	if r.fixed(2) != enterBlock || r.variable(8) != identificationBlock {
		return ""
	}
	idWidth := r.variable(4)
	r.position = 96 // past the padding and the block's length
	if idWidth > 8 || r.fixed(idWidth) != defineAbbreviation || r.variable(5) != 3 {
		return ""
	}
	r.position += 9 + 4 + 1 // the literal record code, the array operand, the element's flag
	width := 6
	if r.fixed(3) == fixedEncoding {
		width = r.variable(5)
	}
	if width > 8 || r.fixed(idWidth) != firstAbbreviation {
		return ""
	}
	text := make([]byte, min(r.variable(6), 64))
	for i := range text {
		if text[i] = byte(r.fixed(width)); width == 6 {
			text[i] = char6[text[i]]
		}
	}
	return string(text)
}

// A bitReader reads LLVM's bitstream. Past the end it reads zeros.
type bitReader struct {
	data     []byte
	position int
}

func (r *bitReader) fixed(width int) (value int) {
	for i := range width {
		if at := r.position / 8; at < len(r.data) {
			value |= int(r.data[at]>>(r.position%8)&1) << i
		}
		r.position++
	}
	return value
}

// variable reads a number in chunks whose top bit says that another follows.
func (r *bitReader) variable(width int) (value int) {
	for shift := 0; shift < 24; shift += width - 1 {
		value |= r.fixed(width-1) << shift
		if r.fixed(1) == 0 {
			break
		}
	}
	return value
}
