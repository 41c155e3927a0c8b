package flow

import (
	"slices"
	"testing"
)

// The values that are made up for a map double with each level of it.
func TestAMapDoesNotFollowADefineIntoItself(t *testing.T) {
	const text = `{{ define "flags" }}{{ range . }}{{ include "flags" . }}{{ end }}{{ end }}{{ include "flags" .Values.options }}`
	m := Read([]Template{{ID: 1, Name: "pod.yaml", Text: text}}).Maps().Of(1)

	var looped []Path
	for _, taking := range m.Takings {
		if taking.By == ByItems {
			looped = append(looped, taking.Path)
		}
	}
	if want := []Path{PathOf("Values", "options")}; !slices.Equal(looped, want) {
		t.Errorf("the loops are over %q, want %q", looped, want)
	}
}
