package project

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
)

// judge gives an input its findings, unless a target speaks for it, and delivers its repairs.
func (r *round) judge(in *input) {
	in.isCovered = r.ofTargets.Covered[in.Abs]
	if !in.isCovered && r.inventory.IsOnlyTemplate(in.File) {
		in.result.Unchecked = []finding.Unchecked{{File: in.about.Name, Reason: finding.Foreign, Message: "it is a template that no release reads"}}
		return
	}
	if in.isCovered {
		in.result, in.isClean = finding.Result{}, false
	}
	if in.err = in.Err; in.err == nil && !in.isCovered {
		in.err = r.takeRole(in)
	}
	in.version = r.plan.VersionAt(in.File, in.role.Folder())
	if in.role.Tool != "" {
		in.about.Role, in.isClean = engine.Role{Tool: in.role.Tool}, false
	}
	isSettled := in.isClean && in.version == in.Setup.Version && r.providerOf(in) == nil && in.role.Folders == nil && in.repaired == nil && r.isAdmitted(in)
	switch {
	case in.err != nil, isSettled:
	case in.IsExcluded, in.isCovered:
		in.err = r.passThrough(in)
	default:
		in.err = r.judgeAlone(in)
	}
	if in.role.Basis == render.Spare {
		in.soften()
	}
	if in.about.Sealed && len(in.result.Findings) > 0 {
		in.notes = append(in.notes, in.Path+" is under a SOPS MAC, so it is never rewritten")
	}
}

func (r *round) judgeAlone(in *input) error {
	content, err := r.open(in)
	if err != nil {
		return err
	}
	defer content.Close()
	// Helm installs the large CRDs among a chart's files in its own way.
	if !content.IsSmall() && r.plan.ChartAround(in.Abs) != "" {
		in.about.SkippedRules = append(slices.Clip(in.about.SkippedRules), builtin.ApplySize.Name)
	}
	if in.IsPipe() && in.Contents.Has("ConfigMap") {
		in.about.DocumentFeedsSecret = r.targets.HoldsUnfollowed
	}

	// A repair is not preceded by a check unless the plan may have a say.
	isChecked := r.Mode == Check || !in.IsPipe() && (r.plan.HasKustomizations() || r.mayFeedTarget(in))
	if isChecked {
		if err := r.look(in, content); err != nil {
			return err
		}
	}
	switch {
	case r.Mode == Check:
		return nil
	case r.Mode == Write && in.IsStream:
		return r.filter(in, content)
	case isChecked && len(in.result.Findings) == 0 && r.Mode != Split:
		return nil
	}
	return r.repair(in, content)
}

// look checks an input, and again if its findings show that more has to be known of it.
func (r *round) look(in *input, content disk.Content) error {
	if err := r.check(in, content); err != nil {
		return err
	}
	if r.isOldPatch(in) {
		in.role.Basis, in.role.Why = render.Spare, plan.WhyUnlisted
		in.takeAsPart(slices.Concat(skippedUnlisted, plan.AbsenceRules))
		if err := r.check(in, content); err != nil {
			return err
		}
	}
	// Asking the targets takes renders, which a file without findings is spared.
	if len(in.result.Findings) == 0 || !r.mayFeedTarget(in) {
		return nil
	}
	return errors.Join(r.guard(in, content), r.restate(in, content))
}

// restate makes an input's findings anew, once it is known what they may show and offer.
func (r *round) restate(in *input, content disk.Content) error {
	e, _ := r.engineFor(in, in.role.Folder()) // the check has failed on that
	e.Fix = false
	about := in.aboutFor(e)
	about.IsSettled = in.reduced.Settled(nil)
	again, err := e.Run(about, content.Reader(), nil)
	in.result.Findings, in.result.Unlisted = again.Findings, again.Unlisted
	return err
}

func (r *round) mayFeedTarget(in *input) bool {
	return r.targets.IsRead(in.Abs) || r.targets.HasUnfollowed(in.File)
}

// guard is for an input that is judged alone, though targets read it too, as they do a HelmRelease.
// It fails where the input must not be repaired.
func (r *round) guard(in *input, content disk.Content) error {
	counts := in.result.Counts()
	in.about.FeedsSecret = r.targets.FeedsSecret(in.Abs)
	in.mayFeedSecret = r.Mode == Preview && r.targets.MayFeedSecret(in.Abs)
	if counts.Safe+counts.Unsafe == 0 {
		return nil
	}

	unproven, err := r.targets.Unproven(in.Abs)
	in.about.Doubt = unproven.Doubt
	if r.Mode != Check {
		err = cmp.Or(err, unproven.Limit)
	}
	if err != nil || unproven.Whole == nil || unproven.Limit != nil || counts.Safe == 0 {
		return err
	}
	return r.trustMending(in, content)
}

// trustMending leaves an input's repairs safe if they are all that its readers need to render.
func (r *round) trustMending(in *input, content disk.Content) error {
	e, _ := r.engineFor(in, in.role.Folder()) // the check has failed on that
	about := in.about
	e.Fix, e.Unsafe, about.Doubt = true, false, nil
	var repaired bytes.Buffer
	if _, err := e.Run(about, content.Reader(), &repaired); err != nil {
		return err
	}
	isMended, err := r.targets.IsMendedBy(in.Abs, repaired.Bytes())
	if isMended {
		in.about = about
	}
	return err
}
