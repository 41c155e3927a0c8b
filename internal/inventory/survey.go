package inventory

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render/hcl"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// marks are for a quick search: the text of each pointer has one of them.
// They are the ends of fluxcd.io/v and argoproj.io/v, since a search stops wherever its first byte matches.
var marks = []string{"xcd.io/v", "j.io/v"}

// ServiceVersionKind is that of the object at the heart of a bundle for the Operator Lifecycle Manager.
const ServiceVersionKind = "ClusterServiceVersion"

// IsTerraform goes by the name.
func (f *File) IsTerraform() bool { return !f.Pipe && hcl.IsFile(f.Abs) }

// IsOnlyTemplate reports whether a file is listed only since a helmfile may read it. It is never judged alone.
func (v *Inventory) IsOnlyTemplate(f *File) bool {
	return disk.IsTemplateName(f.Abs) && !f.IsStream && !slices.Contains(v.Arguments, f.Abs)
}

// Open gives a file's bytes. The caller closes them.
func (v *Inventory) Open(f *File) (disk.Content, error) {
	if f.kept != nil {
		return *f.kept, nil
	}
	content, err := v.Snapshot.Open(f.File)
	if f.Pipe {
		f.kept = new(content)
	}
	return content, err
}

// SurveyRest surveys all files that are not yet.
func (v *Inventory) SurveyRest() {
	rest := slices.DeleteFunc(slices.Clone(v.All), func(f *File) bool { return f.isSurveyed })
	parallel.Each(rest, func(f **File) { v.Survey(*f).Close() })
}

// Survey decides a file's role, and learns what it says about the others. It gives the content, which the caller closes.
// Different files may be surveyed at once.
func (v *Inventory) Survey(f *File, more ...engine.Watch) (content disk.Content) {
	f.isSurveyed = true
	if f.IsTerraform() || v.IsOnlyTemplate(f) {
		return content
	}
	content, f.Err = v.Open(f)
	if f.Err != nil {
		return content
	}
	noteType := func(_ *syntax.Document, o engine.Object) error {
		if name := (schema.TypeName{APIVersion: o.APIVersion, Kind: o.Kind}); !slices.Contains(f.Marked, name) {
			f.Marked = append(f.Marked, schema.TypeName{APIVersion: strings.Clone(o.APIVersion), Kind: strings.Clone(o.Kind)})
		}
		return nil
	}
	noteCRD := func(text string) { f.CRDTexts = append(f.CRDTexts, strings.Clone(text)) }
	watches := [...]engine.Watch{
		{Word: engine.CRDKind, Read: noteCRD}, {Word: ServiceVersionKind, Visit: noteType},
		{Word: marks[0], Visit: noteType}, {Word: marks[1], Visit: noteType}, {Read: f.Contents.AddDocument},
	}
	f.Err = f.About.Survey(content.Reader(), append(watches[:], more...)...)
	return content
}

// takeSurvey takes that of a file with the same bytes, unless it was read as something else.
func (f *File) takeSurvey(other *File) {
	if !other.isSurveyed || other.IsTerraform() || other.IsStream || disk.IsTemplateName(f.Abs) || other.About.InChart != f.About.InChart {
		return
	}
	f.About.Rendered, f.About.Role = other.About.Rendered, other.About.Role
	f.CRDTexts, f.Marked, f.Contents, f.Err, f.isSurveyed = other.CRDTexts, other.Marked, other.Contents, other.Err, true
}
