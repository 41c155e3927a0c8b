package project

import (
	"cmp"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// shelf finds the objects of some texts by their names.
type shelf struct {
	// objects is by a head without its namespace, which only some kinds have.
	objects map[render.Head][]shelved
}

type shelved struct {
	*syntax.Node
	namespace string
}

// add takes the objects of a text, with the namespace of those that name none.
func (s *shelf) add(text, namespace string) {
	for _, object := range render.NewFile("", []byte(text)).Objects() {
		head := render.HeadOf(object.Node)
		found := shelved{object.Node, cmp.Or(head.Namespace, namespace)}
		head.Namespace = ""
		s.put(head, found)
	}
}

func (s *shelf) put(head render.Head, object shelved) {
	if s.objects == nil {
		s.objects = map[render.Head][]shelved{}
	}
	s.objects[head] = append(s.objects[head], object)
}

// addMissing takes the objects that one shelf had, and another has not.
func (s *shelf) addMissing(had, has *shelf) {
	for head, namesakes := range had.objects {
		kept := map[string]bool{}
		for _, object := range has.objects[head] {
			kept[object.namespace] = true
		}
		for _, object := range namesakes {
			if !kept[object.namespace] {
				s.put(head, object)
			}
		}
	}
}

// find gives nil unless there is exactly one object with the subject's name and version.
func (s *shelf) find(subject *rule.Subject, namespace string) (found *syntax.Node) {
	head := render.HeadOf(subject.Node)
	namespace, head.Namespace = cmp.Or(head.Namespace, namespace), ""
	if head.Name == "" {
		return nil
	}
	for _, object := range s.objects[head] {
		if subject.Resource.Namespaced && object.namespace != namespace {
			continue
		}
		if found != nil {
			return nil
		}
		found = object.Node
	}
	return found
}
