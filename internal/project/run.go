package project

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Run surveys all inputs and renders all targets, since one may define the kinds of another, and then judges them. It uses every core.
func (p *Project) Run() (Result, error) {
	defer p.targets.Close()
	if err := p.openPast(); err != nil {
		return Result{}, err
	}
	for _, past := range p.pasts {
		defer past.close()
	}

	p.surveyAll()
	if err := p.renderTargets(); err != nil {
		return Result{}, err
	}
	if err := p.judgeTargets(); err != nil {
		return Result{}, err
	}
	parallel.Each(p.inputs, func(in *input) {
		if in.err == nil && !in.isClean {
			in.err = p.judge(in)
		}
		p.listing.add(in)
		p.finished.Add(1)
	})
	p.relate()
	p.gather()
	for _, past := range p.pasts {
		past.tell(&p.result)
	}
	if p.online != nil {
		p.goOffline()
	}
	var err error
	if p.Mode == Split {
		err = p.writeObjects()
	}
	return p.result, err
}

func (p *Project) surveyAll() {
	parallel.Each(p.inputs, func(in *input) { in.err = p.survey(in) })
	p.learnCRDs()
}

// survey decides an input's role, and learns what it says about the others.
func (p *Project) survey(in *input) error {
	if in.isTerraform() {
		in.about.Role = p.terraformRole()
		return nil
	}
	content, err := p.open(in)
	if err != nil {
		return err
	}
	defer content.Close()
	watches := []engine.Watch{engine.WatchCRDs(&in.crds)}
	for _, mark := range plan.Marks {
		watches = append(watches, engine.Watch{Word: mark, Visit: func(*syntax.Document, engine.Object) error {
			in.mayPoint = true
			return nil
		}})
	}
	if p.Terraform != nil {
		watches = append(watches, engine.Watch{Visit: func(_ *syntax.Document, o engine.Object) error {
			p.Terraform.Company.Add(o.Node, false)
			return nil
		}})
	}
	if p.Terraform != nil && p.Terraform.Workloads != nil {
		watches = append(watches, engine.Watch{Word: "containers", Visit: func(_ *syntax.Document, o engine.Object) error {
			p.Terraform.Workloads.Add(o.Node)
			return nil
		}})
	}
	if err := in.about.Survey(content.Reader(), watches...); err != nil {
		return err
	}
	needsSecondReading := p.Mode == Split || p.Terraform != nil || in.about.InChart
	if content.IsSmall() && !needsSecondReading {
		in.isClean = in.isCleanAlone(content)
	}
	return nil
}

func (p *Project) open(in *input) (disk.Content, error) {
	if in.piped != nil {
		return *in.piped, nil
	}
	content, err := p.fs.Open(*in.File)
	if in.isStream {
		in.piped = new(content)
	}
	return content, err
}

// isCleanAlone spares most files a second reading: built-in objects without a fault depend on no other input.
func (in *input) isCleanAlone(content disk.Content) bool {
	e := *in.setup.engine
	e.Fix, e.Catalog, e.Borrow = false, nil, nil
	err := in.run(e, content, nil)
	isClean := err == nil && len(in.result.Findings) == 0 && len(in.result.Unknown) == 0
	if !isClean {
		in.result = finding.Result{}
	}
	return isClean
}

// run takes the input through an engine, and keeps what comes of that in the place of any earlier result.
func (in *input) run(e engine.Engine, content disk.Content, out io.Writer) (err error) {
	in.reduced, in.isRepaired = across.Source{Name: in.about.Name}, e.Fix
	about := in.about
	about.Index = &in.reduced
	in.result, err = e.Run(about, content.Reader(), out)
	return err
}

func (p *Project) learnCRDs() {
	var crds []schema.Definition
	for i := range p.inputs {
		if in := &p.inputs[i]; in.about.Template == "" {
			crds = append(crds, in.crds...)
		}
	}
	for _, s := range p.setups {
		if s.engine != nil {
			s.engine.Catalog.Add(crds...)
		}
	}
}

func (p *Project) judge(in *input) error {
	content, err := p.open(in)
	if err != nil {
		return err
	}
	defer content.Close()
	// Helm installs the large CRDs among a chart's files in its own way.
	if !content.IsSmall() && p.ownerOf(filepath.Dir(in.Abs), map[string]string{}) != "" {
		in.about.Spared = append(slices.Clip(in.about.Spared), builtin.ApplySize.Name)
	}
	p.guard(in, content)
	switch {
	case p.Mode == Write && in.isStream:
		err = p.filter(in, content)
	case in.isExcluded, in.isCovered:
	case p.Mode == Check:
		err = in.check(content)
	default:
		err = p.repair(in, content)
	}
	in.explainSilence()
	in.noteStray()
	return err
}

// guard is for an input that is judged alone, though targets read it too, as they do a HelmRelease.
func (p *Project) guard(in *input, content disk.Content) {
	if in.isCovered || in.isExcluded || !p.targets.IsRead(in.Abs) {
		return
	}
	// Asking the targets takes renders, which a file without findings is spared.
	if in.check(content) == nil && len(in.result.Findings) > 0 {
		in.about.FeedsSecret, in.mayFeedSecret = p.targets.FeedsSecret(in.Abs)
	}
	in.result = finding.Result{}
}

func (in *input) check(content disk.Content) error {
	e := *in.setup.engine
	e.Fix = false
	return in.run(e, content, nil)
}

// explainSilence adds the notes on what a user would have expected of an input, and did not get.
func (in *input) explainSilence() {
	r := &in.result
	if in.about.Sealed && len(r.Findings) > 0 {
		in.notes = append(in.notes, in.Path+" is under a SOPS MAC, so it is never rewritten")
	}
	if in.Path != Stdin || r.Documents > 0 || len(r.Findings) > 0 {
		return
	}
	what := "stdin holds no Kubernetes object"
	if in.about.Template != "" {
		what = "stdin is a template"
	} else if r.Skipped == 0 {
		what = "stdin is empty"
	}
	in.notes = append(in.notes, what+", so nothing was checked; did the command before the pipe fail?")
}

// withoutEchoes drops a build's failure at a line where the file's own check has found the cause.
func withoutEchoes(ofTargets, ofFiles []finding.Finding) []finding.Finding {
	type line struct {
		file   string
		number int
	}
	faulty := map[line]bool{}
	for _, f := range ofFiles {
		faulty[line{f.File, f.Start.Line}] = faulty[line{f.File, f.Start.Line}] || f.Severity == rule.Error
	}
	return slices.DeleteFunc(ofTargets, func(f finding.Finding) bool { return faulty[line{f.File, f.Start.Line}] })
}

// gather puts the results together in the order of the files.
func (p *Project) gather() {
	r := &p.result
	r.Files = make([]string, len(p.inputs))
	failed := map[string]bool{}
	for i := range p.inputs {
		in := &p.inputs[i]
		r.Files[i] = in.about.Name
		r.Add(in.result)
		r.Notes = append(r.Notes, in.notes...)
		if in.change != nil {
			r.Previews = append(r.Previews, *in.change)
		}
		if in.result.Fixed > 0 && p.Mode == Write && !in.isStream {
			r.Changed[in.about.Name] += in.result.Fixed
		}
		// A schema that cannot be had fails each of its files in the same words.
		if in.err != nil && !failed[in.err.Error()] {
			failed[in.err.Error()] = true
			r.Failures = append(r.Failures, in.err)
		}
	}
	if p.targets.Units != nil {
		p.ofTargets.Findings = withoutEchoes(p.ofTargets.Findings, r.Findings)
		r.Add(p.ofTargets)
		finding.Sort(r.Findings)
		slices.SortStableFunc(r.Previews, func(a, b Change) int { return strings.Compare(a.File, b.File) })
	}
	slices.SortStableFunc(r.Unchecked, func(a, b finding.Unchecked) int { return strings.Compare(a.File, b.File) })
}
