// Package project checks and repairs a tree of files: it finds them, gives each its
// settings and its role, judges it, and delivers what comes of that. Every surface that
// reads files is a thin layer on it.
package project

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/rules/update"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Mode is what becomes of the repairs.
type Mode uint8

const (
	// Check makes none.
	Check Mode = iota
	// Write rewrites the files. Pipes and unsaved text go to Options.Stdout.
	Write
	// Preview puts them into Result.Previews.
	Preview
	// Split leaves the files alone, and writes each object to a file in Options.OutDir.
	Split
)

// Options are what the user asks for. They win over the settings files.
type Options struct {
	Mode   Mode
	Unsafe bool
	// ListFixed and ListEdits are as in engine.Engine.
	ListFixed, ListEdits bool
	// Rendered says that the inputs came out of templates, and so are none.
	Rendered bool

	// NoRender judges files alone. Values has paths, and Set is as Helm's flag.
	NoRender    bool
	Values, Set []string
	// Online allows downloads. Catalog is then the URL or the folder of a CRD catalog, or "" for the public one.
	Online  bool
	Catalog string
	// NoDownloads also leaves out the schema locations of a settings file that are on the web.
	NoDownloads bool
	// KubeVersion is such as "1.34", and Config names the one settings file for all.
	KubeVersion, Config   string
	CRDs, SchemaLocations []string
	RequireSchemas        bool
	FeatureGates          gate.Set
	// Since names the commit that the objects are updates of, unless the Cluster has them.
	Since string
	// Cluster and Terraform may be nil.
	Cluster   *cluster.Cluster
	Terraform *terraform.Target
	// Disabled has names of rules, and Excluded has globs.
	Disabled, Excluded []string

	OutDir string
	// Outputs are paths that the caller writes, and that are no inputs.
	Outputs []string
	Stdout  io.Writer
	// Notify takes the notes that cannot wait for the end of the run. It may be called from several goroutines.
	Notify func(note string)
}

// Stdin is the path of an input that has no file. Its text has to be laid over the file system.
const Stdin = "-"

// Project is the inputs of one run.
type Project struct {
	Options
	fs      *disk.FS
	workDir string
	// version is the one that the options or the cluster give, if any.
	version     Version
	fromCluster schemaSource
	// setups is by the path of a settings file, which may be "".
	setups map[string]*setup
	// supporting has the files that settings and CRDs come from.
	supporting []string
	lookups    sync.Mutex

	// paths is what was named, and arguments has the files and folders among that as absolute paths.
	paths         []string
	arguments     []string
	showsAbsolute bool
	// remoteCharts has the OCI addresses that were named.
	remoteCharts []string
	around       *surroundings
	// visit is set on a run for an editor.
	visit *visit
	// online is nil unless the run may download.
	online    *online
	targets   deployed.Job
	ofTargets deployed.Result
	// pasts is empty unless the objects are judged as updates. Replaced has the folders of plain files that are exempt from that.
	pasts    []past
	replaced parallel.Set[string]
	// rename is set on the project of an earlier commit, so that its targets have today's names.
	rename func(abs string) string
	// spared has the files that a repair would have needed, and that lie outside the job.
	spared map[string]bool
	// unwritten has the sources of targets whose repair could not be written.
	unwritten map[string]bool

	finder   disk.Finder
	inputs   []input
	byPath   map[string]*input
	listing  listing
	finished atomic.Int64
	// stdout keeps the pipes from mixing.
	stdout sync.Mutex
	result Result
}

// Result is what came of a run.
type Result struct {
	finding.Result
	// Files has the inputs, and Targets those that were rendered.
	Files, Targets []string
	// Renders counts those for tracing and for proofs too.
	Renders int
	// Changed counts the repairs in each file that was rewritten.
	Changed  map[string]int
	Previews []Change
	// Versions are those that were checked against.
	Versions []Version
	// Notes tell of what a user would not expect, and Failures of what could not be done.
	Notes    []string
	Failures []error
	// Voids tell of each path that was named, and of which nothing was checked though something should have been.
	Voids []string
}

// Version is a Kubernetes release, with the reason that it was chosen.
type Version struct {
	Release schema.Release
	Why     string
}

// Passes lists every pass in the order in which they run. The target may be nil.
func Passes(target *terraform.Target) []rule.Pass {
	return engine.Passes(update.Pass(), cel.NewPass(), target.Pass())
}

// Rules lists every rule.
func Rules() []*rule.Rule {
	rules := engine.Rules(Passes(nil))
	return slices.Concat(rules, across.Rules(), deployed.Rules())
}

// RuleNames lists the name of every rule.
func RuleNames() (names []string) {
	for _, r := range Rules() {
		names = append(names, r.Name)
	}
	return names
}

// Open finds the inputs at some paths, and reads their settings. It changes nothing.
func Open(fs *disk.FS, options Options, paths []string) (*Project, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := newProject(fs, options, workDir)
	return p, p.start(paths)
}

func (p *Project) start(paths []string) (err error) {
	p.paths = paths
	if p.Online {
		err = p.goOnline()
	}
	if err := errors.Join(err, p.chooseVersion()); err != nil {
		return err
	}
	return p.discover(paths)
}

func newProject(fs *disk.FS, options Options, workDir string) *Project {
	p := &Project{Options: options, fs: fs, workDir: workDir, setups: map[string]*setup{}}
	p.spared, p.unwritten = map[string]bool{}, map[string]bool{}
	p.result.Changed = map[string]int{}
	p.targets = deployed.Job{
		Files: render.NewFiles(fs), Sources: p,
		Fix: p.Mode != Check, Unsafe: p.Unsafe, ListFixed: p.ListFixed, ListEdits: p.ListEdits,
	}
	return p
}

// Reads reports whether a file is among the inputs, or gives them settings or CRDs.
func (p *Project) Reads(file os.FileInfo) bool {
	isFile := func(path string) bool {
		info, _ := os.Stat(path) // nothing is the same as a file that is gone
		return os.SameFile(info, file)
	}
	return slices.ContainsFunc(p.supporting, isFile) || slices.ContainsFunc(p.inputs, func(in input) bool { return isFile(in.Path) })
}

// Filters reports whether repaired text goes to Options.Stdout.
func (p *Project) Filters() bool {
	return p.Mode == Write && slices.ContainsFunc(p.inputs, func(in input) bool { return in.isStream })
}

// Progress counts the targets while those are at work, and then the inputs. It may be called during Run.
func (p *Project) Progress() (finished, total int, noun string) {
	finished, total = p.targets.Progress()
	if total > 0 && p.finished.Load() == 0 {
		return finished, total, "target"
	}
	return int(p.finished.Load()), len(p.inputs), "file"
}

func (p *Project) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.workDir, path)
}

// relative gives a path as a user in the current folder would write it.
func (p *Project) relative(abs string) string {
	if path, err := filepath.Rel(p.workDir, abs); err == nil {
		return path
	}
	return abs
}
