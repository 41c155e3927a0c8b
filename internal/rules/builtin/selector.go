package builtin

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func labelSelector(f field) { selectorWith(f, f.atLeast(27)) }

// selectorWith checks the values of expressions only if asked, as old servers do only where they run the selector.
func selectorWith(f field, checksValues bool) {
	if !f.isSet() {
		return
	}
	labels(f.get("matchLabels"))
	for expression := range f.get("matchExpressions").items() {
		expression.get("key").required().is(qualifiedName)
		operator := expression.get("operator").required().enum("In", "NotIn", "Exists", "DoesNotExist")
		operator.when(expression.get("values").isSet()).orAdd("operator", `"In"`)
		operands(expression, operator).when(checksValues).eachIs(labelValue)
	}
}

// operands holds the values of a selector's expression against its operator.
func operands(expression, operator field) field {
	values := expression.get("values")
	switch name := operator.text(); name {
	case "In", "NotIn":
		values.requiredIf(true, "with "+name)
	case "Exists", "DoesNotExist":
		values.forbiddenIf(true, "with "+name)
	case "Gt", "Lt":
		values.required().maxItems(1)
	}
	return values
}

// selects reports each part of a selector that the labels of a template do not meet.
func selects(selector, labels field) {
	matchLabels(selector.get("matchLabels"), labels)
	find := labels.value().Finder()
	for expression := range selector.get("matchExpressions").items() {
		label := find.Get(expression.get("key").text())
		if !meets(label, expression) {
			expression.fail(rule.Reference, "does not match the labels of the template")
		}
	}
}

// meets takes nil for a label that is not there. It is true for an unknown operator, which has a finding of its own.
func meets(label *syntax.Node, expression field) bool {
	isListed := label != nil && expression.get("values").has(label.Str())
	switch expression.get("operator").text() {
	case "In":
		return isListed
	case "NotIn":
		return !isListed
	case "Exists":
		return label != nil
	case "DoesNotExist":
		return label == nil
	}
	return true
}

func matchLabels(wanted, labels field) {
	find := labels.value().Finder()
	for label := range wanted.entries() {
		found := find.Get(label.node.Name())
		isMet := found != nil && found.Str() == label.text()
		if labels.node != nil && !isMet {
			fault := label.report(rule.Reference, label.shown()+" is in the selector, but not among the labels of the template")
			if found == nil {
				addLabel(fault, labels)
			}
		}
	}
}

// addLabel gives the template what the selector asks for, since a selector cannot change. The fault may as well be in that.
func addLabel(fault *rule.Fault, labels field) {
	const description = "add it to the labels of the template"
	label := fault.Node
	way := []string{"metadata", "labels"}
	switch {
	case slices.Contains(way, labels.unset) && labels.node.Get(labels.unset) == nil:
		// One fix brings all of them.
		if label.Index == 0 {
			fault.Repair(rule.Unsafe, description, edit.CopyLabels(label.Parent, labels.node, way[slices.Index(way, labels.unset):]...))
		}
	case labels.value().Type() == syntax.Map && !labels.subject.Deployed:
		// In a chart, that would write down what an action has printed.
		fault.Repair(rule.Unsafe, description, edit.Insert(labels.node, syntax.Quote(label.Str()), label.Name()))
	}
}
