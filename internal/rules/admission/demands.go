package admission

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file has what a level of Pod Security wants to be set, and the repairs that set it.

// demand is a field of a container's security context that a level may want to have a value.
type demand struct {
	path  []string
	value string
	meet  func(*corev1.SecurityContext)
}

func (d demand) String() string {
	return strings.Join(d.path, ".") + ": " + strings.ReplaceAll(d.value, `"`, "")
}

var demands = []demand{
	{[]string{"allowPrivilegeEscalation"}, "false", func(c *corev1.SecurityContext) { c.AllowPrivilegeEscalation = new(false) }},
	{[]string{"capabilities", "drop"}, `["ALL"]`, func(c *corev1.SecurityContext) { c.Capabilities.Drop = []corev1.Capability{"ALL"} }},
	{[]string{"runAsNonRoot"}, "true", func(c *corev1.SecurityContext) { c.RunAsNonRoot = new(true) }},
	{[]string{"seccompProfile", "type"}, `"RuntimeDefault"`, func(c *corev1.SecurityContext) {
		c.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}},
}

func (b breach) isUnmet(d demand, c container) bool {
	asIs := &corev1.Pod{Spec: corev1.PodSpec{SecurityContext: b.request.pod.Spec.SecurityContext}}
	asIs.Spec.Containers = []corev1.Container{{SecurityContext: c.SecurityContext}}
	met := asIs.DeepCopy()
	context := orNew(&met.Spec.Containers[0].SecurityContext)
	orNew(&context.Capabilities)
	d.meet(context)
	return b.explains(b.differences(asIs, met))
}

func orNew[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}

// tryDemands gives one refusal for all fields that a container lacks, so that one repair adds them.
func (b breach) tryDemands(c container) {
	var lacking []demand
	for _, d := range demands {
		switch written := c.written.Get("securityContext").At(d.path...); {
		case b.isBlamed[written] || !b.isUnmet(d, c):
		case written.IsSet():
			at := place{node: written}
			b.refuse(podSecurity, b.request, at, b.level.cause, "%s needs %s for %s", c, d, b.level).fix = d.repairOf(written, c)
		default:
			lacking = append(lacking, d)
		}
	}
	if lacking == nil {
		return
	}

	at := placeOf(c.written, "securityContext")
	if len(lacking) == 1 {
		at = placeOf(c.written, append([]string{"securityContext"}, lacking[0].path...)...)
	}
	all := strings.Join(texts(lacking), ", ")
	b.refuse(podSecurity, b.request, at, b.level.cause, "%s needs a securityContext with %s for %s", c, all, b.level).fix = addition(lacking, c)
}

func texts[T fmt.Stringer](all []T) (texts []string) {
	for _, one := range all {
		texts = append(texts, one.String())
	}
	return texts
}

func (d demand) repairOf(written *syntax.Node, c container) *rule.Fix {
	for item := range written.Children() {
		// Container runtimes take it in any case, so nothing changes but the verdict.
		if strings.EqualFold(item.Text, "ALL") {
			return tightening(rule.Safe, `"ALL"`, edit.SetString(item, "ALL"))
		}
	}
	if c.isPrivileged() {
		return nil
	}
	return tightening(rule.Unsafe, d.value, edit.Set(written, d.value))
}

// isPrivileged is true of a container that the server refuses with a tight security context.
func (c container) isPrivileged() bool {
	context := c.written.Get("securityContext")
	isAdmin := func(added *syntax.Node) bool { return added.Text == "CAP_SYS_ADMIN" }
	return context.Get("privileged").True() || slices.ContainsFunc(slices.Collect(context.At("capabilities", "add").Children()), isAdmin)
}

// member gives the demand as an entry of a security context in JSON.
func (d demand) member() string {
	text := d.value
	for _, key := range slices.Backward(d.path[1:]) {
		text = "{" + syntax.Quote(key) + ":" + text + "}"
	}
	return syntax.Quote(d.path[0]) + ":" + text
}

func addition(lacking []demand, c container) *rule.Fix {
	if c.isPrivileged() {
		return nil
	}
	fix := tightening(rule.Unsafe, "add what it needs")
	context := c.written.Get("securityContext")
	if !context.IsSet() {
		var members []string
		for _, d := range lacking {
			members = append(members, d.member())
		}
		fix.Intents = []edit.Intent{put(placeOf(c.written, "securityContext"), "{"+strings.Join(members, ",")+"}")}
		return fix
	}
	for _, d := range lacking {
		fix.Intents = append(fix.Intents, put(placeOf(context, d.path...), d.value))
	}
	return fix
}

func put(at place, value string) edit.Intent {
	if at.missing == nil {
		return edit.Set(at.node, value)
	}
	return edit.Insert(at.node, value, at.missing...)
}
