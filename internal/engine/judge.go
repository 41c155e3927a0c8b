package engine

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// verdict is what was found in one document.
type verdict struct {
	rule.Log
	objects []Object
	// unknown has "apiVersion kind" for each object without a schema. Patches counts those that are patches.
	unknown []string
	patches int
	// unstable counts the other objects of which only types and metadata are judged, since their version is alpha or beta.
	unstable int
	// foreign is no Kubernetes object, and secret may hold a Secret.
	foreign, secret bool
	// carried has the text of the values that any other document hands to a chart.
	carried secret.Ranges
}

// conceals reports whether the line of a fault may show a Secret's value.
func (v *verdict) conceals(doc *syntax.Document, f *rule.Fault) bool {
	if v.secret || v.carried == nil {
		return v.secret
	}
	start, end := doc.Extent(f.Node)
	lines := secret.LinesAround(doc.Text, start, end)
	return v.carried.Touch(lines.Start, lines.End)
}

func (v *verdict) objectOf(f *rule.Fault) Object {
	if f.Object < 0 {
		return Object{}
	}
	return v.objects[f.Object]
}

// judge spares a clean document the search for Secrets. One that may hold
// a Secret is judged again once it is concealed, which gives other messages.
func (w *worker) judge(doc *syntax.Document) error {
	err := w.findFaults(doc)
	isSilent := len(w.verdict.Faults) == 0 && len(w.verdict.unknown) == 0
	if err != nil || isSilent {
		return err
	}
	if w.mayHoldSecret(doc) {
		secret.Conceal(doc)
		err = w.findFaults(doc)
		w.verdict.secret = true
	} else if len(w.verdict.Faults) > 0 && secret.Carried(doc.Root) != nil {
		carried := secret.ConcealCarried(doc)
		err = w.findFaults(doc)
		w.verdict.carried = carried
	}
	return err
}

func (w *worker) mayHoldSecret(doc *syntax.Document) bool {
	return w.in.feedsSecret(doc) || secret.Suspect(doc, w.in.Kind, w.in.NearSecret) != secret.Cleared
}

// The limits on the faults in a document. A request gets only the lower one, since many are under way at once.
const (
	manyFaults = 10_000
	maxFaults  = 100_000
)

// crowded makes the documents with many faults take turns, since each needs some 200 MB.
var crowded sync.Mutex

func (w *worker) findFaults(doc *syntax.Document) error {
	err := w.runPasses(doc, w.room)
	if w.verdict.Overflowed && w.room == manyFaults && !w.in.Wire {
		crowded.Lock() // until the worker is released
		w.room = maxFaults
		err = w.runPasses(doc, w.room)
	}
	if w.verdict.Overflowed {
		w.refuseAsTooFaulty(doc)
	}
	if len(w.verdict.Faults) > 0 {
		w.dropIgnored(doc)
	}
	return err
}

func (w *worker) runPasses(doc *syntax.Document, room int) error {
	v := &w.verdict
	w.classify(doc, room)
	if len(v.objects) > 0 {
		w.runStages(w.start(doc, Object{}), rule.Text, rule.Text)
	}
	for i := range v.Faults {
		v.Faults[i].Object = v.objectAt(doc, v.Faults[i].Node.Start)
	}
	for i, o := range v.objects {
		if w.Deployer.Tool == deployer.ArgoCD && w.Deployer.Skips(o.Node) {
			continue
		}
		s, first := w.start(doc, o), len(v.Faults)
		s.Follows = w.follows || i > 0
		if err := w.judgeObject(s); err != nil {
			return err
		}
		own := withoutTemplateText(s, resolve(v.Faults[first:]))
		own = slices.DeleteFunc(own, func(f rule.Fault) bool { return slices.Contains(w.in.SkippedRules, f.Rule.Name) })
		nameLender(own, s.Resource)
		w.weighEditions(own, s)
		for j := range own {
			own[j].Object = int32(i)
		}
		v.Faults = v.Faults[:first+len(own)]
	}
	w.doubtFixes()
	return nil
}

func (w *worker) doubtFixes() {
	for i := range w.verdict.Faults {
		f := &w.verdict.Faults[i]
		// A request is what its program has chosen to send, and the server may take it as it is.
		reshapesRequest := w.in.Wire && f.Fix != nil && slices.ContainsFunc(f.Fix.Intents, edit.Intent.Reshapes)
		if reshapesRequest || w.doubtOf(f) != nil {
			f.Fix.Safety = rule.Unsafe
		}
	}
}

func (w *worker) doubtOf(f *rule.Fault) *finding.Related {
	if w.in.Doubt == nil || f.Fix == nil {
		return nil
	}
	o := w.verdict.objectOf(f)
	return w.in.Doubt(o.Kind, o.Name())
}

func (w *worker) start(doc *syntax.Document, o Object) *rule.Subject {
	w.subject = rule.Subject{
		Document: doc, Node: o.Node, APIVersion: o.APIVersion, Kind: o.Kind, Release: w.Release, Gates: w.Gates,
		Form: w.in.Form, Wire: w.in.Wire, SpellingLost: w.in.SpellingLost, Deployed: w.in.Deployed, History: w.History, Deployer: w.Deployer,
		IsReleaseNamed: w.IsReleaseNamed, Cluster: w.Cluster, Catalog: w.Catalog,
	}
	return &w.subject
}

// run is for the engine's own checks.
func (w *worker) run(stage rule.Stage, s *rule.Subject, check func(*rule.Subject)) {
	w.verdict.Run(rule.Pass{Stage: stage, Run: check}, s)
}

func (w *worker) runStages(s *rule.Subject, first, last rule.Stage) {
	for _, pass := range w.Passes {
		if pass.Stage >= first && pass.Stage <= last {
			w.verdict.Run(pass, s)
		}
	}
}

// objectAt gives the index of the object that an offset lies in, or -1.
func (v *verdict) objectAt(doc *syntax.Document, offset int32) int32 {
	i, found := slices.BinarySearchFunc(v.objects, offset, func(o Object, offset int32) int { return int(o.Node.Start - offset) })
	if !found {
		i--
	}
	if i < 0 {
		return -1
	}
	node := v.objects[i].Node
	if offset >= node.End && node != doc.Root {
		return -1
	}
	return int32(i)
}

func (w *worker) judgeObject(s *rule.Subject) (err error) {
	var served bool
	w.run(rule.Decode, s, func(s *rule.Subject) { served, err = w.findSchema(s) })
	if err != nil {
		return err
	}
	switch {
	case s.Form == rule.Object && !s.Wire && s.Deployer.Method != deployer.Release && hasPatchDirective(s):
		s.Form = rule.StrategicPatch
	case s.Form != rule.Object && s.Node.Kind == syntax.List:
		s.Form = rule.JSONPatch
	case s.Form == rule.JSONPatch:
		return nil
	}
	last := rule.Decode
	if s.Form == rule.Object && served {
		last = rule.Consumer
	}
	if s.Form != rule.Object {
		w.verdict.patches++
	} else if builtin.IsUnstable(s.Resource) {
		w.verdict.unstable++
	}
	w.runStages(s, rule.Decode, last)
	return nil
}

func hasPatchDirective(s *rule.Subject) bool {
	// The search for the byte is far cheaper than the walk, but an alias can bring one from elsewhere.
	mayHaveOne := len(s.Document.Aliases) > 0 || strings.IndexByte(s.Document.Source(s.Node), '$') >= 0
	return mayHaveOne && decode.HasDirective(s.Node)
}

// refuseAsTooFaulty keeps some faults as a sample, and no fix.
func (w *worker) refuseAsTooFaulty(doc *syntax.Document) {
	const sample = 100
	v := &w.verdict
	v.Faults = v.Faults[:min(len(v.Faults), sample)]
	for i := range v.Faults {
		v.Faults[i].Fix = nil
	}
	w.run(rule.Text, w.start(doc, Object{}), func(s *rule.Subject) {
		f := s.Errorf(Limit, syntax.Mark(int(doc.Root.Start)), "the document has more than the limit of %d faults, so none is repaired", w.room)
		f.Object = v.objectAt(doc, doc.Root.Start)
	})
}
