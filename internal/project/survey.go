package project

import (
	"io"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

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
