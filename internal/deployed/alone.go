package deployed

import (
	"cmp"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/source"
)

// This file is for the inputs that are judged alone, though targets read them. Call it after Finish.

// Unproven says what keeps the repairs of such a file from being safe: where a target stops that does not render.
type Unproven struct {
	// Whole is set where such a target reads all of the file. objects is for those that steer one.
	Whole   *finding.Related
	objects map[render.Head]*finding.Related
	// Limit is set where a render was stopped, so that the file must not be written.
	Limit error
}

// Doubt gives nil for an object whose repairs may be safe.
func (u Unproven) Doubt(kind, name string) *finding.Related {
	return cmp.Or(u.objects[render.Head{Kind: kind, Name: name}], u.Whole)
}

// Unproven renders the readers of a file.
func (j *Job) Unproven(path string) (u Unproven, err error) {
	file, err := j.last.files().Read(path)
	if err != nil {
		unreadable := &source.Text{File: j.Inventory.Name(path)}
		return Unproven{Whole: &finding.Related{Place: unreadable.Place(0, 0), Message: unseenTarget}}, nil
	}
	u.objects = map[render.Head]*finding.Related{}
	d := describer{j.last, map[*render.File]*source.Text{}}
	for _, v := range j.last.readersOf(path) {
		if err := v.render(); err != nil {
			return u, err
		}
		if v.output.Lack != nil && v.output.ReachesLack(file.All()) && v.Sources.Has(path) {
			u.Whole = &finding.Related{Place: d.place(v.doubtAtHome(render.Edit{Spot: file.All()}, "").reaches.Spot), Message: unseenPart}
		}
		if !v.isUnseen() {
			continue
		}
		stop := &finding.Related{Place: d.place(v.output.Failure.At), Message: unseenTarget}
		if v.output.Failure.Cause == render.TooLarge {
			u.Limit = v.leaves(path)
		}
		if v.PartsOf(j.last.files(), file) != nil {
			u.Whole = stop
		}
		for _, use := range v.output.Uses {
			head := render.HeadOf(use.Node)
			u.objects[render.Head{Kind: head.Kind, Name: head.Name}] = stop
		}
	}
	return u, j.Outputs.Err()
}

// IsMendedBy reports whether all readers of a file render once it has other bytes.
func (j *Job) IsMendedBy(path string, raw []byte) (bool, error) {
	file, err := j.last.files().Read(path)
	if err != nil {
		return false, nil
	}
	next := j.last.after([]render.Edit{{Spot: file.All(), Text: render.NewFile(path, raw).Text}})
	for _, v := range next.readersOf(path) {
		if err := v.render(); err != nil || v.isUnseen() {
			return false, err
		}
	}
	return true, nil
}

// IsRead reports whether any target may read a file.
func (j *Job) IsRead(path string) bool { return j.last != nil && j.last.readersOf(path) != nil }

// FeedsSecret is for a file that is judged alone. It reports whether a target knows of more to hide than the engine sees for itself.
func (j *Job) FeedsSecret(path string) bool {
	file, err := j.last.files().Read(path)
	return err != nil || j.last.screenOf(file).hidesMoreThanCarried()
}

// MayFeedSecret reports whether any line of such a file might.
func (j *Job) MayFeedSecret(path string) bool {
	file, err := j.last.files().Read(path)
	return err != nil || j.last.screenOf(file).isDoubtful()
}
