// Package decode walks an object beside its schema, and finds the values that
// the API server would refuse to decode, or would misread. Each file holds one
// family of rules with their explanations.
package decode

import (
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

type walker struct {
	*rule.Subject
	// unvalidated is set in the parts that the server decodes but does not validate.
	unvalidated bool
	// lax is set in the parts that have a decoder of their own, which drops unknown fields.
	lax bool
}

// Pass judges the values of an object or a patch.
func Pass() rule.Pass {
	return rule.Pass{Stage: rule.Decode, Run: object, Rules: []*rule.Rule{
		intOrString, stringWanted, numberWanted, booleanWanted, WrongType, floatNumber, overflow, fileMode,
		quantity, quantityUnit, timestamp, base64Rule, secretEncoding, serializedObject,
		refusedEmpty, emptyShape, nullValue, fieldName, unknownField, versionSkew, apiVersion,
		yamlKey, yamlOctal, YAMLSpelling, placeholder, residue, rule.Enum,
	}}
}

func object(s *rule.Subject) {
	w := walker{Subject: s}
	switch {
	case s.Form == rule.JSONPatch:
		w.jsonPatch()
	case s.Resource != nil:
		w.value(s.Node, s.Resource.Type)
	default:
		w.withoutSchema()
	}
}

func (w *walker) value(n *syntax.Node, t *schema.Type) {
	if n.Kind == syntax.Null {
		return
	}
	switch t.Kind {
	case schema.String:
		w.text(n, t)
	case schema.Object, schema.Map, schema.List:
		w.collection(n, t)
	case schema.Bool:
		w.boolean(n)
	case schema.Int32, schema.Int64:
		w.integer(n, t)
	case schema.Float:
		w.float(n, t)
	case schema.IntOrString:
		w.intOrString(n, t)
	case schema.Quantity:
		w.quantity(n, t)
	case schema.Time, schema.MicroTime:
		w.time(n, t)
	case schema.Bytes:
		w.bytes(n, t)
	case schema.Union:
		wasLax := w.lax
		w.lax = true
		w.value(n, choose(n, t))
		w.lax = wasLax
	case schema.Any:
		w.untyped(n, t)
	}
}

func choose(n *syntax.Node, union *schema.Type) *schema.Type {
	second := union.Choices[1]
	isList := second.Kind == schema.List && n.Kind == syntax.List
	isBool := second.Kind == schema.Bool && n.IsScalar()
	if isList || isBool {
		return second
	}
	return union.Choices[0]
}

func (w *walker) collection(n *syntax.Node, t *schema.Type) {
	switch {
	case n.Kind < syntax.Map || (n.Kind == syntax.List) != (t.Kind == schema.List):
		w.wrongShape(n, t)
	case n.First == nil:
		w.empty(n, t)
	case t.Kind == schema.Object:
		w.fields(n, t)
	default:
		for child := n.First; child != nil; child = child.Next {
			if child.Key != nil && child.Key.Kind != syntax.String {
				w.retypedKey(child.Key, rule.Warning)
			}
			switch {
			case child.Kind == syntax.Null:
				w.null(child, t.Elem)
			case child.First != nil && w.strayInMap(child, t):
			case !w.isDirective(child):
				w.value(child, t.Elem)
			}
		}
	}
}

func (w *walker) fields(n *syntax.Node, t *schema.Type) {
	for entry := n.First; entry != nil; entry = entry.Next {
		field := t.Field(entry.Key.Text)
		if field == nil || entry.Key.Kind != syntax.String {
			field = w.strangeKey(entry, t)
			if field == nil {
				continue
			}
		}
		if entry.Kind == syntax.Map && !w.unvalidated && w.skipsValidation(entry, field) {
			w.unvalidated = true
			w.value(entry, field.Type)
			w.unvalidated = false
		} else {
			w.value(entry, field.Type)
		}
	}
}

func (w *walker) skipsValidation(entry *syntax.Node, field *schema.Field) bool {
	if entry.Parent == w.Node && field.Name == "status" {
		return w.Resource != nil && (w.Resource.Type.Custom == nil || w.Resource.IgnoresStatus)
	}
	if w.Kind != "StatefulSet" {
		return false
	}
	switch field.Type.Name {
	case "RollingUpdateStatefulSetStrategy":
		return true // its maxUnavailable is behind a feature gate
	case "PodSpec":
		return w.Release < rule.StatefulSetPodsValidated
	}
	return false
}

// invalid reports what the server refuses once it validates.
func (w *walker) invalid(r *rule.Rule, n *syntax.Node, format string, args ...any) *rule.Fault {
	if w.unvalidated {
		return w.Warnf(r, n, format, args...)
	}
	return w.Errorf(r, n, format, args...)
}

// undecodable reports what the server cannot decode. In a custom resource, it is validation that checks the types.
func (w *walker) undecodable(r *rule.Rule, n *syntax.Node, format string, args ...any) *rule.Fault {
	if w.unvalidated && w.Resource.IgnoresStatus {
		return w.Warnf(r, n, format, args...)
	}
	return w.Errorf(r, n, format, args...)
}

// strange reports a key that is no field.
func (w *walker) strange(r *rule.Rule, key *syntax.Node, format string, args ...any) *rule.Fault {
	// Before 1.25, the metadata of an embedded object drops unknown fields too.
	holder := key.Parent.Parent
	isCustom := w.Resource != nil && w.Resource.Type.Custom != nil
	inEmbeddedMetadata := isCustom && holder.Name() == "metadata" && holder.Parent != w.Node
	if w.lax || w.Release < 25 && inEmbeddedMetadata {
		return w.Warnf(r, key, format, args...)
	}
	return w.Errorf(r, key, format, args...)
}

// named gives a value for a message, such as `port "80"`.
func named(n *syntax.Node) string { return rule.Label(n) + " " + rule.Show(n) }

// reading gives a value as the server reads it, for a message, unless that tells a secret.
func reading(n *syntax.Node) string {
	json, err := n.AppendJSON(nil)
	if n.IsSecret() || err != nil {
		return "another value"
	}
	return string(json)
}
