package argo

import (
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// values gathers those of a source into its job, in the order of their strength.
type values struct {
	helm.Job
	*environment
	files  *render.Files
	covers []string
	// doubt says what is not known of them, or is "".
	doubt string
}

func (v *values) read(place render.Place, at render.Spot) *render.File {
	file, err := place.Read(v.files, at)
	if err != nil || file.IsSealed() {
		v.doubt = "the values in " + filepath.Base(place.Path) + " cannot be read here"
		return nil
	}
	return file
}

func (v *values) addFiles(places []render.Place, at render.Spot) {
	for _, place := range places {
		if file := v.read(place, at); file != nil {
			v.Layers, v.covers = append(v.Layers, helm.FileLayer(file)), append(v.covers, place.Path)
		}
	}
}

// addInline takes one of the two forms, since Argo CD does not merge them.
func (v *values) addInline(o options) {
	objects := o.all(helmTool, "valuesObject")
	for _, object := range objects {
		v.Layers = append(v.Layers, helm.InlineLayer(object))
	}
	text := o.get(helmTool, "values")
	switch {
	case text.Str() == "":
	case objects == nil:
		v.Layers = append(v.Layers, helm.TextLayer(text, text.Text))
	case new(syntax.Parser).YAML(text.Text).Root.Len() > 0:
		v.slips = append(v.slips, render.Slip{Message: "Argo CD drops these values, since there is a valuesObject", Origin: render.Origin{At: text.KeyValue().Spot()}})
	}
}

// addParameters takes them in Helm's order: --set, --set-string, --set-file.
func (v *values) addParameters(o options, files []render.Place) {
	var forced []helm.Parameter
	for entry := range o.get(helmTool, "parameters").Items() {
		text, isKnown := v.expand(entry.Field("value"))
		p := helm.Parameter{
			Name: entry.Get("name").Str(), Text: text, Value: entry.FieldOrSelf("value"), IsString: entry.FieldInAnyCase("forceString").True(),
			MakeString: func() []render.Edit { return entry.Doc.Edits(edit.Insert(entry.Node, "true", "forceString")) },
		}
		switch {
		case !isKnown:
			v.doubt = "a parameter comes from the environment"
		case p.IsString:
			forced = append(forced, p)
		default:
			v.Parameters = append(v.Parameters, p)
		}
	}
	v.Parameters = append(v.Parameters, forced...)
	for entry := range o.get(helmTool, "fileParameters").Items() {
		if int(entry.Index) < len(files) && files[entry.Index].Path != "" {
			v.addFileParameter(entry, files[entry.Index])
		}
	}
}

func (v *values) addFileParameter(entry render.Value, place render.Place) {
	if file := v.read(place, entry.Spot()); file != nil {
		whole := render.Literal(syntax.Quote(file.Text), file.All())
		v.Parameters = append(v.Parameters, helm.Parameter{Name: entry.Get("name").Str(), Text: file.Text, Value: whole, IsString: true, Commas: helm.Literal})
	}
}
