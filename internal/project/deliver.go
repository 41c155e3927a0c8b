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
func (p *Project) filter(in *input, content disk.Content) (err error) {
	p.stdout.Lock()
	defer p.stdout.Unlock()
	if in.isExcluded || in.isCovered {
		_, err = io.Copy(p.Stdout, content.Reader())
		return err
	}
	return in.run(*in.setup.engine, content, p.Stdout)
}

func (p *Project) repair(in *input, content disk.Content) (err error) {
	repaired := new(disk.Spool)
	defer repaired.Discard()
	err = in.run(*in.setup.engine, content, repaired)
	switch {
	case err != nil:
		return err
	case p.Mode == Split:
		return in.split(repaired)
	case in.result.Fixed == 0:
		return nil
	case !in.isStream && p.finder.LeadsOut(*in.File):
		in.notes = append(in.notes, in.Path+" is left as it was: a link leads to it out of the folder; name the file where it lies")
		return in.check(content)
	case p.Mode == Preview:
		return in.preview(content.Reader(), repaired.Reader())
	}
	if err := content.Rewrite(in.Path, repaired); err != nil {
		return errors.Join(err, in.check(content))
	}
	return nil
}

func (in *input) preview(before, after io.Reader) error {
	change := &Change{File: in.about.Name, Mask: func(text string) string { return engine.Mask(in.about, text) }}
	change.IsBare = in.mayFeedSecret
	var errBefore, errAfter error
	change.Before, errBefore = readText(before)
	change.After, errAfter = readText(after)
	in.change = change
	return errors.Join(errBefore, errAfter)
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
