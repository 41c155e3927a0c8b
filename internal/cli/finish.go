package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// attempt is one run of the engine over an input.
type attempt struct {
	content content
	about   engine.Input
	result  engine.Result
	// repaired is the output of a large input.
	repaired *disk.Spool
}

func (a *attempt) run(e engine.Engine, fix bool) (err error) {
	e.Fix = fix
	if !a.content.isLarge() {
		a.result, err = e.Run(a.about, a.content.data)
		return err
	}
	a.repaired.Discard()
	a.repaired = new(disk.Spool)
	a.result, err = e.Stream(a.about, a.content.reader(), a.repaired)
	return err
}

func (a *attempt) output() io.Reader {
	switch {
	case a.result.Fixed == 0:
		return a.content.reader()
	case a.content.isLarge():
		return a.repaired.Reader()
	}
	return bytes.NewReader(a.result.Output)
}

// finish checks or repairs an input, and delivers what comes of it.
func (b *batch) finish(in *input, c content, awaitCRDs bool) (err error) {
	a := attempt{content: c, about: engine.Input{Name: filepath.ToSlash(in.Path), AwaitCRDs: awaitCRDs}}
	defer func() { a.repaired.Discard() }()
	if b.fix && in.Pipe && !b.diff && b.out == "" {
		b.stdout.Lock()
		defer b.stdout.Unlock()
		in.done = true
		in.result, err = in.engine.Stream(a.about, c.reader(), os.Stdout)
		return err
	}
	if err := b.judge(in, &a); err != nil {
		return err
	}
	switch {
	case b.out != "" && a.result.Sealed:
		in.objects, err = keepWhole(a.output())
		a.result.Notes = []string{in.Path + " is under a SOPS MAC, so it is copied whole"}
	case b.out != "":
		in.objects, err = splitObjects(a.output())
	case a.result.Fixed == 0:
	case !in.Pipe && b.finder.LeadsOut(in.File):
		err = a.run(*in.engine, false)
		a.result.Notes = append(a.result.Notes, in.Path+" is left as it was: a link leads to it out of the folder; name the file where it lies")
	case b.diff:
		in.diff, err = a.diff()
	default:
		if err = a.replace(in.Path); err != nil {
			err = errors.Join(err, a.run(*in.engine, false))
		}
	}
	in.done, in.result, in.result.Output = true, a.result, nil
	return err
}

func (b *batch) judge(in *input, a *attempt) error {
	err := a.run(*in.engine, b.fix)
	// A clean object is clean in any role, which spares most files the search for theirs.
	if r := &a.result; err == nil && !in.Pipe && (len(r.Findings) > 0 || r.Fixed > 0 || r.Skipped > 0) {
		if role := b.project.RoleOf(in.File); role != (disk.Role{}) {
			describeRole(&a.about, role, in.engine.Release)
			err = a.run(*in.engine, b.fix)
		}
	}
	if err == nil && a.result.Frozen && a.result.Fixed > 0 {
		err = a.run(*in.engine, false)
	}
	return err
}

func describeRole(about *engine.Input, role disk.Role, release schema.Release) {
	if about.InChart = role.InChart; !role.Patch {
		return
	}
	about.Form, about.Kind = rule.StrategicPatch, role.Kind
	if role.Version != "" && role.Group != "" {
		about.APIVersion = role.Group + "/" + role.Version
	} else if meant, _ := release.Unserved("v1", role.Kind); meant.Kind == role.Kind && role.Kind != "" {
		about.APIVersion = meant.APIVersion
	} else if release.Resource("v1", role.Kind) != nil {
		about.APIVersion = "v1"
	}
}

func (a *attempt) replace(path string) error {
	// A file that another run has just given the same repair is as good as unchanged.
	unchanged := disk.Holds(a.content.data, a.result.Output)
	if a.content.isLarge() {
		unchanged = disk.StillIs(a.content.info)
	}
	return disk.Replace(path, a.output(), unchanged)
}

func (a *attempt) diff() (string, error) {
	before, err := readText(a.content.reader())
	if err != nil {
		return "", err
	}
	after, err := readText(a.output())
	if err != nil {
		return "", err
	}
	return report.Diff(a.about.Name, before, after, func(text string) string { return engine.Mask(a.about, text) })
}
