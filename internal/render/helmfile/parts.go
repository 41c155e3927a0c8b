package helmfile

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// division tells the releases of a state file from what they share. One that cannot be rendered then keeps no other from its repairs.
type division struct {
	releases, shared []render.Spot
}

// divisionOf has no releases for a template, in which any line may feed any other.
func divisionOf(files *render.Files, path string) division {
	type divided string
	found, _ := render.Derive(files, divided(path), func() (d division, _ error) { // it gives no error
		file, err := files.Read(path)
		if err != nil {
			return d, nil
		}
		start := 0
		for _, root := range rootsOf(file) {
			for item := range root.Field("releases").Items() {
				own := root.Doc.Spot(int(item.Lead), int(item.End))
				if isTemplate(path) || own.Start < start || strings.Contains(own.Text(), "&") {
					continue // an anchor in it is shared
				}
				d.share(render.Spot{File: file, Start: start, End: own.Start})
				d.releases, start = append(d.releases, own), own.End
			}
		}
		d.share(render.Spot{File: file, Start: start, End: len(file.Text)})
		return d, nil
	})
	return found
}

func (d *division) share(between render.Spot) {
	if strings.Trim(between.Text(), "-, \r\n") != "" {
		d.shared = append(d.shared, between)
	}
}

// ownParts gives the function for a target whose line is at a place.
func ownParts(files *render.Files, at render.Spot) func(*render.Files) []render.Spot {
	path := at.File.Path
	number, isOwn := slices.BinarySearchFunc(divisionOf(files, path).releases, at, func(own, at render.Spot) int {
		if own.Meets(at) {
			return 0
		}
		return own.Start - at.Start
	})
	return func(files *render.Files) []render.Spot {
		if d := divisionOf(files, path); isOwn && number < len(d.releases) {
			return append(slices.Clip(d.shared), d.releases[number])
		}
		file, _ := files.Read(path) // it has been read before
		return appendWhole(nil, file)
	}
}
