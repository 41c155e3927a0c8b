package project

import (
	"errors"
	"io"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Change is a file's text before and after its repair, as UTF-8.
type Change struct {
	File          string
	Before, After string
	// Mask hides in either text all that may be a Secret's value, line for line.
	Mask func(text string) string
	// IsBare is set where the lines that do not change must not be shown.
	IsBare bool
}

// filter sends an input to stdout, with its repairs.
func (r *round) filter(in *input, content disk.Content) error {
	e, err := r.engineFor(in, in.role.Folder())
	if err != nil {
		return err
	}
	r.stdout.Lock()
	defer r.stdout.Unlock()
	return in.run(e, content, r.Stdout)
}

// passThrough is for an input that is not judged alone. A filter sends it on as it is.
func (r *round) passThrough(in *input) error {
	if r.Mode != Write || !in.IsStream {
		return nil
	}
	content, err := r.open(in)
	if err != nil {
		return err
	}
	r.stdout.Lock()
	defer r.stdout.Unlock()
	_, err = io.Copy(r.Stdout, content.Reader())
	return err
}

func (r *round) repair(in *input, content disk.Content) error {
	repaired := new(disk.Spool)
	defer repaired.Discard()
	e, err := r.engineFor(in, in.role.Folder())
	if err == nil {
		err = in.run(e, content, repaired)
	}
	switch {
	case err != nil:
		return err
	case r.Mode == Split:
		return in.split(repaired)
	case in.result.Fixed == 0:
		return nil
	case !in.IsStream && r.inventory.LeadsOut(in.Path):
		in.notes = append(in.notes, in.Path+" is left as it was: a link leads to it out of the folder; name the file where it lies")
		return r.check(in, content)
	case r.Mode == Preview:
		return in.preview(content.Reader(), repaired.Reader())
	}
	if err := content.Rewrite(in.Path, repaired); err != nil {
		return errors.Join(err, r.check(in, content))
	}
	return nil
}

func (in *input) preview(before, after io.Reader) error {
	change := &Change{File: in.about.Name, Mask: func(text string) string { return engine.Mask(in.about, text) }}
	change.IsBare = in.mayFeedSecret
	var errBefore, errAfter error
	change.Before, errBefore = readText(before)
	change.After, errAfter = readText(after)
	if in.about.DocumentFeedsSecret != nil {
		// That may need the renderer, which does not outlive the run.
		change.Mask = lookUp(map[string]string{change.Before: change.Mask(change.Before), change.After: change.Mask(change.After)})
	}
	in.change = change
	return errors.Join(errBefore, errAfter)
}

// lookUp gives a mask that has its answers ready.
func lookUp(masked map[string]string) func(text string) string {
	return func(text string) string { return masked[text] }
}

// readText gives all of an input as UTF-8.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return "", err
	}
	text, _, err := syntax.Decode(data)
	return text, err
}
