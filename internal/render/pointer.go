package render

import (
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/deployer"
)

// Pointer is an object that says what to deploy, such as Flux's Kustomization.
type Pointer struct {
	Known
	// Label names it in a report.
	Label string
	Files *Files
	// Find gives another object that this one names, and All each of a kind that is written in a file.
	Find func(kind, namespace, name string) (Known, bool)
	All  func(kind string) []Known
	// IsIgnored reports whether git ignores a path, so that no deployer gets it.
	IsIgnored func(path string) bool
	// Installed gives what the repository says of the tool that serves the pointer. It may read all files.
	Installed func(deployer.Tool) deployer.Installation
	Checkouts Checkouts
}

// Target starts one that consults the pointer first.
func (p Pointer) Target(tool deployer.Tool, at Value) *Target {
	id := ID{Kind: p.Head.Kind, Namespace: p.Head.Namespace, Name: p.Head.Name}
	return &Target{ID: id, Label: p.Label, Deployer: deployer.Deployer{Tool: tool}, At: at.Spot(), Consults: []Known{p.Known}}
}

// Dir is the folder of the file that it is written in.
func (p Pointer) Dir() string { return filepath.Dir(p.Doc.File.Home().Path) }

// Root is that of its git repository, or "".
func (p Pointer) Root() string { return p.Files.RepositoryOf(p.Dir()) }

// Reference is a name in a pointer that leads to another object of its cluster.
type Reference struct {
	// Value is the name.
	Value
	// To has no Namespace where any will do.
	To Head
	// IsDependency is set where the pointer waits until that is ready.
	IsDependency bool
}
