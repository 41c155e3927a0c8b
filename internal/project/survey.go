package project

import (
	"cmp"
	"io"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/interrupt"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// input is one file or pipe in a round, and what came of it.
type input struct {
	*inventory.File
	// about is the file's, with what the plan adds.
	about   engine.Input
	role    plan.Role
	version schema.Version

	// isClean is set where the survey has found that nothing is left to do.
	isClean bool
	// isCovered is set where it is judged through the targets that read it.
	isCovered bool
	// mayFeedSecret is set where a diff must not show the lines that do not change.
	mayFeedSecret bool
	// repaired is its text after a target's repair that is not on the disk. A HelmRelease is both values and an object.
	repaired *disk.Spool

	// reduced has its objects for the index of its folder, and isRepaired says that those are as after the repairs.
	reduced    across.Source
	isRepaired bool

	result  finding.Result
	change  *Change
	objects []objectFile
	notes   []string
	err     error
}

// newInput takes a file that has been surveyed.
func newInput(file *inventory.File) *input {
	return &input{File: file, about: file.About, version: file.Setup.Version}
}

// makePlan surveys all files first, since any may say what another is.
func (r *round) makePlan() (err error) {
	v := r.inventory
	isTarget := func(f *inventory.File) bool { return inventory.IsTargetFile(f.Abs) }
	if r.renders() && (slices.ContainsFunc(v.Named, isTarget) || slices.ContainsFunc(v.All, isTarget)) {
		r.means.Pool.Warm()
	}
	r.inputs, _ = parallel.Map(v.Named, func(file *inventory.File) (*input, error) { return r.survey(file), nil })

	editor := cmp.Or(r.Editor, &Editor{})
	if editor.IsCurrent && v == r.Inventory {
		r.plan = editor.Earlier
		return nil
	}
	v.Complete(cmp.Or(editor.Earlier, &plan.Plan{}).Inventory)
	v.SurveyRest()
	means := r.means
	if r.Editor != nil {
		// The plan outlives the keystroke.
		means = &render.Means{Context: interrupt.Context(), Pool: means.Pool, Results: means.Results, Remote: means.Remote}
	}
	r.plan, err = plan.Make(plan.Request{
		Inventory: v, Outputs: &render.Outputs{Means: means, Files: render.NewFiles(v.Snapshot)},
		NoRender: !r.renders(), Values: r.Values, Set: r.Set, RemoteCharts: r.remoteCharts, Sources: r.Sources, Provider: r.Terraform,
	}, editor.Earlier)
	return err
}

func (r *round) survey(file *inventory.File) *input {
	file.About.Rendered = r.Rendered
	content := r.inventory.Survey(file, r.terraformWatches()...)
	defer content.Close()
	in := newInput(file)
	needsSecondReading := r.onlySurveys || r.Mode == Split || r.Terraform != nil || in.About.InChart || in.IsStream || in.CRDTexts != nil || in.IsTerraform()
	if in.Err == nil && content.IsSmall() && !needsSecondReading && !r.inventory.IsOnlyTemplate(in.File) {
		in.isClean = in.isCleanAlone(content)
	}
	return in
}

// terraformWatches tell the provider that the user has named of all objects that are applied together.
func (r *round) terraformWatches() (watches []engine.Watch) {
	if r.Terraform == nil {
		return nil
	}
	watches = append(watches, engine.Watch{Visit: func(_ *syntax.Document, o engine.Object) error {
		r.Terraform.Company.Add(o.Node, false)
		return nil
	}})
	if r.Terraform.Workloads != nil {
		watches = append(watches, engine.Watch{Word: "containers", Visit: func(_ *syntax.Document, o engine.Object) error {
			r.Terraform.Workloads.Add(o.Node)
			return nil
		}})
	}
	return watches
}

func (r *round) open(in *input) (disk.Content, error) {
	if in.repaired != nil {
		return in.repaired.Content(), nil
	}
	return r.inventory.Open(in.File)
}

// isCleanAlone spares most files a second reading: built-in objects without a fault depend on no other input.
func (in *input) isCleanAlone(content disk.Content) bool {
	e, _ := in.Setup.Engine() // Open has failed on that
	e.Catalog, e.Borrow = nil, nil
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
	about := in.aboutFor(e)
	about.Index = &in.reduced
	in.result, err = e.Run(about, content.Reader(), out)
	return err
}

// aboutFor has a check list what it switches off, where a comment or an entry might be unused.
func (in *input) aboutFor(e engine.Engine) engine.Input {
	about := in.about
	about.ListSilenced = !e.Fix && (about.HasDirective || in.Setup.File.HasIgnores())
	return about
}
