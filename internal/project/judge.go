package project

import (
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
	p.guard(in, content)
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
func (p *Project) guard(in *input, content disk.Content) {
	if in.isCovered || in.isExcluded || !p.targets.IsRead(in.Abs) {
		return
	}
	// Asking the targets takes renders, which a file without findings is spared.
	if in.check(content) == nil && len(in.result.Findings) > 0 {
		in.about.FeedsSecret, in.mayFeedSecret = p.targets.FeedsSecret(in.Abs)
	}
	in.result = finding.Result{}
}

func (in *input) check(content disk.Content) error {
	e := *in.setup.engine
	e.Fix = false
	return in.run(e, content, nil)
}

// explainSilence adds the notes on what a user would have expected of an input, and did not get.
func (in *input) explainSilence() {
	r := &in.result
	if in.about.Sealed && len(r.Findings) > 0 {
		in.notes = append(in.notes, in.Path+" is under a SOPS MAC, so it is never rewritten")
	}
	if in.Path != Stdin || r.Documents > 0 || len(r.Findings) > 0 {
		return
	}
	what := "stdin holds no Kubernetes object"
	if in.about.Template != "" {
		what = "stdin is a template"
	} else if r.Skipped == 0 {
		what = "stdin is empty"
	}
	in.notes = append(in.notes, what+", so nothing was checked; did the command before the pipe fail?")
}
