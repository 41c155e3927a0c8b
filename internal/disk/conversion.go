package disk

import (
	"bytes"
	"crypto/sha256"
	"strings"
)

// This file allows for what git does to a file's bytes when it checks them out.

var lf, crlf = []byte("\n"), []byte("\r\n")

// conversion is what a file's attributes and git's settings ask for.
type conversion struct {
	// isFiltered is set where more than line ends may differ.
	isFiltered bool
	toCRLF     bool
}

// conversionsOf gives them by name. Where git gives no answer, there are none.
func conversionsOf(repository string, records []record) map[string]conversion {
	var names strings.Builder
	for _, r := range records {
		names.WriteString(r.name + "\x00")
	}
	out, _ := tellGit(repository, names.String(), "check-attr", "-z", "--all", "--stdin")
	attributes := map[string]map[string]string{}
	for parts := strings.Split(string(out), "\x00"); len(parts) > 2; parts = parts[3:] {
		if attributes[parts[0]] == nil {
			attributes[parts[0]] = map[string]string{}
		}
		attributes[parts[0]][parts[1]] = parts[2]
	}
	autoCRLF, _ := askGit(repository, "config", "--type=bool-or-str", "core.autocrlf") // it fails where that is not set

	conversions := map[string]conversion{}
	for _, r := range records {
		own := attributes[r.name]
		has := func(attribute string) bool { return own[attribute] != "" && own[attribute] != "unset" }
		wantsCRLF := own["eol"] == "crlf" || own["eol"] != "lf" && bytes.HasPrefix(autoCRLF, []byte("true"))
		conversions[r.name] = conversion{
			isFiltered: has("filter") || has("ident") || has("working-tree-encoding"),
			toCRLF:     wantsCRLF && own["text"] != "unset",
		}
	}
	return conversions
}

// isLFSPointerTo reports whether a blob stands for a file that Git LFS keeps.
func isLFSPointerTo(blob []byte, path string) bool {
	const maxPointer = 1024
	isPointer := len(blob) < maxPointer && bytes.HasPrefix(blob, []byte("version ")) && bytes.Contains(blob, []byte("\noid sha256:"))
	return isPointer && bytes.Contains(blob, []byte("\noid sha256:"+sumOf(path, sha256.New())+"\n"))
}

// hasOnlyCRLF reports whether a text has line ends, and all are those of Windows.
func hasOnlyCRLF(text []byte) bool {
	count := bytes.Count(text, crlf)
	return count > 0 && count == bytes.Count(text, lf)
}

// withCRLF leaves alone what git would: a file that is no text, or has such line ends already.
func withCRLF(blob []byte) []byte {
	if bytes.ContainsAny(blob, "\x00\r") {
		return blob
	}
	return bytes.ReplaceAll(blob, lf, crlf)
}
