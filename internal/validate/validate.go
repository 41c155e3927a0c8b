// Package validate holds the rules that the API server enforces when an object
// is created, and that no schema states.
package validate

import "github.com/kubetrue/kubetrue/internal/rule"

// Object judges a whole object. Values of the wrong type are passed over in silence.
func Object(s *rule.Subject) {
	root := field{subject: s, node: s.Node}
	if metadata := root.get("metadata"); metadata.get("name").isUnset() && metadata.get("generateName").isUnset() && s.Resource != nil && s.Resource.Plural != "" {
		metadata.get("name").fail(rule.Required, "is required")
	}
}

// Rules lists the rules of this package, besides the shared ones.
func Rules() []*rule.Rule { return nil }
