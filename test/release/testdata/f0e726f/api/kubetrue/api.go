// Package kubetrue is the public API of this release, without its code.
package kubetrue

type Options struct {
	KubeVersion      string
	CRDs             [][]byte
	Unsafe           bool
	Disable          []string
	Form             Form
	APIVersion, Kind string
}

type Form string

const (
	Object         Form = ""
	Apply          Form = "apply"
	MergePatch     Form = "merge"
	StrategicPatch Form = "strategic"
	JSONPatch      Form = "json-patch"
)

type Checker struct{ _ func() }

func New(options Options) (*Checker, error)
func (c *Checker) Check(data []byte) (Result, error)
func (c *Checker) Fix(data []byte) (Result, error)

type Result struct {
	Output             []byte
	Findings, Fixed    []Finding
	Documents, Skipped int
}

type Severity string

const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

type Finding struct {
	Line, Column, EndLine, EndColumn int
	Kind, Name, Path                 string
	Rule                             string
	Severity                         Severity
	Message                          string
	Fix                              *Fix
}

func (f Finding) String() string

type Fix struct {
	Description string
	Unsafe      bool
}
