package project

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
)

func (p *Project) judge(in *input) error {
	content, err := p.open(in)
	if err != nil {
		return err
	}
	defer content.Close()
	// Helm installs the large CRDs among a chart's files in its own way.
	if !content.IsSmall() && p.ownerOf(filepath.Dir(in.Abs), map[string]string{}) != "" {
		in.about.Spared = append(slices.Clip(in.about.Spared), builtin.ApplySize.Name)
	}
	if err := p.guard(in, content); err != nil {
		return errors.Join(err, in.check(content))
	}
	switch {
	case p.Mode == Write && in.isStream:
		err = p.filter(in, content)
	case in.isExcluded, in.isCovered:
	case p.Mode == Check:
		err = in.check(content)
	default:
		err = p.repair(in, content)
	}
	in.explainSilence()
	in.noteStray()
	return err
}

// guard is for an input that is judged alone, though targets read it too, as they do a HelmRelease.
// It fails where the input must not be repaired.
func (p *Project) guard(in *input, content disk.Content) error {
	if in.isCovered || in.isExcluded || !p.targets.IsRead(in.Abs) {
		return nil
	}
	// Asking the targets takes renders, which a file without findings is spared.
	err := in.check(content)
	counts := in.result.Counts()
	in.result = finding.Result{}
	if err != nil || counts == (finding.Counts{}) {
		return err
	}
	in.about.FeedsSecret, in.mayFeedSecret = p.targets.FeedsSecret(in.Abs)
	if counts.Safe+counts.Unsafe == 0 {
		return nil
	}

	unproven, err := p.targets.Unproven(in.Abs)
	in.about.Doubt = unproven.Doubt
	if p.Mode != Check {
		err = cmp.Or(err, unproven.Limit)
	}
	if err != nil || unproven.Whole == nil || unproven.Limit != nil || counts.Safe == 0 {
		return err
	}
	return p.trustMending(in, content)
}

// trustMending leaves an input's repairs safe if they are all that its readers need to render.
func (p *Project) trustMending(in *input, content disk.Content) error {
	e, about := *in.setup.engine, in.about
	e.Fix, e.Unsafe, about.Doubt = true, false, nil
	var repaired bytes.Buffer
	if _, err := e.Run(about, content.Reader(), &repaired); err != nil {
		return err
	}
	isMended, err := p.targets.IsMendedBy(in.Abs, repaired.Bytes())
	if isMended {
		in.about = about
	}
	return err
}

func (in *input) check(content disk.Content) error {
	e := *in.setup.engine
	e.Fix = false
	return in.run(e, content, nil)
}

// explainSilence adds the notes on what a user would have expected of an input, and did not get.
func (in *input) explainSilence() {
	if in.about.Sealed && len(in.result.Findings) > 0 {
		in.notes = append(in.notes, in.Path+" is under a SOPS MAC, so it is never rewritten")
	}
}
