package hcl

import (
	"slices"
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
	if isCallOf(values, "file", "templatefile", "yamlencode") || isText(values) {
		return r.refuse(values, "values must be a list of texts, and this is one text", "make a list of it", "["+r.textOf(values)+r.breakAfter(values)+"]")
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

// breakAfter gives what must follow a heredoc's last marker, and "" for any other expression.
func (r *release) breakAfter(e hclsyntax.Expression) string {
	if !strings.HasPrefix(r.textOf(e), "<<") {
		return ""
	}
	return lineBreakAfter(r.Text, e.Range().Start.Byte)
}

func (r *release) misgivenEntry(files *render.Files, e hclsyntax.Expression) *render.Failure {
	const wanted = "an entry of values must be the text of a YAML map, and this is "
	_, isObject := e.(*hclsyntax.ObjectConsExpr)
	switch {
	case isObject:
		return r.refuse(e, wanted+"an object", "pass it through yamlencode", "yamlencode("+r.textOf(e)+")")
	case isCallOf(r.callOf(e, "yamlencode"), "file", "templatefile"):
		return r.refuse(e, wanted+"a text that is encoded twice", "take yamlencode away", r.textOf(e.(*hclsyntax.FunctionCallExpr).Args[0]))
	case isCallOf(r.callOf(e, "yamldecode"), "file", "templatefile"):
		return r.refuse(e, wanted+"decoded already", "take yamldecode away", r.textOf(e.(*hclsyntax.FunctionCallExpr).Args[0]))
	case isText(e) && fileName().MatchString(r.literal(e).value().Text):
		failure := r.refuse(e, wanted+"the name of a file", "read it with file()", "file("+inModule(r.textOf(e))+")")
		// It may be meant for templatefile, or for a file that is yet to come.
		loaded, err := files.Read(r.pathOf(files, e))
		for i := range failure.Repairs {
			failure.Repairs[i].Unsafe = failure.Repairs[i].Unsafe || err != nil || strings.Contains(loaded.Text, "${")
		}
		return failure
	case r.isNoMap(e):
		return render.FailHarmlessly(render.Broken, r.spot(e.Range()), wanted+"no map")
	}
	return nil
}

// fileName lets no expression stand where it could give a key and a colon.
var fileName = lazy.Regexp(`^(\$\{path\.\w+\})?[\w./@+-]([\w./@+-]|\$\{[\w.]+\})*\.(ya?ml|json|tpl|tftpl)$`)

func isText(e hclsyntax.Expression) bool {
	_, isTemplate := e.(*hclsyntax.TemplateExpr)
	return isTemplate
}

func isCallOf(e hclsyntax.Expression, names ...string) bool {
	call, isCall := e.(*hclsyntax.FunctionCallExpr)
	return isCall && slices.Contains(names, call.Name)
}

// isNoMap reports whether an entry is written out, and reads as a list or a scalar.
func (r *release) isNoMap(e hclsyntax.Expression) bool {
	if _, isList := r.callOf(e, "yamlencode").(*hclsyntax.TupleConsExpr); isList {
		return true
	}
	root := (&syntax.Parser{FinalBreak: true}).YAML(r.stringOf(e)).Root
	return root.IsSet() && root.Kind != syntax.Map
}

// refuse offers a text in the place of an expression. In a local that is unsafe, since others may use it as it is.
func (r *release) refuse(e hclsyntax.Expression, fault, remedy, text string) *render.Failure {
	at := r.spot(e.Range())
	failure := render.FailHarmlessly(render.Broken, at, fault+"; "+remedy)
	if edits := []render.Edit{{Spot: at, Text: text}}; !losesComment(edits) {
		failure.Repairs = []render.Repair{{At: at, Description: remedy, Edits: edits, Unsafe: !at.Meets(r.spot(r.block.Range()))}}
	}
	return failure
}

// inModule takes a path in quotes. A relative one is looked for where Terraform runs, which is not the module's folder once another calls that.
func inModule(quoted string) string {
	path := strings.TrimPrefix(quoted, `"`)
	if strings.HasPrefix(path, "${") || strings.HasPrefix(path, "/") {
		return quoted
	}
	return `"${path.module}/` + strings.TrimPrefix(path, "./")
}
