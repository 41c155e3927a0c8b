// Package execute is the part of rendering a chart that runs in the sandbox: Helm's
// own library, with functions that give the same every time, and on request a record of
// which part of which template printed what.
package execute

import "github.com/kubetrue/kubetrue/internal/render/helm/helmflag"

// JobName is the sandbox's name for Render.
const JobName = "helm"

// Request asks for one render.
type Request struct {
	// Chart may be left out where the request before had the same ChartID, which changes whenever the chart does.
	Chart   Chart
	ChartID string
	// Values are texts of YAML. Later ones win, and then Set does.
	Values             []string
	Set                []helmflag.Assignment
	Release, Namespace string
	KubeVersion        string
	APIVersions        []string
	// SkipsSchemas is as Helm's --skip-schema-validation.
	SkipsSchemas bool
	Detail       Detail
	// HasFlatChance makes all random values of one form the same.
	HasFlatChance bool
	IsUpgrade     bool
	// Without has the templates that are left out, and WithoutDefaults leaves out the root's own values.
	Without         map[FileID]bool
	WithoutDefaults bool
	// VersionMetadata, if set, is what follows the "+" in the root's version.
	VersionMetadata string
	// IsLenient goes on where a chart calls fail, or misses a value that it requires.
	IsLenient bool
	// Only, if set, has the templates that such a render executes. They may still include any other.
	Only map[FileID]bool
}

// Detail is how much of a Record is asked for.
type Detail uint8

// The details. Only without one does a failure have its true line.
const (
	NoRecord Detail = iota
	OnlyArms
	WholeRecord
)

// Chart is the files of a chart, but those of its subcharts.
type Chart struct {
	Files     []File
	Subcharts []Chart
}

// FileID is the caller's number for a file. It starts at 1.
type FileID int32

// File has a name such as "templates/service.yaml".
type File struct {
	ID   FileID
	Name string
	Data string
}

// Response is what came of a render.
type Response struct {
	Outputs []Output
	// Scopes lists the chart and its subcharts that are switched on, each before its own.
	Scopes []Scope
	// Missing has the dependencies that are switched on, and are not there.
	Missing      []Dependency
	SchemaFaults []SchemaFault
	Failure      *Failure
	Record       Record
	// HasPartialSchema is set where a values.schema.json takes a part from elsewhere, which any value has passed.
	HasPartialSchema bool
	// Draws has the length of each random value, in the order in which they were asked for.
	Draws []int
}

// Record is what a render has done, besides the pieces of its outputs.
type Record struct {
	Swallowed []Swallowed
	// Arms has those that were entered. Route is a hash of all decisions in their order, and says nothing of their places.
	Arms  map[Arm]bool
	Route uint64
	// Turns has, for each action in a loop, what it has read in all its turns.
	Turns map[Site][]Read
	// Stop is set where a template has failed.
	Stop *Stop
}

// Arm is one of the two ways through an if, a with or a range.
type Arm struct {
	// Root is the action that has included the define, if the branch lies in one.
	Root, Branch Site
	IsTaken      bool
}

// Stop is the action at which a render has failed.
type Stop struct {
	Piece
	// Literals has its strings. Requires is set where it calls required.
	Literals []string
	Requires bool
	// Inputs has what the action hangs on, and Conditions the same for each branch around it, the innermost first.
	Inputs     Inputs
	Conditions []Inputs
	// Calls has the actions that have led there, the outermost first.
	Calls []Site
	// Lost is set where the action has looked for such as .Values in something else.
	Lost *LostDot
}

// LostDot is the action that has taken a dot for the chart's own, or has handed it to a define that does so.
type LostDot struct {
	Site
	// Scope is the with or range that has set that dot, or zero.
	Scope  Site
	IsCall bool
}

// Inputs is all that has had a say in a result.
type Inputs struct {
	Reads []Read
	Facts Facts
}

// Facts is a set of what a template may ask besides its values.
type Facts uint8

const (
	// Release is its name and namespace.
	Release Facts = 1 << iota
	KubeVersion
	// Lookup is the cluster's objects, and APIs is those of its API versions that we do not know it to have.
	Lookup
	APIs
	// Absence is whether a map lacks a key.
	Absence
)

// Output is the text that one template gave.
type Output struct {
	File FileID
	Text string
	// Record has the pieces that Text consists of, if they were asked for.
	Record []Piece
}

// Scope is one use of a chart. Its values lie at Path in those of the root.
type Scope struct {
	// Chart is the ID of its Chart.yaml.
	Chart FileID
	Path  []string
}

// Dependency is an entry in the Chart.yaml with that ID.
type Dependency struct {
	Chart FileID
	Name  string
}

// SchemaFault is a value that a values.schema.json refuses.
type SchemaFault struct {
	Path []string
	// Message quotes only the schema.
	Message string
	// Absent is set where the value is missing or empty. Wanted lists the types that would do, where it has another.
	Absent bool
	Wanted []string
}

// Step is a part of a render.
type Step uint8

// The steps in their order.
const (
	Loading Step = iota
	ReadingValues
	Assigning
	Merging
	ReadingSchema
	Parsing
	Executing
	Printing
)

// Failure is an error of Helm's.
type Failure struct {
	Step Step
	// Message is Helm's own, and may quote any value. For a schema it is ours.
	Message string
	// File is 0 where Helm names none. Layer is the index of the values that it cannot read.
	File  FileID
	Layer int
	// Root is the template that was being rendered, which may have included that file.
	Root FileID
	// Line counts from 1. Pointer leads into a schema.
	Line    int
	Pointer []string
	// Expression is the one that could not be evaluated. IsInText is set where it comes from a text that tpl was given.
	Expression string
	IsInText   bool
	// IsDeliberate is set where the chart itself calls for the failure.
	IsDeliberate bool
}

// Site is a range of a template.
type Site struct {
	File       FileID
	Start, End int32
}

// Piece is a literal text of a template, or what one action printed.
type Piece struct {
	Site
	IsAction bool
	Printed  string
	// Reads has the values that went into an action, as far as that can be told.
	Reads []Read
	// Inner has the pieces of each template that was included on the way.
	Inner [][]Piece
}

// Read is a path in the root's values, or with IsChart, the path of a scope and then a field of its .Chart.
type Read struct {
	Path    []string
	IsChart bool
}

// Swallowed is a 0 or a false that an action took for no value.
type Swallowed struct {
	Site
	Path []string
	// Instead is what default gave. Field is the key that an if or a with left out.
	Instead, Field string
	// IsLiteral is set where Instead is written in the action.
	IsLiteral bool
}
