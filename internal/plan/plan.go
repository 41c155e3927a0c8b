// Package plan finds all that a repository deploys: its targets, their clusters, and how sure we are of each.
// Flux's and Argo CD's objects are read as they are deployed, so planning renders the targets that may hold them.
package plan

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/render/helmfile"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// Request is what to plan from.
type Request struct {
	// Inventory must be complete.
	Inventory *inventory.Inventory
	Outputs   *render.Outputs
	// NoRender leaves a plan without targets, which still knows the roles of the files and their CRDs.
	NoRender bool
	// Values has absolute paths, and RemoteCharts the OCI addresses that were named.
	Values, RemoteCharts []string
	Set                  []helmflag.Assignment
	// Sources has the checkouts of other repositories that the user has named.
	Sources []render.Source
	// Provider is the one that the user has named, or nil.
	Provider *terraform.Target
}

// Plan is safe for concurrent use.
type Plan struct {
	Request
	Targets  []*render.Target
	Clusters []*Cluster
	// Unchecked has what could not be searched for targets, and Notes tell of it.
	Unchecked []finding.Unchecked
	Notes     []string

	files    *render.Files
	settings *settings.Settings
	// standings has one for each target, and for each that was only the way to one.
	standings map[*render.Target]standing
	// providers is by the path of a Terraform file, or of a file that one decodes.
	providers map[string]*terraform.Target
	// uninstalled has the kinds and names of the releases that a helmfile removes.
	uninstalled []render.ID
	// decoded has the files that a module decodes which is no test data.
	decoded   map[string]bool
	clusters  map[render.ClusterID]*Cluster
	readers   readers
	layout    *layout
	scout     *scout
	crds      crds
	controls  controls
	built     func() built
	residents func(kind string) *residents
	// links has that of each target, but for one that was amended. taken has those that were worked on.
	links    parallel.Memo[*render.Target, *link]
	taken    []*link
	usesFlux bool
	// today is set on the plan of a commit.
	today    *Plan
	evidence parallel.Memo[deployer.Tool, []evidence]
}

// standing is how a target has come into the plan.
type standing struct {
	// isFlagged is set where the command line declares it, and isTestData where it is a test's or another tool's.
	isFlagged, isTestData bool
	// wasRendered is set where the plan was made from its output.
	wasRendered bool
	// origin names the seed that it has grown from.
	origin string
	// host is the cluster that its pointer lives in.
	host   render.ClusterID
	parent *render.Target
}

// Make gives an error only if the job could not be done. An earlier plan of the same files on the disk, if there is one, spares it some reading.
func Make(r Request, earlier *Plan) (*Plan, error) { return newPlan(r, earlier).make() }

func newPlan(r Request, earlier *Plan) *Plan {
	p := &Plan{
		Request: r, files: r.Outputs.Files, settings: r.Inventory.Settings,
		standings: map[*render.Target]standing{}, providers: map[string]*terraform.Target{}, clusters: map[render.ClusterID]*Cluster{},
		decoded: map[string]bool{}, layout: newLayout(r.Inventory, r.Outputs.Files), scout: newScout(r, earlier),
	}
	p.crds.crdTexts = new(crdTexts)
	p.built, p.crds.named = sync.OnceValue(p.findBuilt), sync.OnceValue(p.namedCRDs)
	p.controls.holders = sync.OnceValue(func() []holder { return p.holdersOf(engine.Contents.MayControl) })
	return p
}

func (p *Plan) make() (*Plan, error) {
	if p.NoRender {
		return p, nil
	}
	w := newWorklist(p)
	seeds, err := w.seeds()
	if err != nil {
		return nil, err
	}
	if err := w.work(seeds); err != nil {
		return nil, err
	}
	w.conclude(seeds)
	w.settle(seeds)
	return p, nil
}

// Select gives the targets that some named files have a part in. All others are only witnesses for repairs.
func (p *Plan) Select(named []*inventory.File) map[*render.Target]bool {
	selected := map[*render.Target]bool{}
	for _, t := range p.Targets {
		if p.standings[t].isFlagged {
			selected[t] = true
		}
	}
	// Mostly a target's own file is named, which spares the search for all that steers it.
	for _, readers := range []func(string) []*render.Target{p.readers.atHome, p.readers.of} {
		for _, file := range named {
			if file.IsExcluded || file.IsPipe() || len(selected) == len(p.Targets) {
				continue
			}
			for _, t := range readers(file.Abs) {
				if !selected[t] && p.isWanted(t, file.Abs) {
					selected[t] = true
				}
			}
		}
	}
	return selected
}

// isWanted is false for a chart's other sets of values where the user gives one, and for a set that is excluded.
func (p *Plan) isWanted(t *render.Target, named string) bool {
	if p.hasValues() && t.Sources.Charts != nil {
		return t.Deployer.Tool != deployer.Helm && t.Sources.Files[named]
	}
	return !t.IsOwnSet() || !slices.ContainsFunc(slices.Collect(maps.Keys(t.Sources.Files)), p.settings.Excludes)
}

func (p *Plan) hasValues() bool { return p.Values != nil || p.Set != nil }

// MayPoint reports whether a target's output was searched for pointers. If it fails, the plan may lack what those deploy.
func (p *Plan) MayPoint(t *render.Target) bool { return p.standings[t].wasRendered }

// Parent gives the target that deploys another's pointer, or nil.
func (p *Plan) Parent(t *render.Target) *render.Target { return p.standings[t].parent }

// Host gives the cluster that a target's pointer lives in.
func (p *Plan) Host(t *render.Target) render.ClusterID { return p.standings[t].host }

// ProviderOf gives the Terraform provider that a file's objects go through, or nil.
func (p *Plan) ProviderOf(path string) *terraform.Target { return p.providers[path] }

// HangsOn reports whether a file with another text could give another plan.
func (p *Plan) HangsOn(path, text string) bool {
	if file := p.Inventory.File(path); file != nil && (file.Marked != nil || file.CRDTexts != nil || file.IsTerraform() || mayRule(file.Contents)) {
		return true
	}
	shapesPlan := func(t *render.Target) bool {
		return p.standings[t].wasRendered || t.IsSteeredBy(path) || t.Deployer.Tool == deployer.Helmfile && t.Sources.Files[path]
	}
	isLayout := inventory.IsTargetFile(path) || filepath.Base(path) == disk.ConfigName || helmfile.MayBeState(path)
	var contents engine.Contents
	contents.AddText(text)
	return isLayout || mayRule(contents) || mentions(text, pointerWords) || mentions(text, crdWords) || slices.ContainsFunc(p.readers.all(path), shapesPlan)
}

func mayRule(c engine.Contents) bool { return c.MayControl() || c.Has(namespaceKind) }
