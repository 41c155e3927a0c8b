package project

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/admission"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
)

// This file tells an engine what the plan knows of a file that is judged alone.

// A build may fill a placeholder, and no server's version matters to what is never deployed.
var (
	skippedUnbuilt  = []string{"placeholder"}
	skippedUnlisted = []string{"placeholder", "api-version", "version-skew", "unknown-field", "missing-schema"}
)

// takeRole may find that what the survey made of an input does not hold.
func (r *round) takeRole(in *input) error {
	if in.IsPipe() {
		in.role.Basis = render.Conventional
		return nil
	}
	in.role = r.plan.Role(in.Abs)
	role, about := &in.role, &in.about
	if in.IsTerraform() {
		about.Role = engine.Role{Template: "it is a Terraform file, and --no-render and --out leave those alone", Unclaimed: r.renders()}
		return nil
	}
	isEvaluated := !in.isClean && !about.InChart && r.plan.IsEvaluated(in.Abs)
	if role.Patch != nil || isEvaluated {
		about.InChart = about.InChart || isEvaluated
		if err := r.surveyAgain(in); err != nil {
			return err
		}
	}
	// Only the type checks are left to a file that a build would have to complete.
	switch {
	case about.InChart:
	case role.IsListed:
		in.takeAsPart(skippedUnbuilt)
	case role.IsUnlisted:
		in.takeAsPart(skippedUnlisted)
	}
	if role.Basis == render.Spare {
		about.SkippedRules = slices.Concat(about.SkippedRules, plan.AbsenceRules)
	}
	return nil
}

func (r *round) surveyAgain(in *input) error {
	if patch := in.role.Patch; patch != nil {
		in.about.Form, in.about.Kind, in.about.APIVersion = rule.StrategicPatch, patch.Kind, patch.APIVersion(in.version.Release)
	}
	in.isClean = false
	content, err := r.open(in)
	if err != nil {
		return err
	}
	defer content.Close()
	return in.about.Survey(content.Reader())
}

func (in *input) takeAsPart(skipped []string) {
	if in.about.Form == rule.Object && !in.about.Unclaimed {
		in.about.Form, in.isClean = rule.StrategicPatch, false
	}
	in.about.SkippedRules = skipped
}

// engineFor gives that of an input in a folder, which is a target that deploys it, or nil.
func (r *round) engineFor(in *input, folder *render.Target) (e engine.Engine, err error) {
	e, err = r.plan.EngineAt(in.File, folder)
	e.Fix, e.Unsafe = r.Mode != Check && in.role.Basis != render.Spare, r.Unsafe
	e.ListFixed, e.ListEdits, e.ListSecretEdits = r.ListFixed, r.ListEdits, r.Editor != nil
	e.Cluster = r.clusterOf(in, folder)
	if provider := r.providerOf(in); provider != nil {
		e = e.With(provider.Pass())
	}
	return e, err
}

// clusterOf gives nil where no control has a say, and for what is not applied as it is.
func (r *round) clusterOf(in *input, folder *render.Target) rule.Cluster {
	if in.role.Basis == render.Spare || in.about.InChart {
		return nil
	}
	return r.targets.Live.Beside(r.plan.ViewAt(in.File, folder), folder)
}

// isAdmitted reports whether admission can have nothing against the objects that an input was last seen to have.
func (r *round) isAdmitted(in *input) bool {
	return !admission.Concerns(r.clusterOf(in, in.role.Folder()), in.version.Release, &in.reduced)
}

// providerOf prefers the version that the user has named to that of the module which loads the file.
func (r *round) providerOf(in *input) *terraform.Target {
	if r.Terraform != nil && r.Terraform.HasVersion {
		return r.Terraform
	}
	return cmp.Or(r.plan.ProviderOf(in.Abs), r.Terraform)
}

// isOldPatch asks the plan about a file with errors that nothing lists.
func (r *round) isOldPatch(in *input) bool {
	if in.IsPipe() || in.role.Basis != render.Conventional || in.role.IsListed || in.role.Folders != nil || in.result.Counts().Errors == 0 {
		return false
	}
	isPartial := slices.ContainsFunc(in.result.Findings, func(f finding.Finding) bool { return f.Rule == "required" || f.Rule == "placeholder" })
	return r.plan.IsOldPatch(in.Abs, isPartial)
}

// soften is for a spare input that has been judged.
func (in *input) soften() {
	hasContent := in.result.Documents > 0 || len(in.result.Findings) > 0
	in.result.Soften()
	if hasContent {
		in.result.Unchecked = append(in.result.Unchecked, finding.AsSpare(in.about.Name, in.role.Why))
	}
}
