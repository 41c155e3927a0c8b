package crd

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file is about the enums of bundled schemas that a cluster may well have more values for.

// mayBeExtended matches the kinds that an Alert or a Receiver names, to which the installers of
// other controllers add their own, and the types of those and of a Provider, which most releases add to.
func (v *validator) mayBeExtended(n *syntax.Node) bool {
	isNotification := v.Resource.Edition != "" && v.Resource.Group == "notification.toolkit.fluxcd.io"
	return isNotification && n.Kind == syntax.String && (n.Name() == "kind" || n.Name() == "type")
}

// operatorKinds are those that the Flux Operator patches in.
var operatorKinds = []string{"FluxInstance", "ResourceSet", "ResourceSetInputProvider"}

func isOperatorKind(n *syntax.Node) bool {
	return n.Name() == "kind" && slices.Contains(operatorKinds, n.Text)
}

func isNearMiss(n *syntax.Node, t *schema.Type) bool {
	return n.Text == "" || schema.Nearest(n.Text, slices.Clone(t.Enum)) != ""
}
