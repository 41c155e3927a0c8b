package project

import (
	"crypto/sha256"
	"io"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// check judges an input without repairing it. The verdict on a file of CRDs, which takes long, may come from the cache.
func (r *round) check(in *input, content disk.Content) error {
	e, err := r.engineFor(in, in.role.Folder())
	if err != nil {
		return err
	}
	e.Fix = false
	isAsOnDisk := !in.IsStream && in.repaired == nil
	if in.CRDTexts == nil || !isAsOnDisk || in.about.Doubt != nil || r.providerOf(in) != nil {
		return in.run(e, content, nil)
	}

	key, err := keyOfInput(in, e, content)
	if err != nil {
		return err
	}
	type checked struct {
		Result  finding.Result
		Reduced across.Source
	}
	alone := e
	alone.Cluster = nil
	found, err := settings.Judge(in.Setup, alone, key, func(e engine.Engine) (checked, bool, error) {
		err := in.run(e, content, nil)
		return checked{in.result, in.reduced}, !in.result.HasTimedOut, err
	})
	in.result, in.reduced, in.isRepaired = found.Result, found.Reduced, false
	if err != nil || r.isAdmitted(in) {
		return err
	}
	return in.run(e, content, nil)
}

func keyOfInput(in *input, e engine.Engine, content disk.Content) (cache.Key, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content.Reader())
	return cache.KeyOf(struct {
		content                    string
		path                       string
		about                      engine.Input
		listEdits, listSecretEdits bool
	}{string(hash.Sum(nil)), in.Abs, in.about, e.ListEdits, e.ListSecretEdits}), err
}
