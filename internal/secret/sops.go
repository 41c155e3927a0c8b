package secret

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// IsSOPS reports whether a top-level entry is the one that SOPS adds to a file.
func IsSOPS(entry *syntax.Node) bool { return entry.Name() == "sops" && entry.Get("mac") != nil }

// IsSealed reports whether a document is under a SOPS MAC, so that any edit would break it.
func IsSealed(doc *syntax.Document) bool { return IsSOPS(doc.Root.Get("sops")) }

// IsEncrypted reports whether SOPS has replaced a value, so that nothing can be said of it.
func IsEncrypted(n *syntax.Node) bool { return strings.HasPrefix(n.Text, "ENC[") }
