package decode

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/migrate"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	fieldName = &rule.Rule{
		Name:    "field-name",
		Summary: "A field is spelled in snake_case or in the wrong case",
		Problem: "Python's `to_dict()` and other dumps of SDK models write the language's own names. The key is renamed only to " +
			"a field that the schema has there, and that is not set already. The keys of labels and other free maps never change.",
		Server: "Refuses the object under kubectl. For other clients it drops the field, with a warning.",
		Example: rule.Example{
			Before: rule.Service("ports:", "- port: 80", "  target_port: 8080"),
			After:  rule.Service("ports:", "- port: 80", "  targetPort: 8080"),
		},
	}
	unknownField = &rule.Rule{
		Name:    "unknown-field",
		Summary: "The schema has no such field",
		Problem: "It is misspelt, indented to the wrong level, or from an older API version. Renaming it to a similar field is unsafe. " +
			"Moving it one level is safe if one place fits, nothing is there already, and no selector or policy gets wider.",
		Server:  "Refuses the object under kubectl. For other clients it drops the field, with a warning.",
		Example: rule.Example{Before: rule.Container("imagePullPolcy: Always"), After: rule.Container("imagePullPolicy: Always")},
	}
	versionSkew = &rule.Rule{
		Name:    "version-skew",
		Summary: "Only another Kubernetes release has this field",
		Problem: "A client that is newer than the server writes empties for fields that the server has never heard of. " +
			"Those are removed. A real value is only reported.",
		Server:       "Refuses the object under kubectl and in server-side apply.",
		Example:      rule.Example{KubeVersion: "1.25", Before: rule.PodWith("schedulingGates: []"), After: rule.PodWith()},
		IsOccasional: true,
	}
)

// fold makes the spellings of one name alike: targetPort, target_port, TargetPort, _from, x-kubernetes-….
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '_' || r == '-' || r == '$':
			return -1
		case r >= 'A' && r <= 'Z':
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimPrefix(name, "var_"))
}

// Lookup finds an entry by its key, or else by another spelling of it.
func Lookup(n *syntax.Node, key string) *syntax.Node {
	if entry := n.Get(key); entry != nil || n.Type() != syntax.Map {
		return entry
	}
	for entry := range n.Children() {
		if len(entry.Name()) <= 2*len(key) && fold(entry.Name()) == fold(key) {
			return entry
		}
	}
	return nil
}

// strangeKey judges a key that is not plainly a field, and gives the field that its value is to be judged by.
func (w *walker) strangeKey(entry *syntax.Node, t *schema.Type) *schema.Field {
	name := w.Document.Spelling(entry.Key)
	asWritten, asRead := t.Field(name), t.Field(entry.Name())
	isRetyped := entry.Key.Kind != syntax.String
	if isRetyped && (asWritten != nil || t.Open) {
		if t.Open || asRead != nil {
			w.retypedKey(entry.Key, rule.Warning)
		} else {
			w.retypedKey(entry.Key, rule.Error)
		}
		if asWritten != nil {
			return asWritten
		}
	}
	switch {
	case asRead != nil:
		return asRead
	case w.isDirective(entry):
		_, list, _ := strings.Cut(name, "/")
		return t.Field(list)
	case entry.Parent == w.Node && secret.IsSOPS(entry):
	case t.Open:
		w.free(entry, true)
	case entry.Kind == syntax.Null && (w.Form == rule.MergePatch || w.Form == rule.StrategicPatch):
	case w.skew(entry, t):
	default:
		return w.unknown(entry, name, t)
	}
	return nil
}

func (w *walker) skew(entry *syntax.Node, t *schema.Type) bool {
	var f *rule.Fault
	if added := w.Release.FieldAdded(t, entry.Name()); added != 0 {
		f = w.strange(versionSkew, entry.Key, "%s is unknown to Kubernetes %s; it was added in %s", entry.Name(), w.Release, added)
	} else if removed := w.Release.FieldRemoved(t, entry.Name()); removed != 0 {
		f = w.strange(versionSkew, entry.Key, "%s is unknown to Kubernetes %s; it was removed in %s", entry.Name(), w.Release, removed)
	} else {
		return false
	}
	if (entry.IsEmpty() || entry.Kind == syntax.Null) && !w.isPatch() {
		// Without its source, a volume is an emptyDir.
		carriesMeaning := entry.Kind == syntax.Map && (t.Name == "Volume" || isSelector(entry))
		f.Remove(rule.SafeIf(!carriesMeaning))
	}
	w.LeaveUnread(entry)
	return true
}

func (w *walker) unknown(entry *syntax.Node, name string, t *schema.Type) *schema.Field {
	shown := syntax.Quote(rule.Reveal(entry.Key, name))
	meant, edits := nearestField(name, t)
	if meant != nil && edits == 0 {
		f := w.strange(fieldName, entry.Key, "unknown field %s; the server spells it %s", shown, meant.Name)
		if isOnlySpelling(entry, meant.Name) {
			f.Rename(rule.Safe, meant.Name)
		} else {
			f.Message += ", and that is set too"
		}
		return meant
	}
	w.LeaveUnread(entry)
	f := w.strange(unknownField, entry.Key, "unknown field %s", shown)
	mayBeNewer := t.Custom != nil && w.Resource.MayBeOutdated()
	if meant == nil && mayBeNewer {
		f.Severity = rule.Warning
	}
	switch {
	case strings.HasPrefix(name, "\u00a0"):
		f.Message += "; its line is indented with non-breaking spaces"
	case isDirectiveKey(name):
		f.Message += "; it is for a strategic merge patch, and Helm sends whole objects"
	case migrate.OldField(w.Subject, f, t):
	case w.misplaced(f, entry, t):
		doubtMove(f, meant, mayBeNewer)
	case meant != nil:
		f.Message += hintFor(name, t, meant)
		if entry.Parent.Get(meant.Name) == nil {
			f.Rename(rule.Unsafe, meant.Name)
		}
	case entry.Kind == syntax.Null && w.Form == rule.Object:
		f.Remove(rule.Unsafe)
	default:
		f.Message += hintFor(name, t, nil)
	}
	return nil
}

// hintFor ends the message about a name that a type lacks. It takes the field that the name nearly is, or nil, and may give "".
func hintFor(name string, t *schema.Type, meant *schema.Field) string {
	if meant != nil {
		return "; did you mean " + meant.Name + "?"
	}
	if home := homeOf(name, t); home != "" {
		return "; did you mean to put it under " + home + "?"
	}
	return ""
}

// doubtMove marks a move as unsafe where the key may as well be misspelt, or newer than the schema.
func doubtMove(f *rule.Fault, similar *schema.Field, mayBeNewer bool) {
	entry := f.Node.Parent
	mayBeMisspelt := similar != nil && hasShapeOf(entry, similar.Type) && entry.Parent.Get(similar.Name) == nil
	if f.Fix != nil && (mayBeMisspelt || mayBeNewer) {
		f.Fix.Safety = rule.Unsafe
	}
}

// IsUnknownKey reports whether a fault is at a key that the schema lacks.
func IsUnknownKey(f *rule.Fault) bool { return f.Rule == unknownField || f.Rule == fieldName }

// IsMisspelling reports whether a fault is at a key that stands for a field, which is then not missing.
func IsMisspelling(f *rule.Fault) bool {
	if f.Rule == unknownField {
		return f.Fix != nil && f.Home == nil
	}
	return f.Rule == fieldName || f.Rule == yamlKey
}

// isOnlySpelling reports whether no other key of the map stands for the same field.
func isOnlySpelling(entry *syntax.Node, field string) bool {
	folded := fold(field)
	for other := range entry.Parent.Children() {
		if other != entry && fold(other.Name()) == folded {
			return false
		}
	}
	return true
}

// nearestField finds the field that is the fewest edits away, after folding. It gives nil for a tie.
func nearestField(name string, t *schema.Type) (nearest *schema.Field, edits int) {
	folded := fold(name)
	edits = min(len(folded)/4, 2) + 1
	for i := range t.Fields {
		field := &t.Fields[i]
		if gap := len(field.Name) - len(folded); gap < -2 || gap > 8 {
			continue
		}
		distance := schema.Distance(folded, fold(field.Name))
		if distance < edits {
			nearest, edits = field, distance
		} else if distance == edits {
			nearest = nil
		}
	}
	return nearest, edits
}

// homeOf finds the one field of t that has a field of that name.
func homeOf(name string, t *schema.Type) (home string) {
	for _, field := range t.Fields {
		inner := field.Type
		if inner.Kind == schema.List {
			inner = inner.Elem
		}
		if inner.Field(name) != nil && !strings.HasSuffix(field.Name, "Containers") && field.Name != "status" {
			if home != "" {
				return ""
			}
			home = field.Name
		}
	}
	return home
}
