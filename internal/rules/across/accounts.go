package across

import (
	"cmp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// The server refuses a Pod whose ServiceAccount is not there. One that we do not see may be made elsewhere,
// so this file only speaks where the scope has the one that is meant.

const accountKind = "ServiceAccount"

// account is the name of one, with the step at which the object that has it is deployed.
type account struct {
	Name string
	Step deployer.Step
}

func accountOf(pod *syntax.Node) *syntax.Node {
	spec := pod.Get("spec")
	if name := spec.Get("serviceAccountName"); name.Str() != "" {
		return name
	}
	return spec.Get("serviceAccount")
}

// addAccount takes the name of a ServiceAccount, or of that which a Pod runs as.
func (o *Object) addAccount(name, root *syntax.Node, d deployer.Deployer) {
	if isKnown(name) && name.Text != "default" {
		o.Account = &account{strings.Clone(name.Text), d.StepOf(root)}
	}
}

func (x *Index) noteAccount(e entry) {
	switch {
	case e.Account == nil:
	case e.Kind != accountKind:
		x.runsAs[namespaced{e.Namespace, e.Account.Name}] = true
	case len(x.accounts) <= maxCandidates:
		x.accounts = append(x.accounts, e)
	}
}

// namespaced is a name in a namespace, which is "" where that is not known.
type namespaced struct{ namespace, name string }

// accountFault is what keeps a Pod from its account. The zero value is nothing.
type accountFault struct {
	// late comes after the Pod. meant is one that nothing runs as, with nearly its name or in another namespace.
	late, meant *entry
}

func (x *Index) accountFaultOf(o *Object) (fault accountFault) {
	if o.Account == nil || o.Kind == accountKind || len(x.accounts) > maxCandidates {
		return accountFault{}
	}
	for i, other := range x.accounts {
		isBeside, isNamed := mayShare(o.Namespace, other.Namespace), other.Account.Name == o.Account.Name
		switch {
		case isBeside && isNamed && !o.waitsFor(other.Account.Step):
			return accountFault{}
		case isBeside && isNamed:
			fault.late = &x.accounts[i]
		case x.isUsed(other), other.IsHook:
		case isNamed, isBeside && schema.IsSlipFor(o.Account.Name, other.Account.Name):
			fault.meant = &x.accounts[i]
		}
	}
	return fault
}

// waitsFor reports whether its deployer waits for Pods that cannot come before a step.
func (o *Object) waitsFor(step deployer.Step) bool {
	isHelms := o.Account.Step.Name != "" || step.Name != ""
	isAwaited := o.Kind != "CronJob" && (!isHelms || o.IsHook && (o.Kind == "Job" || o.Kind == "Pod"))
	return isAwaited && o.Account.Step.IsBefore(step)
}

func (x *Index) isUsed(e entry) bool {
	return x.runsAs[namespaced{e.Namespace, e.Account.Name}] || x.runsAs[namespaced{"", e.Account.Name}]
}

func (x *Index) judgeAccount(s *rule.Subject, o *Object) {
	fault, name := x.accountFaultOf(o), accountOf(podOf(s.Node, s.Kind))
	other := cmp.Or(fault.late, fault.meant)
	switch {
	case other == nil:
	case fault.late != nil && s.Deployer.Method == deployer.Release:
		s.Errorf(rule.PodRefused, name, "this hook runs before Helm makes the ServiceAccount %s in %s, so an install fails; "+
			"make the account a hook too, with a lower weight", rule.Show(name), other.source.Name)
	case fault.late != nil:
		s.Warnf(rule.PodRefused, name, "this is deployed before the ServiceAccount %s in %s, so it gets no Pod unless that is there already; "+
			"give the account an earlier hook or wave", rule.Show(name), other.source.Name)
	case other.Account.Name == o.Account.Name:
		s.Warnf(rule.DeadName, name, "the ServiceAccount %s in %s is in another namespace, and a Pod without its account is refused", rule.Show(name), other.source.Name)
	default:
		s.Warnf(rule.DeadName, name, "there is no ServiceAccount %s here, and a Pod without its account is refused; did you mean %q?",
			rule.Show(name), rule.Reveal(name, other.Account.Name))
	}
}
