package plan

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
)

// ClusterName gives that of a target's as a user would know it, or "".
func (p *Plan) ClusterName(t *render.Target) string {
	switch id := t.ID.Cluster; {
	case id.Destination != "":
		return render.Public(id.Destination)
	case id.Root != "":
		return p.Inventory.Name(id.Root)
	}
	return ""
}

// ShortName leaves out a pointer's kind and namespace, and a chart's folder before its own values.
func (p *Plan) ShortName(t *render.Target) change.TargetName {
	if pointer := t.Pointer(); pointer != nil {
		return change.TargetName{Short: pointer.Head.Name, Origin: p.standings[t].origin}
	}
	for path := range t.Sources.Files {
		if t.IsOwnSet() && len(t.Sources.Files) == 1 && disk.IsBelow(t.Sources.Charts[0], path) {
			chart := t.Sources.Charts[0]
			return change.TargetName{Short: p.Inventory.Name(chart) + " with " + filepath.ToSlash(path[len(chart)+1:])}
		}
	}
	return change.TargetName{Short: t.Label}
}

func (p *Plan) originOf(s *seed) string {
	if s.form == chartValues {
		return p.Inventory.Name(s.root)
	}
	return s.label
}

var stages = map[string]string{
	"prod": "prod", "production": "prod", "stage": "stage", "staging": "stage",
	"dev": "dev", "develop": "dev", "development": "dev", "test": "test", "testing": "test", "qa": "qa", "uat": "uat",
}

// StageOf gives the environments that the name of a target's cluster, or else its path, tells of. It is "" for most.
func (p *Plan) StageOf(t *render.Target) string {
	return p.stageAt(cmp.Or(t.ID.Cluster.Root, t.ID.Name))
}

func (p *Plan) stageAt(place string) string {
	if filepath.IsAbs(place) {
		place = strings.TrimPrefix(place, p.Inventory.Snapshot.RepositoryOf(place))
	}
	var found []string
	for word := range strings.FieldsFuncSeq(place, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if stage := stages[strings.ToLower(word)]; stage != "" {
			found = append(found, stage)
		}
	}
	return strings.Join(found, " ")
}

// AreKnownToDiffer takes two stages or two sites, with "" for one that is not known.
func AreKnownToDiffer(a, b string) bool { return a != b && a != "" && b != "" }
