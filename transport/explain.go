package transport

import (
	"net/http"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file says what the server has done about the faults that have no fix. Until it has answered, they may be none.

// isDropped is for the rules of a key that the server does not know. Unless it is strict, it takes the rest.
func isDropped(ruleName string) bool {
	return ruleName == "unknown-field" || ruleName == "version-skew" || ruleName == "field-name"
}

// explain takes the status of the answer.
func (w *write) explain(status int) (faults []Fault) {
	switch {
	case status < http.StatusMultipleChoices:
		faults = slices.DeleteFunc(w.unfixable, func(f Fault) bool { return !isDropped(f.Rule) })
	case status == http.StatusNotFound && w.resource == nil && w.release != 0:
		faults = w.judgeAgain(w.unserved(), "api-version")
	case status == http.StatusUnprocessableEntity && w.isAsCreate():
		faults = append(w.unfixable, w.judgeAgain(w.input(), "")...)
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity, status == http.StatusUnsupportedMediaType:
		faults = w.unfixable
	case status == http.StatusInternalServerError && w.form != rule.Object:
		faults = w.unfixable // the server answers so to a patch that it cannot decode
	}
	isStrict := w.form == rule.Apply || w.request.URL.Query().Get("fieldValidation") == "Strict"
	for i := range faults {
		faults[i].Dropped = status < http.StatusMultipleChoices || isDropped(faults[i].Rule) && !isStrict
		faults[i].Refused = !faults[i].Dropped
	}
	return faults
}

// isAsCreate reports whether the server validates the body as it does a new object. A running Pod may have what a new one must not.
func (w *write) isAsCreate() bool {
	isWhole := w.resource != nil && w.target.subresource == "" && w.request.Method != http.MethodPatch
	return isWhole && (w.request.Method == http.MethodPost || w.resource.Kind != "Pod")
}

// unserved takes the kind from the URL if another release serves that, since SDKs leave it out of the body.
func (w *write) unserved() engine.Input {
	for _, release := range schema.Releases() {
		if resource := release.ResourceAt(w.target.group, w.target.version, w.target.plural, ""); resource != nil {
			return engine.Input{APIVersion: resource.APIVersion(), Kind: resource.Kind}
		}
	}
	return engine.Input{}
}

// judgeAgain gives the errors that all stages find in a whole object, and that are not known yet. A rule's name keeps only those of that.
func (w *write) judgeAgain(in engine.Input, only string) (faults []Fault) {
	if w.body == nil {
		return nil
	}
	done, err := w.budget.takeTurn(w.request.Context(), len(w.body), nil)
	if err != nil {
		return nil
	}
	defer done()
	result, _, _ := engine.Engine{Release: w.release, Passes: w.passes}.RunBytes(in, w.body) // then there is nothing to explain
	type place struct{ path, message string }
	isKnown := map[place]bool{}
	for _, f := range slices.Concat(w.faults, w.unfixable) {
		isKnown[place{f.Path, f.Message}] = true
	}
	for _, f := range result.Findings {
		isWanted := f.Rule == only || only == "" && f.Rule != rule.PodRefused.Name
		if f.Severity == rule.Error && isWanted && !isKnown[place{f.Path, f.Message}] {
			f.Fix = nil // no request gets those of the later stages
			faults = append(faults, w.faultOf(f, false))
		}
	}
	return faults
}
