package finding

import (
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Gist is what stays the same of a fault, or of something unchecked, when its lines and files move.
type Gist struct {
	Rule, Kind, Name, Path, Item, Message string
	Severity                              rule.Severity
}

var (
	// movable matches an index, a file with its line, and the release that judges.
	movable = lazy.Regexp(`\[\d+\]|[\w./-]+\.(?:ya?ml|json|tpl|tf|gotmpl)\b(?::\d+)*|\bline \d+|\bKubernetes 1\.\d+`)
	hash    = lazy.Regexp(`-(?:[245-9bcdfghkmt]{10}|[a-f]*\d[\da-f]{5,}|[\da-f]{8,})\b`)
)

// WithoutHash takes off the names in a text what kustomize or a chart adds for an object's content.
func WithoutHash(text string) string { return hash().ReplaceAllLiteralString(text, "") }

func settled(text string) string { return WithoutHash(movable().ReplaceAllLiteralString(text, "")) }

// Gist gives the finding's.
func (f *Finding) Gist() Gist {
	return Gist{Rule: f.Rule, Kind: f.Kind, Name: WithoutHash(f.Name), Path: settled(f.Path), Item: f.Item, Message: settled(f.Message), Severity: f.Severity}
}

// Gist has no message, since a target's name is in that.
func (u Unchecked) Gist() Gist {
	gist := Gist{Rule: string(u.Reason), Kind: u.Type}
	if u.IsPartial {
		gist.Message = "in part"
	}
	return gist
}
