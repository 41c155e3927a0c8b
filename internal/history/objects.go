package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// objects finds the objects of some texts by their names.
type objects struct {
	// byHead is by a head without its namespace, which only some kinds have.
	byHead map[render.Head][]placed
	// apiVersions has each that is among them.
	apiVersions map[string]bool
}

type placed struct {
	*syntax.Node
	namespace string
}

// add takes the objects of a text, with the namespace of those that name none.
func (s *objects) add(text, namespace string) {
	for _, object := range render.NewFile("", []byte(text)).Objects() {
		head := render.HeadOf(object.Node)
		found := placed{object.Node, cmp.Or(head.Namespace, namespace)}
		head.Namespace = ""
		s.put(head, found)
	}
}

func (s *objects) put(head render.Head, object placed) {
	if s.byHead == nil {
		s.byHead, s.apiVersions = map[render.Head][]placed{}, map[string]bool{}
	}
	s.apiVersions[head.APIVersion] = true
	s.byHead[head] = append(s.byHead[head], object)
}

// addMissing takes the objects that one set had, and another has not.
func (s *objects) addMissing(had, has *objects) {
	for head, namesakes := range had.byHead {
		kept := map[string]bool{}
		for _, object := range has.byHead[head] {
			kept[object.namespace] = true
		}
		for _, object := range namesakes {
			if !kept[object.namespace] {
				s.put(head, object)
			}
		}
	}
}

// shared counts the names that two sets have in common.
func (s *objects) shared(other *objects) (count int) {
	for head, namesakes := range s.byHead {
		for _, object := range namesakes {
			isTwin := func(twin placed) bool { return twin.namespace == object.namespace }
			if slices.ContainsFunc(other.byHead[head], isTwin) {
				count++
			}
		}
	}
	return count
}

// find gives nil unless there is exactly one object with the subject's name and version.
func (s *objects) find(subject *rule.Subject, namespace string) *syntax.Node {
	return s.findAs(render.HeadOf(subject.Node), subject, namespace)
}

// findInAnyVersion stays within the subject's group.
func (s *objects) findInAnyVersion(subject *rule.Subject, namespace string) *syntax.Node {
	head := render.HeadOf(subject.Node)
	for _, apiVersion := range slices.Sorted(maps.Keys(s.apiVersions)) {
		other := head
		other.APIVersion = apiVersion
		if found := s.findAs(other, subject, namespace); found != nil && other.Group() == head.Group() {
			return found
		}
	}
	return nil
}

func (s *objects) findAs(head render.Head, subject *rule.Subject, namespace string) (found *syntax.Node) {
	namespace, head.Namespace = cmp.Or(head.Namespace, namespace), ""
	if head.Name == "" {
		return nil
	}
	for _, object := range s.byHead[head] {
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
