package admission

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Kubernetes' own library gives the verdict of Pod Security, but names no field. So each field is put to it alone.

var evaluator = sync.OnceValue(func() policy.Evaluator {
	e, _ := policy.NewEvaluator(policy.DefaultChecks(), nil) // the checks are the library's own
	return e
})

// level is what a label of a Namespace asks for.
type level struct {
	api.LevelVersion
	cause
}

// levelOf takes the label of a mode. It fails where there is none, or one that allows all.
func (n namespace) levelOf(mode string, release schema.Release) (level, bool) {
	label := n.agreedOn("labels", mode)
	// The repair of a level in capitals is safe, so it counts as repaired.
	asked, err := api.ParseLevel(strings.ToLower(label.Str()))
	if err != nil || asked == api.LevelPrivileged {
		return level{}, false
	}

	version := api.MajorMinorVersion(1, int(release))
	if pin, isPinned := n.entries("labels")[mode+"-version"]; isPinned {
		text, _ := pin.(string)
		pinned, err := api.ParseVersion(text)
		if err != nil {
			return level{}, false
		}
		if pinned.Older(version) {
			version = pinned
		}
	}
	return level{api.LevelVersion{Level: asked, Version: version}, cause{n.definitions[0], label, "the level"}}, true
}

func (l level) String() string { return "the level " + string(l.Level) + " of " + title(l.Control) }

func (l level) evaluate(p *corev1.Pod) []policy.CheckResult {
	return evaluator().EvaluatePod(l.LevelVersion, &p.ObjectMeta, &p.Spec)
}

func (j *judge) podSecurity(r *request) {
	n, first := j.namespaceNamed(j.namespace), len(j.refusals)
	if enforced, isSet := n.levelOf(api.EnforceLevelLabel, j.Release); isSet {
		j.holdTo(enforced, r)
	}
	warned, isSet := n.levelOf(api.WarnLevelLabel, j.Release)
	if !isSet || len(j.refusals) > first {
		return
	}
	j.holdTo(warned, r)
	for i := first; i < len(j.refusals); i++ {
		j.refusals[i].effect = warns
	}
}

// breach is a Pod that a level refuses.
type breach struct {
	*judge
	level   level
	request *request
	// results has one for each check of the level, in an order that is the same for any Pod.
	results []policy.CheckResult
	// isExplained is by the index of a check, and isBlamed by a written value.
	isExplained map[int]bool
	isBlamed    map[*syntax.Node]bool
}

func (j *judge) holdTo(l level, r *request) {
	b := breach{j, l, r, l.evaluate(r.pod.Pod), map[int]bool{}, map[*syntax.Node]bool{}}
	if policy.AggregateCheckResults(b.results).Allowed {
		return
	}
	for _, n := range slices.Concat(slices.Collect(r.written.At("metadata", "annotations").Children()), slices.Collect(r.written.Get("spec").All())) {
		if isGuarded(n) {
			b.tryValue(n)
		}
	}
	for _, c := range r.pod.containers {
		b.tryDemands(c)
	}
	for i, result := range b.results {
		if !result.Allowed && !b.isExplained[i] {
			b.refuse(podSecurity, r, placeOf(r.written, "spec"), l.cause, "%s breaks %s", result.ForbiddenReason, l)
		}
	}
}

// isGuarded matches the values that some check may object to.
func isGuarded(n *syntax.Node) bool {
	holder, list := n.Parent.Name(), n.Parent.Parent.Name()
	switch n.Name() {
	case "hostNetwork", "hostPID", "hostIPC", "hostPort", "containerPort", "host", "privileged", "procMount", "hostProcess", "runAsUser", "runAsNonRoot":
		return true
	case "name":
		return list == "sysctls"
	case "type":
		return holder == "seccompProfile" || holder == "appArmorProfile" || holder == "seLinuxOptions"
	}
	return holder == "add" || holder == "seLinuxOptions" || list == "volumes" || holder == "annotations" && n.Parent.Parent.Parent.Get("spec") != nil
}

// differences gives the checks that the whole Pod fails, and that say something else of two small ones.
func (b breach) differences(faulty, other *corev1.Pod) (checks []int) {
	for _, p := range []*corev1.Pod{faulty, other} {
		p.Spec.OS, p.Spec.HostUsers = b.request.pod.Spec.OS, b.request.pod.Spec.HostUsers
	}
	ofOther := b.level.evaluate(other)
	for i, result := range b.level.evaluate(faulty) {
		if !b.results[i].Allowed && !result.Allowed && result != ofOther[i] {
			checks = append(checks, i)
		}
	}
	return checks
}

func (b breach) explains(checks []int) bool {
	for _, i := range checks {
		b.isExplained[i] = true
	}
	return checks != nil
}

// alone gives a Pod with nothing but some JSON at the place of a value. With "" it has only what is around that.
func (b breach) alone(n *syntax.Node, text string) *corev1.Pod {
	for ; n != b.request.written; n = n.Parent {
		isContainer := n.Parent.Name() == "containers" || n.Parent.Name() == "initContainers"
		switch {
		case text == "" && isContainer:
			text = "[{}]"
		case text == "":
		case n.Key == nil:
			text = "[" + text + "]"
		default:
			text = "{" + syntax.Quote(n.Name()) + ":" + text + "}"
		}
	}
	p := new(corev1.Pod)
	_ = json.Unmarshal([]byte(text), p) // what does not fit is left out
	return p
}

func (b breach) isForbidden(n *syntax.Node, text string) bool {
	return b.differences(b.alone(n, text), b.alone(n, "")) != nil
}

func (b breach) tryValue(n *syntax.Node) {
	text, _ := n.AppendJSON(nil) // the Pod has been decoded
	faulty := b.alone(n, string(text))
	if n.Name() == "containerPort" && !b.becomesHostPort(n, faulty) || b.isReplacedVolume(n) {
		return
	}
	if !b.explains(b.differences(faulty, b.alone(n, ""))) {
		return
	}
	// Without hostNetwork, which has its own finding, this is no host port.
	if n.Name() == "containerPort" {
		return
	}
	b.isBlamed[n] = true
	at := place{node: n}
	b.refuse(podSecurity, b.request, at, b.level.cause, "%s%s breaks %s", at, ownerOf(n), b.level).fix = b.repairOf(n)
}

// becomesHostPort gives a Pod with one port the default that the whole one has got.
func (b breach) becomesHostPort(port *syntax.Node, p *corev1.Pod) bool {
	if !b.request.pod.Spec.HostNetwork || port.Parent.Get("hostPort").IsSet() {
		return false
	}
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		for i := range c.Ports {
			c.Ports[i].HostPort = c.Ports[i].ContainerPort
		}
	}
	return true
}

// isReplacedVolume is true of the source of one that a StatefulSet's claim takes the place of.
func (b breach) isReplacedVolume(n *syntax.Node) bool {
	volumes, volume := b.request.pod.Spec.Volumes, n.Parent
	return volume.Parent.Name() == "volumes" && int(volume.Index) < len(volumes) && volumes[volume.Index].PersistentVolumeClaim != nil
}

// repairOf gives nil where the Pod likely needs what it asks for.
func (b breach) repairOf(n *syntax.Node) *rule.Fix {
	value := ""
	switch {
	case n.Name() == "runAsNonRoot":
		value = "true"
	case n.Text == "Unconfined":
		value = `"RuntimeDefault"`
	case n.Parent.Name() == "add":
		value = syntax.Quote(strings.TrimPrefix(strings.ToUpper(n.Text), "CAP_"))
	}
	if value == "" || b.isForbidden(n, value) {
		return nil
	}
	return &rule.Fix{Safety: rule.Unsafe, Description: value, Intents: []edit.Intent{edit.Set(n, value)}}
}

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
	all := strings.Trim(strings.Join(texts(lacking), ", "), " ")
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
			return &rule.Fix{Safety: rule.Safe, Description: `"ALL"`, Intents: []edit.Intent{edit.SetString(item, "ALL")}}
		}
	}
	if c.isPrivileged() {
		return nil
	}
	return &rule.Fix{Safety: rule.Unsafe, Description: d.value, Intents: []edit.Intent{edit.Set(written, d.value)}}
}

// isPrivileged is true of a container that the server refuses with a tight security context.
func (c container) isPrivileged() bool {
	context := c.written.Get("securityContext")
	isAdmin := func(added *syntax.Node) bool { return added.Text == "CAP_SYS_ADMIN" }
	return context.Get("privileged").True() || slices.ContainsFunc(slices.Collect(context.At("capabilities", "add").Children()), isAdmin)
}

// member gives the demand as JSON, from some step of its path on.
func (d demand) member(from int) string {
	text := d.value
	for _, key := range slices.Backward(d.path[from:]) {
		text = "{" + syntax.Quote(key) + ":" + text + "}"
	}
	return text
}

func addition(lacking []demand, c container) *rule.Fix {
	if c.isPrivileged() {
		return nil
	}
	fix := &rule.Fix{Safety: rule.Unsafe, Description: "add what it needs"}
	context := c.written.Get("securityContext")
	if context.Len() == 0 {
		var members []string
		for _, d := range lacking {
			whole := d.member(0)
			members = append(members, whole[1:len(whole)-1])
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
