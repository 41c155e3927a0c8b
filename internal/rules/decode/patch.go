package decode

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func isDirectiveKey(key string) bool {
	return key == "$patch" || key == "$retainKeys" || strings.HasPrefix(key, "$setElementOrder/") || strings.HasPrefix(key, "$deleteFromPrimitiveList/")
}

func (w *walker) isDirective(n *syntax.Node) bool {
	return w.Form == rule.StrategicPatch && isDirectiveKey(n.Name())
}

// HasDirective reports whether a value uses "$patch" or one of its relatives, as only a strategic merge patch does.
// Patches that the object only carries, as a Flux Kustomization does, do not count.
func HasDirective(n *syntax.Node) bool {
	for child := range n.Children() {
		if isDirectiveKey(child.Name()) {
			return true
		}
		isCarried := strings.HasPrefix(child.Name(), "patch")
		if !isCarried && HasDirective(child) {
			return true
		}
	}
	return false
}

// jsonPatch judges the value of each operation by the type at its path.
func (w *walker) jsonPatch() {
	for operation := range w.Node.Children() {
		value, steps := operation.Get("value"), syntax.SplitPointer(operation.Get("path").Str())
		t := w.typeAt(steps)
		op := operation.Get("op").Str()
		if op == "add" && t == nil && w.Wire {
			w.unknownStep(operation.Get("path"), steps)
		}
		takesValue := op == "add" || op == "replace" || op == "test"
		if !takesValue || value == nil || t == nil {
			continue
		}
		// Rules and messages go by the field's name.
		if last := len(steps) - 1; last >= 0 && !isIndex(steps[last]) {
			value.Key.Text = steps[last]
		}
		w.value(value, t)
		value.Key.Text = "value"
	}
}

// unknownStep reports a path that ends in a field which is not there. The server drops what is added at it.
func (w *walker) unknownStep(path *syntax.Node, steps []string) {
	if len(steps) == 0 {
		return
	}
	name, holder := steps[len(steps)-1], w.typeAt(steps[:len(steps)-1])
	if holder == nil || holder.Kind != schema.Object || holder.Open {
		return
	}
	meant, _ := nearestField(name, holder)
	f := w.Errorf(unknownField, path, "unknown field %s", syntax.Quote(rule.Reveal(path, name)))
	f.Message += hintFor(name, holder, meant)
}

func isIndex(step string) bool { return step == "-" || syntax.IsDigits(step) }

func (w *walker) typeAt(steps []string) (t *schema.Type) {
	switch {
	case w.Resource != nil:
		t = w.Resource.Type
	case len(steps) > 0 && steps[0] == "metadata":
		t, steps = w.Release.ObjectMeta(), steps[1:]
	default:
		return nil
	}
	for _, step := range steps {
		if t.Kind == schema.Union {
			t = t.Choices[0]
		}
		if field := t.Field(step); field != nil {
			t = field.Type
		} else if t.Elem != nil {
			t = t.Elem
		} else {
			return nil
		}
	}
	return t
}
