package appset

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
)

// Argo CD's selector is that of Kubernetes, but takes any text for a value.

func checkSelector(selector *datum) error {
	var keys []*datum
	for _, label := range selector.get("matchLabels").entries() {
		keys = append(keys, label.key)
	}
	for _, expression := range selector.get("matchExpressions").items() {
		key, operator, hasValues := expression.get("key"), expression.get("operator"), len(expression.get("values").items()) > 0
		if key == nil || operator == nil {
			return leave(expression, "its selector is incomplete")
		}
		compares := operator.text == "In" || operator.text == "NotIn"
		switch {
		case !compares && operator.text != "Exists" && operator.text != "DoesNotExist":
			return broken(operator, "a selector's operator must be In, NotIn, Exists or DoesNotExist")
		case compares != hasValues:
			return broken(operator, "In and NotIn need values, and Exists and DoesNotExist take none")
		}
		keys = append(keys, key)
	}
	for _, key := range keys {
		if len(content.IsLabelKey(key.text)) > 0 {
			return broken(key, "a selector's key must have the form of a label's")
		}
	}
	return nil
}

func selects(selector, parameters *datum) bool {
	if !selector.isSet() {
		return true
	}
	flat := parameters.holding(parameters.flattened(""))
	isAmong := func(value *datum, wanted ...*datum) bool {
		return value != nil && slices.ContainsFunc(wanted, func(w *datum) bool { return w.text == value.text })
	}
	for _, label := range selector.get("matchLabels").entries() {
		if !isAmong(flat.get(label.name()), label) {
			return false
		}
	}
	for _, expression := range selector.get("matchExpressions").items() {
		value, operator := flat.get(expression.get("key").text), expression.get("operator").text
		holds := value != nil
		if operator == "In" || operator == "NotIn" {
			holds = isAmong(value, expression.get("values").items()...)
		}
		if holds != (operator == "In" || operator == "Exists") {
			return false
		}
	}
	return true
}
