// Package argo turns the sources of Argo CD's Applications into targets.
package argo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// IsApplication reports whether an object is Argo CD's kind of that name.
func IsApplication(head render.Head) bool {
	return head.Kind == "Application" && head.Group() == "argoproj.io"
}

// IsApplicationSet is the same for the kind that makes Applications.
func IsApplicationSet(head render.Head) bool {
	return head.Kind == "ApplicationSet" && head.Group() == "argoproj.io"
}

func sourcesOf(application render.Value) []render.Value {
	spec := application.Field("spec")
	if sources := slices.Collect(spec.Field("sources").Items()); sources != nil || !spec.Get("source").IsSet() {
		return sources
	}
	return []render.Value{spec.Field("source")}
}

// Application plans a target for each source.
func Application(p render.Pointer) (targets []*render.Target) {
	sources := sourcesOf(p.Value)
	for number, source := range sources {
		target := plan(p, source, number)
		if target == nil {
			continue
		}
		target.ID.Part = number
		if len(sources) > 1 {
			target.Label += fmt.Sprintf(", source %d", number+1)
		}
		targets = append(targets, target)
	}
	return targets
}

func plan(p render.Pointer, source render.Value, number int) *render.Target {
	url, name := source.Get("repoURL").Str(), source.Get("path").Str()
	if url == "" || source.Get("chart") == nil && source.Get("path") == nil {
		return nil // a patch, or a source that only lends its files
	}
	target := p.Target(render.ArgoCD, source.FieldOrSelf("chart").FieldOrSelf("path"))
	destination := p.At("spec", "destination")
	target.Deployer.Namespace = destination.Get("namespace").Str()
	target.Deployer.Destination = destinationOf(destination)
	target.Deployer.Replaces = replaces(p.Value)
	if revision := source.Get("targetRevision").Str(); source.Get("path") != nil {
		p.MayBeStale = p.MayBeStale || !slices.Contains([]string{"", "HEAD", "main", "master"}, revision)
	}
	c := &chart{Pointer: p, target: target, number: number}
	if source.Get("chart").Str() != "" || strings.HasPrefix(url, "oci://") {
		return c.planRemote(source)
	}
	dir, failure := p.Locate(name, p.OwnerOf(url), target.At)
	switch {
	case failure != nil:
		return target.GiveUp(failure)
	case source.Get("plugin").IsSet():
		entries, _ := p.Files.List(dir) // only to spare them the checks that the plugin may make wrong
		for _, entry := range entries {
			target.Sources.Add(filepath.Join(dir, entry.Name()))
		}
		return target.Leave("it needs a plugin, and those are never run")
	case source.Get("directory").IsSet():
	case helm.IsChart(p.Files, dir) && !source.Get("kustomize").IsSet():
		return c.planLocal(source, dir)
	case kustomize.FileIn(p.Files, dir) != "":
		jobOf(source, dir, p.Root()).Plan(p.Files, &target.Sources)
		target.Build = func(s *render.Session, objects []render.Value) (*render.Output, error) {
			return jobOf(sourcesOf(objects[0])[number], dir, p.Root()).Render(s)
		}
		return target
	}
	return planFolder(p, target, dir, source.Field("directory"))
}

// destinationOf gives "" for the cluster that Argo CD runs in.
func destinationOf(destination *syntax.Node) string {
	name := strings.TrimSuffix(cmp.Or(destination.Get("server").Str(), destination.Get("name").Str()), "/")
	if name == "in-cluster" || strings.HasPrefix(name, "https://kubernetes.default.svc") {
		return ""
	}
	return name
}

func replaces(application render.Value) bool {
	for option := range application.At("spec", "syncPolicy", "syncOptions").Children() {
		if option.Text == "Replace=true" || option.Text == "Force=true" {
			return true
		}
	}
	return false
}

func jobOf(source render.Value, dir, root string) kustomize.Job {
	// Whether files outside the folder may be loaded is a setting of the server.
	job := kustomize.Job{Dir: dir, Root: root, At: source.Field("path").Spot(), Settings: kustomize.Settings{}, LoadsAnywhere: true}
	options := source.Field("kustomize")
	for _, key := range []string{"namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches", "components"} {
		job.Settings.Add(key, options.Field(key))
	}
	labels := options.Field("commonLabels")
	isLiteral := !strings.Contains(labels.JSON(), "$")
	if isLiteral && !options.Get("labelWithoutSelector").True() {
		job.Settings.Add("commonLabels", labels)
	}
	for replica := range options.Field("replicas").Items() {
		count := replica.Field("count")
		if syntax.Resolve(count.Str()) == syntax.Int {
			text := fmt.Sprintf(`[{"name":%s,"count":%s}]`, replica.Field("name").JSON(), count.Str())
			job.Settings.Add("replicas", render.Literal(text, count.Spot()))
		}
	}
	for image := range options.Field("images").Items() {
		job.Settings.Add("images", render.Literal(imageEntry(image.Str()), image.Spot()))
	}
	return job
}

// imageEntry reads "[old=]new[:tag][@digest]", as `kustomize edit set image` does.
func imageEntry(text string) string {
	old, image, isRenamed := strings.Cut(text, "=")
	if !isRenamed {
		image = old
	}
	name, digest, _ := strings.Cut(image, "@")
	tag := ""
	if i := strings.LastIndexByte(name, ':'); i > strings.LastIndexByte(name, '/') {
		name, tag = name[:i], name[i+1:]
	}
	if !isRenamed {
		old = name
	}
	return fmt.Sprintf(`[{"name":%s,"newName":%s,"newTag":%s,"digest":%s}]`, syntax.Quote(old), syntax.Quote(name), syntax.Quote(tag), syntax.Quote(digest))
}
