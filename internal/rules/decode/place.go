package decode

import (
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// TypeOf gives the type of a value in a subject that has a schema. It is empty where that does not describe the value.
func TypeOf(s *rule.Subject, n *syntax.Node) *schema.Type { return (&walker{Subject: s}).typeOf(n) }

// DecidesWho reports whether a value lies in a selector, or in the rules of a kind that grants or denies.
func DecidesWho(s *rule.Subject, n *syntax.Node) bool { return (&walker{Subject: s}).decidesWho(n) }
