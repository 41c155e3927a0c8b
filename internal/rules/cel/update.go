package cel

import (
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/rules/update"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// updateOf gives the object before and after an apply, or nil where no rule would look at both.
func (p *program) updateOf(s *rule.Subject, all *programs) (before, after map[string]any) {
	if s.History == nil || !update.HasRules(s.Resource) {
		return nil, nil
	}
	change := update.ChangeOf(s)
	if change == nil {
		return nil, nil
	}

	stored := func() map[string]any {
		object := decodeObject(change.Before)
		if change.Resource != nil {
			if then := all.of(change.Resource()); then != nil {
				return then.complete(object, s.Resource)
			}
		}
		return object
	}
	after = decodeObject(s.Node)
	keepUnwritten(after, stored(), change.Applied)
	return p.complete(stored(), s.Resource), p.complete(after, s.Resource)
}

// keepUnwritten adds what an apply leaves alone: the fields that the author has never written.
// A value that is filled in later counts as unchanged.
func keepUnwritten(after, before map[string]any, applied *syntax.Node) {
	written := applied.Finder()
	for key, earlier := range before {
		value, isSet := after[key]
		inner, isMap := value.(map[string]any)
		earlierInner, wasMap := earlier.(map[string]any)
		switch {
		case !isSet && written.Get(key) == nil, isUnknown(value), isUnknown(earlier):
			after[key] = earlier
		case isMap && wasMap:
			keepUnwritten(inner, earlierInner, written.Get(key))
		}
	}
}

func isUnknown(value any) bool {
	text, isText := value.(string)
	return isText && decode.IsFilledInLater(text)
}
