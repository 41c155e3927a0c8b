package admission

import (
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
	faulty := b.alone(n, n.JSON())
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
	b.refuse(podSecurity, b.request, at, b.level.cause, "%s%s%s breaks %s", wayTo(n), at, ownerOf(n), b.level).fix = b.repairOf(n)
}

// wayTo gives such as "seccompProfile.", for a field whose name alone would say too little.
func wayTo(n *syntax.Node) string {
	holder := n.Parent
	if n.Key == nil {
		holder = holder.Parent
	}
	if name := holder.Name(); name == "spec" || name == "securityContext" || name == "annotations" || holder.Parent.Name() == "volumes" {
		return ""
	}
	return rule.Label(holder) + "."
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
	return tightening(rule.Unsafe, value, edit.Set(n, value))
}

func tightening(safety rule.Safety, description string, intents ...edit.Intent) *rule.Fix {
	return &rule.Fix{Safety: safety, Description: description, Intents: intents, Spreads: "securityContext"}
}
