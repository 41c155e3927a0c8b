package kustomize

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// plainSettings name objects, files and fields. Any other may hold a literal, a patch or a chart's values.
var plainSettings = []string{
	"apiversion", "kind", "metadata", "resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
	"namespace", "nameprefix", "namesuffix", "images", "replicas", "labels", "commonlabels", "commonannotations", "generatoroptions",
	"sortoptions", "buildmetadata", "openapi", "vars", "helmglobals", "patchesstrategicmerge",
	"name", "type", "behavior", "options", "files", "envs", "env", "path", "target", "source", "targets",
	"repo", "version", "releasename", "valuesfile", "additionalvaluesfiles", "includecrds",
}

// holdingSettings are lists of entries that have settings of their own.
var holdingSettings = []string{"configmapgenerator", "secretgenerator", "patches", "patchesjson6902", "replacements", "helmcharts"}

// addSettings accounts for a kustomization. Where the build fails, only what plainly is a name is known to be no more.
func (b *Build) addSettings(found *render.Secrets, l *layer) {
	if l.file == nil || l.file.Root().Type() != syntax.Map {
		return
	}
	found.Accounted = append(found.Accounted, l.file.Path)
	for n := range l.file.Root().All() {
		// A literal that has lost its dash, and has a colon in it, is read as a key.
		if strings.Contains(n.Name(), "=") {
			found.Spots = append(found.Spots, l.file.Root().Doc.Value(n).KeyValue().Spot())
		}
	}
	if b.output.Failure != nil {
		found.Doubtful = append(found.Doubtful, l.file.Path)
		addUnplain(found, l.file.Root())
	}
}

func addUnplain(found *render.Secrets, settings render.Value) {
	if settings.Kind != syntax.Map {
		found.AddUnknown(settings)
		return
	}
	for entry := range settings.Items() {
		switch key := strings.ToLower(entry.Name()); {
		case slices.Contains(holdingSettings, key) && entry.Kind == syntax.List:
			for item := range entry.Items() {
				addUnplain(found, item)
			}
		case !slices.Contains(plainSettings, key):
			found.AddUnknown(entry)
		default:
			addSlipped(found, entry)
		}
	}
}

// addSlipped takes the literals and the patches that stand where a name belongs.
func addSlipped(found *render.Secrets, names render.Value) {
	for n := range names.All() {
		value := names.Doc.Value(n)
		isLiteral := strings.Contains(n.Text, "=") && !isRemote(n.Text) && !strings.EqualFold(n.Parent.Name(), "fieldPaths")
		if n.IsScalar() && (isLiteral || IsInline(value)) || strings.EqualFold(n.Name(), "literals") {
			found.AddUnknown(value)
		}
	}
}
