package hcl

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the values of a helm_release that are refused whatever its chart is. They must be a list of texts, each a YAML map.

// misgivenValues gives the first such fault, or nil.
func (r *release) misgivenValues(files *render.Files) *render.Failure {
	values := r.argument(r.block, "values")
	if isCallOf(values, "file", "templatefile", "yamlencode") || r.isText(values) {
		failure := r.refuse(values, "values must be a list of texts, and this is one text")
		if _, isHeredoc := r.heredoc(values); !isHeredoc {
			failure.Repairs = r.surround(values, "[", "]", "make a list of it")
		}
		return failure
	}
	list, isList := values.(*hclsyntax.TupleConsExpr)
	if !isList {
		return nil
	}
	for _, item := range list.Exprs {
		if failure := r.misgivenEntry(files, r.resolve(item)); failure != nil {
			return failure
		}
	}
	return nil
}

func (r *release) misgivenEntry(files *render.Files, e hclsyntax.Expression) (failure *render.Failure) {
	const wanted = "an entry of values must be the text of a YAML map, and this is "
	_, isObject := e.(*hclsyntax.ObjectConsExpr)
	encoded, decoded := r.callOf(e, "yamlencode"), r.callOf(e, "yamldecode")
	switch {
	case isObject:
		failure = r.refuse(e, wanted+"an object")
		failure.Repairs = r.surround(e, "yamlencode(", ")", "pass it through yamlencode")
	case isCallOf(encoded, "file", "templatefile"):
		failure = r.refuse(e, wanted+"a text that is encoded twice")
		failure.Repairs = r.unwrap(e, "take yamlencode away")
	case isCallOf(decoded, "file", "templatefile"):
		failure = r.refuse(e, wanted+"decoded already")
		failure.Repairs = r.unwrap(e, "take yamldecode away")
	case r.isText(e) && fileName().MatchString(r.literal(e).value().Text):
		failure = r.refuse(e, wanted+"the name of a file")
		failure.Repairs = r.loading(files, e)
	case r.isNoMap(e):
		failure = r.refuse(e, wanted+"no map")
	}
	return failure
}

// fileName lets no expression stand where it could give a key and a colon.
var fileName = lazy.Regexp(`^(\$\{path\.\w+\})?[\w./@+-]([\w./@+-]|\$\{[\w.]+\})*\.(ya?ml|json|tpl|tftpl)$`)

func (r *release) isText(e hclsyntax.Expression) bool {
	_, isTemplate := e.(*hclsyntax.TemplateExpr)
	return isTemplate
}

func isCallOf(e hclsyntax.Expression, names ...string) bool {
	call, isCall := e.(*hclsyntax.FunctionCallExpr)
	for _, name := range names {
		if isCall && call.Name == name {
			return true
		}
	}
	return false
}

// isNoMap reports whether an entry is written out, and reads as a list or a scalar.
func (r *release) isNoMap(e hclsyntax.Expression) bool {
	if _, isList := r.callOf(e, "yamlencode").(*hclsyntax.TupleConsExpr); isList {
		return true
	}
	for _, doc := range syntax.Documents(r.stringOf(e)) {
		return doc.Root.IsSet() && doc.Root.Kind != syntax.Map
	}
	return false
}

func (r *release) refuse(e hclsyntax.Expression, message string) *render.Failure {
	return render.FailHarmlessly(render.Broken, r.spot(e.Range()), message)
}

func (r *release) surround(e hclsyntax.Expression, before, after, description string) []render.Repair {
	return r.rewriteAs(e, before+r.textOf(e)+after, description)
}

func (r *release) unwrap(call hclsyntax.Expression, description string) []render.Repair {
	return r.rewriteAs(call, r.textOf(call.(*hclsyntax.FunctionCallExpr).Args[0]), description)
}

// rewriteAs gives no repair where a comment would be lost. That of a local is unsafe, since others may use it as it is.
func (r *release) rewriteAs(e hclsyntax.Expression, text, description string) []render.Repair {
	at := r.spot(e.Range())
	edits := []render.Edit{{Spot: at, Text: text}}
	if losesComment(edits) {
		return nil
	}
	return []render.Repair{{At: at, Description: description, Edits: edits, Unsafe: !at.Meets(r.spot(r.block.Range()))}}
}

// loading is unsafe unless the file is there, and is no template.
func (r *release) loading(files *render.Files, name hclsyntax.Expression) []render.Repair {
	path := r.textOf(name)
	// A bare name is looked for where Terraform runs, which is not the module's folder once another calls that.
	if bare := strings.TrimPrefix(path, `"`); !strings.HasPrefix(bare, "${") && !filepath.IsAbs(bare) {
		path = `"${path.module}/` + strings.TrimPrefix(bare, "./")
	}
	repairs := r.rewriteAs(name, "file("+path+")", "read it with file()")
	loaded, err := files.Read(r.pathOf(files, name))
	for i := range repairs {
		repairs[i].Unsafe = repairs[i].Unsafe || err != nil || strings.Contains(loaded.Text, "${")
	}
	return repairs
}
