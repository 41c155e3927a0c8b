package transport

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Fault is one thing that was wrong in a request's body, and that has a fix.
// It never holds the value of a Secret. Its strings may hold any character.
type Fault struct {
	// Kind is the kind that the URL stands for. Name is empty if the body has none.
	Kind, Name string
	// Path is the place in the body, such as spec.ports[0].targetPort.
	Path string
	// Rule is the name to give to `kubetrue explain`.
	Rule    string
	Message string
	// Fix is the new value, or an imperative such as "remove it".
	Fix string
	// Unsafe is set if the fix is only a likely guess.
	Unsafe bool
	// Repaired is set if the server got the body with the fix.
	Repaired bool
}

// String describes the fault in one line of printable characters.
func (f Fault) String() string {
	outcome, fix := "did not repair", "fix"
	if f.Repaired {
		outcome = "repaired"
	}
	if f.Unsafe {
		fix = "unsafe fix"
	}
	object := strings.TrimSpace(f.Kind + " " + syntax.Clip(f.Name, 64))
	return rule.Escape(fmt.Sprintf("%s %s at %s: %s; %s: %s [%s]",
		outcome, object, syntax.Clip(f.Path, 160), syntax.Clip(f.Message, 320), fix, syntax.Clip(f.Fix, 80), f.Rule), unicode.IsPrint)
}

func appendFaults(faults []Fault, findings []finding.Finding, kind string, repaired bool) []Fault {
	for _, f := range findings {
		// What has no fix is left for the server to answer.
		if f.Fix != nil {
			faults = append(faults, Fault{
				Kind: kind, Name: f.Name, Path: f.Path, Rule: f.Rule, Message: f.Message,
				Fix: f.Fix.Description, Unsafe: f.Fix.Safety == rule.Unsafe, Repaired: repaired,
			})
		}
	}
	return faults
}

// Python refuses a response with over 100 headers, and Node one with over 16 KiB
// of them. The server's own warnings need room too.
const (
	maxWarnings     = 50
	maxWarningBytes = 8 << 10
)

func addWarnings(header http.Header, faults []Fault) {
	size := 0
	for i, fault := range faults {
		value := warning(fault.String())
		size += len(value)
		if i == maxWarnings || size > maxWarningBytes {
			header.Add("Warning", warning(fmt.Sprintf("and %d more", len(faults)-i)))
			return
		}
		header.Add("Warning", value)
	}
}

// warning is in the server's own form. Clients disagree on the encoding of headers, so it is ASCII.
func warning(text string) string {
	text = rule.Escape(strings.ReplaceAll(text, "…", "..."), func(r rune) bool { return r >= ' ' && r <= '~' })
	return "299 - " + strconv.Quote("kubetrue: "+text)
}
