package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// This file is for the inputs that are judged alone, though targets read them. Call it after Finish.

// Unproven says what keeps the repairs of such a file from being safe.
type Unproven struct {
	// IsWhole is set where a target that does not render reads all of the file. Objects has those that steer such a target.
	IsWhole bool
	Objects []render.Head
	// Limit is set where a render was stopped, so that the file must not be written.
	Limit error
}

// Has reports whether no repair of an object is safe.
func (u Unproven) Has(kind, name string) bool {
	return u.IsWhole || slices.ContainsFunc(u.Objects, func(head render.Head) bool { return head.Kind == kind && head.Name == name })
}

// Unproven renders the readers of a file.
func (j *Job) Unproven(path string) (u Unproven, err error) {
	file, err := j.last.files.Read(path)
	if err != nil {
		return Unproven{IsWhole: true}, nil
	}
	for _, v := range j.last.readersOf(path) {
		if err := v.render(); err != nil {
			return u, err
		}
		if !v.isUnseen() {
			continue
		}
		if v.output.Failure.Cause == render.TooLarge {
			u.Limit = v.leaves(path)
		}
		u.IsWhole = u.IsWhole || v.PartsOf(j.last.files, file) != nil
		for _, use := range v.output.Uses {
			u.Objects = append(u.Objects, render.HeadOf(use.Node))
		}
	}
	return u, j.Err()
}

// IsMendedBy reports whether all readers of a file render once it has other bytes.
func (j *Job) IsMendedBy(path string, raw []byte) (bool, error) {
	file, err := j.last.files.Read(path)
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

// FeedsSecret is for a file that is judged alone. It reports whether a target knows of more to hide than the engine
// sees for itself, and whether any line might feed a Secret.
func (j *Job) FeedsSecret(path string) (does, might bool) {
	file, err := j.last.files.Read(path)
	if err != nil {
		return true, true
	}
	g, carried := j.last.gateOf(file), secret.Merge(inDocuments(file, secret.CarriedRanges)...)
	isMore := func(r secret.Range) bool {
		return !carried.Touch(r.Start, r.End) && strings.TrimSpace(file.Text[r.Start:r.End]) != ""
	}
	return slices.ContainsFunc(g.closed(), isMore), g.isDoubtful
}
