package syntax

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Encoding is how an input is saved. A byte order mark stays part of the text.
type Encoding uint8

// The encodings that kubectl reads.
const (
	UTF8 Encoding = iota
	UTF16LE
	UTF16BE
)

// ErrBrokenUTF16 is the error for UTF-16 that could not be written back as it is.
var ErrBrokenUTF16 = errors.New("the text starts as UTF-16, but is cut off or mixed with another encoding")

// DetectEncoding looks at the start of an input.
func DetectEncoding(start []byte) Encoding {
	switch {
	case bytes.HasPrefix(start, []byte{0xFF, 0xFE}):
		return UTF16LE
	case bytes.HasPrefix(start, []byte{0xFE, 0xFF}):
		return UTF16BE
	}
	return UTF8
}

// View gives bytes as a string without a copy. They must not change while it is in use.
func View(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Decode gives a whole input as UTF-8. The text may be a view of data.
func Decode(data []byte) (string, Encoding, error) {
	encoding := DetectEncoding(data)
	text, used, err := encoding.DecodePart(data)
	if used < len(data) {
		err = ErrBrokenUTF16
	}
	return text, encoding, err
}

// DecodePart gives the whole characters that data starts with, and the count of their bytes.
func (e Encoding) DecodePart(data []byte) (text string, used int, err error) {
	if e == UTF8 {
		return View(data), len(data), nil
	}
	var out strings.Builder
	out.Grow(len(data) / 2)
	for ; used+2 <= len(data); used += 2 {
		r := e.unit(data[used:])
		if utf16.IsSurrogate(r) {
			if used+4 > len(data) {
				break
			}
			used += 2
			r = utf16.DecodeRune(r, e.unit(data[used:]))
			if r == utf8.RuneError {
				return "", used, ErrBrokenUTF16
			}
		}
		out.WriteRune(r)
	}
	return out.String(), used, nil
}

func (e Encoding) unit(data []byte) rune {
	if e == UTF16LE {
		return rune(binary.LittleEndian.Uint16(data))
	}
	return rune(binary.BigEndian.Uint16(data))
}

// Encode is the reverse of Decode. It may return text itself.
func (e Encoding) Encode(text []byte) []byte {
	if e == UTF8 {
		return text
	}
	var order binary.AppendByteOrder = binary.BigEndian
	if e == UTF16LE {
		order = binary.LittleEndian
	}
	out := make([]byte, 0, 2*len(text))
	var units []uint16
	for _, r := range string(text) {
		units = utf16.AppendRune(units[:0], r)
		for _, unit := range units {
			out = order.AppendUint16(out, unit)
		}
	}
	return out
}
