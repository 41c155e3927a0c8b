package flux

import (
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// stamping is an output with the labels and annotations of a commonMetadata.
type stamping struct {
	render.Tracer
	common render.Value
	// before has the documents that it has changed, as they were.
	before map[int]render.Value
}

var metadataKeys = []string{"labels", "annotations"}

// stamp changes only each object's own metadata, and no selector or Pod template. The test may be nil.
func stamp(output *render.Output, common render.Value, passes func(render.Value) bool) {
	if common.Get("labels").Len()+common.Get("annotations").Len() == 0 || output.Failure != nil {
		return
	}
	s := &stamping{Tracer: output.Tracer, common: common, before: map[int]render.Value{}}
	for index := range output.Documents {
		document := &output.Documents[index]
		if document.SchemaOnly {
			continue
		}
		before := document.Through(s.Tracer, index)
		if before.Get("metadata").Type() == syntax.Map && (passes == nil || !passes(before)) {
			s.before[index], document.Text, document.Reads = before, s.stamped(before), nil
		}
	}
	output.Tracer = s
}

func (s *stamping) stamped(object render.Value) string {
	metadata := object.Get("metadata")
	var fixes [][]edit.Intent
	for _, key := range metadataKeys {
		own, pairs := metadata.Get(key), s.common.Field(key)
		if own == nil && pairs.Len() > 0 {
			fixes = append(fixes, []edit.Intent{edit.Insert(metadata, pairs.JSON(), key)})
			continue
		}
		if own.Type() == syntax.Null && pairs.Len() > 0 {
			fixes = append(fixes, []edit.Intent{edit.Set(own, pairs.JSON())})
			continue
		}
		var intents []edit.Intent
		for pair := range pairs.Items() {
			if old := own.Get(pair.Name()); old != nil {
				intents = append(intents, edit.Set(old, pair.JSON()))
			} else if own.Type() == syntax.Map {
				intents = append(intents, edit.Insert(own, pair.JSON(), pair.Name()))
			}
		}
		if intents != nil {
			fixes = append(fixes, intents)
		}
	}
	return edit.NewPlan(object.Doc.Document, fixes, []*syntax.Node{object.Node}).Apply()
}

// Trace leads to the commonMetadata for what that has set.
func (s *stamping) Trace(f render.Clue) render.Origin {
	before, isChanged := s.before[f.Index]
	if !isChanged {
		return s.Tracer.Trace(f)
	}
	for _, key := range metadataKeys {
		for pair := range s.common.Field(key).Items() {
			if n := f.Document.Root.At("metadata", key, pair.Name()); n != nil && (f.Node == n || f.Node == n.Key) {
				return s.common.TraceBelow(1, f)
			}
		}
	}
	return before.TraceTwin(f)
}
