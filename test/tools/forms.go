package tools

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// Forms has the ways in which people save a text, by name.
var Forms = map[string]func(string) string{
	"BOM":             func(s string) string { return "\ufeff" + s },
	"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"mixed line ends": func(s string) string { return strings.Replace(s, "\n", "\r\n", 2) },
	"no last newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"trailing spaces": func(s string) string { return strings.ReplaceAll(s, "\n", "  \n") },
	"tab after colon": func(s string) string { return strings.ReplaceAll(s, ": ", ":\t") },
	"UTF-16LE":        inUTF16(binary.LittleEndian),
	"UTF-16BE":        inUTF16(binary.BigEndian),
}

// inUTF16 saves as PowerShell does, with a byte order mark and CRLF.
func inUTF16(order binary.AppendByteOrder) func(string) string {
	return func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
}
