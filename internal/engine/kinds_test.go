package engine

import (
	"strings"
	"testing"
)

func TestSurveyFindsEachSpellingOfAKind(t *testing.T) {
	const rest = "\nmetadata: {name: web}\n"
	for _, text := range []string{
		"apiVersion: v1\nkind: ConfigMap" + rest,
		"apiVersion: v1\nkind:\n  ConfigMap" + rest,
		"apiVersion: v1\nkind: !!str ConfigMap" + rest,
		"apiVersion: v1\nkind: &k 'ConfigMap'" + rest,
		"apiVersion: v1\nx: &k ConfigMap\nkind: *k" + rest,
		"apiVersion: v1\nkind: >-\n  ConfigMap" + rest,
		"apiVersion: v1\nkind: # of settings\n  ConfigMap" + rest,
		"apiVersion: v1\n? kind\n: ConfigMap" + rest,
		"apiVersion: v1\nkind\t: ConfigMap" + rest,
		"apiVersion: v1\nkind: Secret\nkind: ConfigMap" + rest,
		"apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap}" + rest,
		"# settings\n{\n  apiVersion: \"v1\",\n  kind: \"ConfigMap\",\n}\n",
		"{\"apiVersion\": \"v1\", \"kind\":\n\"ConfigMap\"}",
	} {
		var in Input
		var contents Contents
		err := in.Survey(strings.NewReader(text), Watch{Read: contents.AddDocument})
		if err != nil || in.Unclaimed || !contents.Has("ConfigMap") || !MayHold(text, "ConfigMap") {
			t.Errorf("%q has %v, and is unclaimed: %v (%v)", text, contents.Kinds, in.Unclaimed, err)
		}
	}
}

func TestAReferenceIsNoKindOfItsDocument(t *testing.T) {
	if MayHold("apiVersion: example.com/v1\nkind: Widget\nspec:\n  from:\n    kind: ConfigMap\n", "ConfigMap") {
		t.Error("a Widget that names a ConfigMap is taken for one")
	}
}
