package helm

import (
	"path"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Layer is one source of values.
type Layer struct {
	// Text is what Helm reads.
	Text string
	// Documents gives the same as trees. It is called only where they are needed.
	Documents func() []render.Value
	// At stands for the whole of it.
	At render.Spot
	// IsSecret is set on what comes out of a Secret.
	IsSecret bool
}

// FileLayer is a values file.
func FileLayer(file *render.File) Layer {
	return Layer{Text: file.Raw, At: file.Line(1), Documents: func() []render.Value { return rootsOf(file.Documents()) }}
}

// InlineLayer is a map within another object.
func InlineLayer(values render.Value) Layer {
	return Layer{Text: values.JSON(), At: values.KeyValue().Spot(), Documents: sync.OnceValue(func() []render.Value {
		return []render.Value{values.Written()}
	})}
}

// TextLayer is YAML that a value of another object holds.
func TextLayer(holder render.Value, text string) Layer {
	return Layer{Text: text, At: holder.Spot(), Documents: sync.OnceValue(func() []render.Value { return rootsOf(holder.Holding(text)) })}
}

func rootsOf(documents []*render.Document) (roots []render.Value) {
	for _, doc := range documents {
		roots = append(roots, doc.Value(doc.Root))
	}
	return roots
}

// Parameter is a --set that is written in a file.
type Parameter struct {
	Name, Text string
	// Value is where the text stands.
	Value              render.Value
	IsString, IsSecret bool
	// Commas says what becomes of those in the text.
	Commas Commas
	// MakeString, if set, gives the edits after which the text is taken as a string.
	MakeString func() []render.Edit
}

// Commas is how a tool hands a text to Helm's parser of --set.
type Commas uint8

const (
	// Escaped keeps the commas, but in a list such as {a,b}.
	Escaped Commas = iota
	// Unescaped lets the first one end the value.
	Unescaped
	// Literal keeps every letter.
	Literal
)

var literally = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`)

func (p Parameter) assignment() helmflag.Assignment {
	if p.IsString {
		return helmflag.Assignment{Flag: helmflag.SetString, Text: p.argument()}
	}
	return helmflag.Assignment{Flag: helmflag.Set, Text: p.argument()}
}

func (p Parameter) argument() string {
	switch isList := strings.HasPrefix(p.Text, "{") && strings.HasSuffix(p.Text, "}"); {
	case p.Commas == Literal:
		return p.Name + "=" + literally.Replace(p.Text)
	case p.Commas == Unescaped, isList:
		return p.Name + "=" + p.Text
	}
	return p.Name + "=" + strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(p.Text)
}

// IsReadable is false where Helm's parser fails on it.
func (p Parameter) IsReadable() bool { return p.assignment().Check() == nil }

// addPacked lays the chart's own files that the job names under its other values.
func (j *Job) addPacked(root *Chart) *render.Failure {
	var layers []Layer
	for _, name := range j.Packed {
		file := root.Files[path.Clean(name.Str())]
		if file == nil && !j.PackedMayBeMissing {
			return render.Fail(render.Broken, name.Spot(), "the chart has no file "+rule.Show(name.Node))
		}
		if file != nil {
			layers = append(layers, FileLayer(file))
		}
	}
	j.Layers = append(layers, j.Layers...)
	return nil
}

// values gives what the parameter sets, with the way back to its line.
func (p Parameter) values() render.Value {
	return render.Derived(p.assignment().JSON(), p.Value.Doc.File, p.trace)
}

func (p Parameter) trace(f render.Clue) render.Origin {
	origin := render.Origin{At: p.Value.Spot()}
	if len(f.Intents) != 1 || f.Node.IsKey() || f.Node.Str() != p.Value.Str() {
		return origin
	}
	_, wanted, _ := f.Intents[0].Value()
	if wanted != syntax.Quote(p.Text) {
		return p.Value.Trace(f)
	}
	if p.MakeString != nil {
		origin.Repairs = []render.Repair{{At: origin.At, Description: "have it taken as a string", Edits: p.MakeString(), Intents: f.Intents}}
	}
	return origin
}
