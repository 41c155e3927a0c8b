package transport

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Fault is one thing that was wrong in a request.
// It never holds the value of a Secret. Its strings may hold any character.
type Fault struct {
	// Kind is the kind that the URL stands for. Name is empty if the request has none.
	Kind, Name string
	// Path is the place in the body, such as spec.ports[0].targetPort. It is empty for all of it.
	Path string
	// Rule is the name to give to `kubetrue explain`.
	Rule    string
	Message string
	// Fix is the new value, or an imperative such as "remove it". It is empty where there is none.
	Fix string
	// Unsafe is set if the fix is only a likely guess.
	Unsafe bool
	// Repaired is set if the server got the body with the fix.
	Repaired bool
	// Refused and Dropped say what the server has done about a fault without a fix: it has refused the request, or left the field out.
	Refused, Dropped bool
}

// String describes the fault in one line of printable characters.
func (f Fault) String() string {
	outcome, place, fix := "did not repair", "", ""
	switch {
	case f.Repaired:
		outcome = "repaired"
	case f.Refused:
		outcome = "the server refused"
	case f.Dropped:
		outcome = "the server drops a field of"
	}
	if f.Path != "" {
		place = " at " + syntax.Clip(f.Path, 160)
	}
	if f.Unsafe {
		fix = "; unsafe fix: " + syntax.Clip(f.Fix, 80)
	} else if f.Fix != "" {
		fix = "; fix: " + syntax.Clip(f.Fix, 80)
	}
	object := strings.TrimSpace(f.Kind + " " + syntax.Clip(f.Name, 64))
	return rule.Escape(fmt.Sprintf("%s %s%s: %s%s [%s]", outcome, object, place, syntax.Clip(f.Message, 320), fix, f.Rule), unicode.IsPrint)
}

func (w *write) faultOf(f finding.Finding, repaired bool) Fault {
	fault := Fault{Kind: cmp.Or(w.kind(), f.Kind), Name: cmp.Or(f.Name, w.target.name), Path: f.Path, Rule: f.Rule, Message: f.Message, Repaired: repaired}
	if f.Fix != nil {
		fault.Fix, fault.Unsafe = f.Fix.Description, f.Fix.Safety == rule.Unsafe
	}
	return fault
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
