package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// This file judges each document once for all targets, and keeps for later runs which ones have no fault.

// summary is what the cache has of one document. A fault needs its tree, so one that has any is inspected again.
type summary struct {
	Counts   finding.Result
	Objects  []across.Object
	IsFaulty bool
	// BreaksLogic is set where a fault is of that stage, which takes by far the longest.
	BreaksLogic bool
}

// inspectAlone gives a large document an entry of its own, so that a change in its neighbours costs it nothing.
func (v *review) inspectAlone(e engine.Engine, members []*member) error {
	const large = 32 << 10
	var small []*member
	var batches [][]*member
	for _, m := range members {
		if len(m.Text) < large {
			small = append(small, m)
		} else {
			batches = append(batches, []*member{m})
		}
	}
	if small != nil {
		batches = append(batches, small)
	}
	return parallel.Try(batches, func(batch []*member) error { return v.inspectBatch(e, batch) })
}

func (v *review) inspectBatch(e engine.Engine, batch []*member) error {
	summarize := func(e engine.Engine) (summaries []summary, isLasting bool, err error) {
		isLasting = true
		for _, m := range batch {
			found, err := v.inspect(e, m)
			if err != nil {
				return nil, false, err
			}
			m.found = found
			s := summary{Counts: found.Result, Objects: found.Objects, IsFaulty: found.Findings != nil}
			s.Counts.Findings = nil
			s.BreaksLogic = slices.ContainsFunc(found.Faults, func(f rule.Fault) bool { return f.Stage == rule.Logic })
			summaries, isLasting = append(summaries, s), isLasting && !found.HasTimedOut && !m.Via.IsManifest()
		}
		return summaries, isLasting, nil
	}
	summaries, err := settings.Judge(v.setup(), e, v.keyOf(batch), summarize)
	for i := 0; i < len(summaries) && err == nil; i++ {
		m, s := batch[i], summaries[i]
		m.skipsLogic = !s.BreaksLogic
		switch {
		case !s.IsFaulty:
			m.found = engine.Inspection{Result: s.Counts, Objects: s.Objects}
		case m.found.Document == nil:
			m.found, err = v.inspect(e, m)
		}
	}
	return err
}

func (v *review) setup() *settings.Setup { return v.state.Inventory.Settings.At(v.Home()) }

func (v *review) keyOf(batch []*member) cache.Key {
	subject := struct {
		texts  []cache.Key
		vias   []render.Route
		manner deployer.Deployer
		// Clusters that give the same documents other schemas would take turns in one entry.
		cluster render.ClusterID
	}{manner: v.Deployer.Manner()}
	for _, m := range batch {
		subject.texts, subject.vias = append(subject.texts, v.state.Inventory.Settings.KeyOfText(m.Text)), append(subject.vias, m.Via)
	}
	if len(batch) > 1 || !strings.Contains(batch[0].Text, "openAPIV3Schema") {
		subject.cluster = v.ID.Cluster
	}
	return cache.KeyOf(subject)
}

// inspected is all that the verdict on a document alone depends on.
type inspected struct {
	text, file string
	setup      *settings.Setup
	release    schema.Release
	isNamed    bool
	skipsLogic bool
	manner     deployer.Deployer
	provider   *terraform.Target
	// schemas is the zero value for the first catalog that is asked.
	schemas cache.Key
}

// inspection has the schemas that it went by.
type inspection struct {
	engine.Inspection
	asked   []schema.TypeName
	schemas cache.Key
}

func (v *review) inspect(e engine.Engine, m *member) (engine.Inspection, error) {
	in, catalog := v.inputOf(e, m), e.Catalog
	schemasOf := func(asked []schema.TypeName) (key cache.Key) {
		for _, name := range asked {
			source, _ := catalog.Source(name) // an inspection fails on that
			key = cache.KeyOf([]cache.Key{key, v.state.Inventory.Settings.KeyOfText(source)})
		}
		return key
	}
	work := func() (found inspection, err error) {
		e.Catalog = &schema.Catalog{Parent: catalog}
		if m.skipsLogic {
			e = e.Without(rule.Logic)
		}
		found.Inspection, err = v.engineFor(e, m).Inspect(in, m.Text)
		found.asked = e.Catalog.Asked()
		found.schemas = schemasOf(found.asked)
		return found, err
	}

	key := inspected{m.Text, in.Name, v.setup(), e.Release, e.IsReleaseNamed, m.skipsLogic, v.Deployer.Manner(), v.providerOf(m), cache.Key{}}
	found, err := v.state.inspections.Get(key, work)
	if own := schemasOf(found.asked); err == nil && own != found.schemas {
		key.schemas = own
		found, err = v.state.inspections.Get(key, work)
	}
	return found.Inspection, err
}
