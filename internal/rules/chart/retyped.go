package chart

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var retyped = &rule.Rule{
	Name:    "helm-retyped",
	Summary: "Helm prints a value in another way than it was written",
	Problem: "Helm reads every number in the values as a float. The tag `4.20` is printed as `4.2`, `0755` as `493`, and a long " +
		"number as `1.23456789e+08`. In quotes it stays as it is.",
	Server:  "Stores the changed text.",
	Example: example("tag: 4.20", `tag: "4.20"`, rule.ConfigMap(`image: "web:{{ .Values.tag }}"`)),
}

func (j *judge) retypedValues() {
	var printed []string
	collect := func(root render.Value) {
		for n := range root.All() {
			if isRespelled(render.Value{Doc: root.Doc, Node: n}) {
				printed = append(printed, helm.Printed(n), encoded(helm.Printed(n)))
			}
		}
	}
	for root := range j.Sources() {
		collect(root)
	}
	for _, scope := range j.Scopes() {
		collect(render.Value{Node: scope.Metadata().Get("appVersion")})
		collect(render.Value{Node: scope.Metadata().Get("version")})
	}
	for _, o := range j.objectsWith(printed...) {
		for _, p := range o.actions() {
			j.retypedValue(o, p)
		}
	}
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// isRespelled reports whether Helm prints a scalar in another way.
func isRespelled(v render.Value) bool {
	isWord := v.Kind == syntax.Bool && len(v.Text) <= len("off")
	mayChange := isWord || v.IsNumber()
	return mayChange && !v.IsTagged() && helm.Printed(v.Node) != v.Spelling()
}

// keepsMeaning reports whether a value is as good in Helm's spelling, where it has ended up.
func keepsMeaning(v *helm.Value, printed *syntax.Node) bool {
	switch {
	case printed.Parent.Name() == "requests", printed.Parent.Name() == "limits":
		return true
	case v.Kind == syntax.Bool:
		return !wantsWord(v)
	case syntax.IsDigits(v.Spelling()):
		isJSON := strings.Contains(printed.Text, ":") && json.Valid([]byte(printed.Text))
		isOctalNumber := v.Spelling()[0] == '0' && !strings.Contains(printed.Text, v.Printed()+`"`)
		return isJSON && isOctalNumber
	}
	// 0.50 is as good as 0.5, but the version 8.10 is not 8.1.
	return !namesVersion(v.Name()) && !namesVersion(printed.Name()) && !namesVersion(printed.Parent.Get("name").Str())
}

func namesVersion(key string) bool {
	words := []string{"tag", "version", "image", "release", "revision", "commit", "sha", "build"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(strings.ToLower(key), word) })
}

var toInteger = lazy.Regexp(`\b(int|int64)\b`)

func (j *judge) retypedValue(o *object, p helm.Print) {
	v := p.Value
	if !isWritten(v) || !isRespelled(v.Value) || toInteger().MatchString(p.Action.Text()) {
		return
	}
	isPrinted := strings.Contains(p.Text, v.Printed()) || strings.Trim(p.Text, `"'`) == encoded(v.Printed())
	n := o.nodeOf(p)
	if !isPrinted || n.Type() != syntax.String || keepsMeaning(v, n) {
		return
	}
	written := *v.Node
	written.Text = v.Spelling()
	remark := j.Warn(retyped, v.Spot(), "%s %s is printed as %s", rule.Label(v.Node), rule.Show(&written), v.Printed())
	o.about(remark, n)
	relate(remark, p.Action, finding.TheTemplate)
	remark.Repairs = []render.Repair{helm.Quoting(v)}
}

// wantsWord reports whether a yes or a no stands where the chart has a text, and so is no switch.
func wantsWord(v *helm.Value) bool {
	own := v.Default()
	if own == nil || own.Kind != syntax.String || own.Text == "" {
		return false
	}
	return own.Text != "true" && own.Text != "false"
}
