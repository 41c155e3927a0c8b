package argo

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Steering is what the template of an ApplicationSet does to its sources, whatever its parameters are.
type Steering struct {
	// Keys has the topmost ones of the values that it gives. With GivesAny there may be any others.
	Keys     []string
	GivesAny bool
	Patches  bool
}

var topKey = lazy.Regexp(`(?m)^([\w-]+):|^\S`)

// SteeringOf takes a set.
func SteeringOf(set render.Value) (s Steering) {
	patch := set.At("spec", "templatePatch").Str()
	s.GivesAny, s.Patches = strings.Contains(patch, helmTool+":"), strings.Contains(patch, kustomizeTool+":")
	for _, written := range sourcesOf(set.Field("spec", "template")) {
		chart, overlay := written.Get(helmTool), written.Get(kustomizeTool)
		s.Patches = s.Patches || overlay.Get("patches").Len()+overlay.Get("components").Len() > 0
		s.GivesAny = s.GivesAny || chart.Get("valueFiles").Len() > 0
		for entry := range chart.Get("valuesObject").Children() {
			s.add(entry.Name())
		}
		for _, key := range topKey().FindAllStringSubmatch(chart.Get("values").Str(), -1) {
			if key[0] != "#" {
				s.add(key[1])
			}
		}
		for entry := range chart.Get("parameters").Children() {
			s.add(strings.Split(strings.ReplaceAll(entry.Get("name").Str(), "[", "."), ".")[0])
		}
	}
	return s
}

func (s *Steering) add(key string) {
	s.Keys, s.GivesAny = append(s.Keys, key), s.GivesAny || key == "" || strings.Contains(key, "{{")
}
