package finding

import (
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Gist is what stays the same of a fault, or of something unchecked, when its lines and files move.
type Gist struct {
	Rule, Kind, Name, Path, Message string
	Severity                        rule.Severity
}

// movable matches an index, a file with its line, and the hash of a generated name.
var movable = lazy.Regexp(`\[\d+\]|[\w./-]+\.(?:ya?ml|json|tpl|tf|gotmpl)\b(?::\d+)*|\bline \d+|-[245-9bcdfghkmt]{10}\b`)

func settled(text string) string { return movable().ReplaceAllLiteralString(text, "") }

// Gist gives the finding's.
func (f *Finding) Gist() Gist {
	return Gist{Rule: f.Rule, Kind: f.Kind, Name: settled(f.Name), Path: settled(f.Path), Message: settled(f.Message), Severity: f.Severity}
}

// Gist has no message, since a target's name is in that.
func (u Unchecked) Gist() Gist {
	gist := Gist{Rule: string(u.Reason), Kind: u.Type}
	if u.IsPartial {
		gist.Message = "in part"
	}
	return gist
}
