package chart

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var swallowed = &rule.Rule{
	Name:    "helm-swallowed",
	Summary: "A template takes a 0 or a false for no value",
	Problem: "To `default`, `if` and `with`, zero and false are the same as nothing. The object then gets the fallback, or the " +
		"server's default. Test with `hasKey` or `kindIs \"invalid\"`, or put the default into values.yaml.",
	Server: "Stores the other value.",
	Example: templateExample(
		rule.PodWith("terminationGracePeriodSeconds: {{ .Values.grace | default 60 }}"),
		rule.PodWith("terminationGracePeriodSeconds: {{ .Values.grace }}"), "grace: 0"),
}

// unsetMeans has the fields for which the server does not read an absent value as zero or false.
var unsetMeans = map[string]string{
	"replicas": "1", "revisionHistoryLimit": "10", "terminationGracePeriodSeconds": "30", "maxSurge": "25%", "maxUnavailable": "its default",
	"backoffLimit": "6", "parallelism": "1", "successfulJobsHistoryLimit": "3", "failedJobsHistoryLimit": "1", "ttlSecondsAfterFinished": "never",
	"tolerationSeconds": "for ever", "runAsUser": "the image's user", "runAsGroup": "the image's group",
	"automountServiceAccountToken": "true", "enableServiceLinks": "true", "allowPrivilegeEscalation": "true", "hostUsers": "true",
	"allocateLoadBalancerNodePorts": "true",
}

func (j *judge) swallowedValues() {
	if !j.maySwallow() {
		return
	}
	for _, s := range j.Swallowed() {
		v, action := j.Values().Find(s.Path), j.Spot(s.Site)
		// In a chart's own values, a zero is often its word for "not set".
		if v == nil || !v.Given && !s.IsLiteral {
			continue
		}
		what := strings.Join(s.Path, ".") + " is " + v.Str()
		var remark *render.Remark
		switch {
		case s.Instead != "" && s.Instead != v.Printed() && strings.Contains(action.Text(), "default"):
			remark = j.Warn(swallowed, action, "%s, which default takes for no value and replaces with %s", what, rule.Shorten(s.Instead))
		case v.Given && unsetMeans[s.Field] != "":
			remark = j.Warn(swallowed, action, "%s, so %s is left out, and the server takes that as %s", what, s.Field, unsetMeans[s.Field])
		default:
			continue
		}
		remark.Path = strings.Join(s.Path, ".")
		if v.Doc != nil {
			relate(remark, v.Spot(), "the value")
		}
	}
}

// maySwallow looks for a zero under a key that a template tests.
func (j *judge) maySwallow() bool {
	keys := helm.Memo(j.Rendering, "tested keys", func() map[string]bool { return testedKeys(j.Chart()) })
	for root, given := range j.Sources() {
		for n := range root.All() {
			withLiteral, isTested := keys[n.Name()]
			isDeliberate := given || withLiteral
			if isTested && isDeliberate && isZero(n) {
				return true
			}
		}
	}
	return len(j.Set) > 0 && len(keys) > 0
}

func isZero(n *syntax.Node) bool {
	if n.Kind == syntax.Bool {
		return !n.True()
	}
	number, isNumber := n.Float()
	return isNumber && number == 0
}

var (
	lastKey     = lazy.Regexp(`\.(\w+)[^\w.]`)
	literalArg  = lazy.Regexp(`default +(true|[1-9]|"[^"])`)
	guardedLine = lazy.Regexp(`^\s*\w+: ["']?\{\{`)
)

// testedKeys gives the last keys of the references near a default, or in the test before one of the fields above.
// It is true for those whose fallback is written in the action.
func testedKeys(root *helm.Chart) map[string]bool {
	keys := map[string]bool{}
	add := func(line string, withLiteral bool) {
		for _, match := range lastKey().FindAllStringSubmatch(line, -1) {
			keys[match[1]] = keys[match[1]] || withLiteral
		}
	}
	for _, c := range root.Tree() {
		for template := range c.Templates() {
			previous := ""
			for line := range strings.Lines(template.Text) {
				if !strings.Contains(line, "{{") {
					continue
				}
				if strings.Contains(line, "default ") && !strings.Contains(line, "default false") {
					add(line, literalArg().MatchString(line))
				}
				if key, _, _ := strings.Cut(line, ":"); unsetMeans[strings.TrimSpace(key)] != "" && guardedLine().MatchString(line) {
					add(previous, false)
				}
				previous = line
			}
		}
	}
	return keys
}
