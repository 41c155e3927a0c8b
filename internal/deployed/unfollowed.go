package deployed

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the ConfigMaps whose values are taken by something that cannot be read. No render shows whether they feed a Secret.

// takers is the documents that take the values of ConfigMaps.
type takers struct {
	// byName has a test for each, by the name that it has for the ConfigMap.
	byName map[string][]isFollowed
	// affixes has all that a build may put around such a name.
	affixes []affix
	// replacers has the paths of the kustomizations with a replacement that may write a Secret.
	replacers []string
}

// isFollowed reports whether a render shows what a taker does, once a build has put an affix around its names.
type isFollowed func(affix) bool

// The kinds of Flux that name ConfigMaps, and the keys under which they do.
var (
	takingKinds = []string{"HelmRelease", "Kustomization"}
	takingKeys  = []string{"valuesFrom", "substituteFrom"}
)

var nameLike = lazy.Regexp(`\w[\w.-]*`)

func (j *Job) takers() *takers {
	j.findTakers.Do(func() {
		j.taken.byName = map[string][]isFollowed{}
		var files []*render.File
		for _, listed := range j.Plan.Inventory.All {
			for _, file := range j.textsThatMayTake(listed) {
				j.addTakers(file, listed.About.InChart)
				files = append(files, file)
			}
		}
		if len(j.taken.byName) == 0 {
			return
		}
		for _, file := range append(files, j.unlistedSources()...) {
			j.taken.affixes = withAffixesIn(file, j.taken.affixes)
		}
	})
	return &j.taken
}

// unlistedSources gives those that are not named as manifests are. A transformer may be in one.
func (j *Job) unlistedSources() (files []*render.File) {
	paths := map[string]bool{}
	for _, t := range j.Plan.Targets {
		maps.Copy(paths, t.Sources.Files)
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if j.Plan.Inventory.File(path) != nil {
			continue
		}
		if file, err := j.start().files().Read(path); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func (j *Job) hasTakers() bool { return len(j.takers().byName) > 0 }

func (j *Job) textsThatMayTake(listed *inventory.File) []*render.File {
	if listed.IsPipe() {
		return j.pointersInPipe(listed)
	}
	hasKind := listed.Contents.HasAny(takingKinds) || listed.Contents.HasAny(affixKinds)
	if listed.Marked == nil && !hasKind && !isKustomization(listed.Abs) {
		return nil
	}
	file, err := j.start().files().Read(listed.Abs)
	if err != nil {
		return nil
	}
	return []*render.File{file}
}

// pointersInPipe keeps only those documents, since a pipe may be of any size.
func (j *Job) pointersInPipe(pipe *inventory.File) (files []*render.File) {
	if !pipe.Contents.HasAny(takingKinds) {
		return nil
	}
	content, err := j.Plan.Inventory.Open(pipe)
	if err != nil {
		return nil
	}
	defer content.Close()
	excerpts, _ := engine.DocumentsWith(content.Reader(), takingKinds) // the check fails on that
	for _, excerpt := range excerpts {
		files = append(files, render.NewFile(pipe.Abs, []byte(excerpt.Text)))
	}
	return files
}

func isKustomization(path string) bool {
	return slices.Contains(kustomize.FileNames, filepath.Base(path))
}

func (j *Job) addTakers(file *render.File, isInChart bool) {
	once := sync.OnceValue(func() bool { return j.isBuilt(file.Path) })
	isBuilt := func(affix) bool { return once() }
	if isKustomization(file.Path) && kustomize.IsKustomization(file) {
		j.addKustomization(file, isBuilt)
		return
	}
	for _, doc := range file.DocumentsWhere(hasTakingKey) {
		switch {
		case isInChart:
			j.taken.add(nameLike().FindAllString(doc.Text, -1), isBuilt)
		case doc.Root == nil || doc.Dropped > 0:
			j.taken.add(nameLike().FindAllString(doc.Text, -1), func(affix) bool { return false })
		default:
			j.addPointer(doc.Root)
		}
	}
}

// hasTakingKey starts with the rarest letter, which makes the search fast.
func hasTakingKey(text string) bool {
	return strings.Contains(text, "From") && slices.ContainsFunc(takingKeys, func(key string) bool { return strings.Contains(text, key) })
}

func (all *takers) add(names []string, test isFollowed) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		name = finding.WithoutHash(name)
		all.byName[name] = append(all.byName[name], test)
	}
}

// isBuilt reports whether a file is a source of some targets, and all of those render.
func (j *Job) isBuilt(path string) bool {
	readers := slices.DeleteFunc(j.start().readersOf(path), func(v *review) bool { return !v.Sources.Has(path) })
	fails := func(v *review) bool { return v.render() != nil || v.isUnseen() }
	return len(readers) > 0 && !slices.ContainsFunc(readers, fails)
}

// addKustomization takes each word for a name, if a patch makes a pointer take values, or a replacement may write a Secret.
func (j *Job) addKustomization(file *render.File, test isFollowed) {
	text := file.Text
	for entry := range file.Root().FieldInAnyCase("replacements").Items() {
		path := filepath.Join(filepath.Dir(file.Path), entry.FieldInAnyCase("path").Str())
		if other, err := j.start().files().Read(path); err == nil {
			text += "\n" + other.Text
		}
	}
	isReplacer := strings.Contains(text, "Secret") && strings.Contains(strings.ToLower(file.Text), "replacements")
	if isReplacer {
		j.taken.replacers = append(j.taken.replacers, file.Path)
	}
	if isReplacer || hasTakingKey(text) {
		j.taken.add(nameLike().FindAllString(text, -1), test)
	}
}

// addPointer takes one that can be read. It has no target if it lacks its chart, or if the build that holds it fails.
func (j *Job) addPointer(root *syntax.Node) {
	for n := range root.All() {
		if !slices.Contains(takingKeys, n.Parent.Name()) || n.Get("kind").Str() == "Secret" {
			continue
		}
		pointer, name := render.HeadOf(root), n.Get("name").Str()
		j.taken.add([]string{name}, func(a affix) bool {
			return j.isConsulted(pointer.Kind, a.around(pointer.Name)) && j.isConsulted("ConfigMap", a.around(name))
		})
	}
}

func (j *Job) isConsulted(kind, name string) bool {
	return j.consumers().withoutHash[render.Head{Kind: kind, Name: finding.WithoutHash(name)}]
}

// isTakenUnseen takes the name of a ConfigMap. A taker may know it by the one that it has before a build.
func (j *Job) isTakenUnseen(name string) bool {
	all := j.takers()
	for _, earlier := range earlierNames(finding.WithoutHash(name), all.affixes) {
		isUnseen := func(test isFollowed) bool { return !test(affix{}) && !test(earlier.affix) }
		if slices.ContainsFunc(all.byName[earlier.name], isUnseen) {
			return true
		}
	}
	return false
}

func (j *Job) isUnfollowed(object *syntax.Node) bool {
	return object.Get("kind").Str() == "ConfigMap" && j.isTakenUnseen(object.At("metadata", "name").Str())
}

// unfollowedIn gives the values of such ConfigMaps in a file.
func (j *Job) unfollowedIn(file *render.File) (all []secret.Range) {
	if !strings.Contains(file.Text, "ConfigMap") || !j.hasTakers() {
		return nil
	}
	for _, doc := range file.DocumentsWhere(func(text string) bool { return strings.Contains(text, "ConfigMap") }) {
		all = append(all, inDocument(doc, j.unfollowedRanges)...)
	}
	return all
}

func (j *Job) unfollowedRanges(doc *syntax.Document) (ranges []secret.Range) {
	if doc.Root == nil && slices.ContainsFunc(nameLike().FindAllString(doc.Text, -1), j.isTakenUnseen) {
		return []secret.Range{{End: len(doc.Text)}}
	}
	for n := range doc.Root.All() {
		if !j.isUnfollowed(n) {
			continue
		}
		for _, given := range secret.Given(n) {
			ranges = append(ranges, secret.ValuesIn(doc, given)...)
		}
	}
	return ranges
}

// unfollowed gives the sources of those in a target's output, where a generator may have made them of any file.
func (v *review) unfollowed() (spots []render.Spot) {
	for index, document := range v.output.Documents {
		if document.SchemaOnly || !strings.Contains(document.Text, "ConfigMap") || !v.state.hasTakers() {
			continue
		}
		if head := v.state.headOf(document.Text); head.Kind == "ConfigMap" && v.state.isTakenUnseen(head.Name) {
			object := v.output.Object(index)
			for _, given := range secret.Given(object.Node) {
				spots = append(spots, object.Doc.Value(given).Whole()...)
			}
		}
	}
	return spots
}

// HasUnfollowed reports whether a file has a ConfigMap whose values are taken by something that cannot be read.
func (j *Job) HasUnfollowed(listed *inventory.File) bool {
	if listed.IsPipe() || !listed.Contents.Has("ConfigMap") || !j.hasTakers() {
		return false
	}
	file, err := j.last.files().Read(listed.Abs)
	return err != nil || j.unfollowedIn(file) != nil
}

// HoldsUnfollowed is HasUnfollowed for one document of a pipe, which has no screen.
func (j *Job) HoldsUnfollowed(doc *syntax.Document) bool {
	return strings.Contains(doc.Text, "ConfigMap") && j.unfollowedRanges(doc) != nil
}
