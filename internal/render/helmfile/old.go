package helmfile

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// helmfile 0.x runs every state file as a template, and is less strict. What only works there is not rendered, and is no error.

const oldTemplate = "it is a template without " + TemplateSuffix + ", as only helmfile 0.x reads it"

var oldAction = lazy.Regexp(`\{\{[^}]*(?:\.Environment\.|\.StateValues\b|\.Values\b|\b(?:env|requiredEnv|exec|readFile) ")`)

// isOld reports whether a state file is surely meant for helmfile 0.x.
func isOld(file *render.File) bool {
	return !isTemplate(file.Path) && (file.IsTemplate() || strings.Contains(file.Text, "{{`{{"))
}

// oldKey matches those of Helm 2, and one that only Jenkins X writes, for the helmfile that it brings along.
var oldKey = lazy.Regexp(`(?m)^(?:filepath|\s+tiller(?:less|Namespace)):`)

// showsOldVersion reports whether the files around one are likely meant for helmfile 0.x too.
func showsOldVersion(file *render.File) bool { return isOld(file) || oldKey().MatchString(file.Text) }

// hasOldAction reports whether a text reads otherwise in helmfile 0.x.
func hasOldAction(text string) bool {
	return strings.Contains(text, "{{") && oldAction().MatchString(text)
}

func (n *node) mayBeOldAction() bool { return hasOldAction(n.text) && !isTemplate(n.at.Doc.File.Path) }

// withoutOldActions takes those strings for unknown which helmfile 0.x would have filled in, and which later versions leave as they are.
func withoutOldActions(values *node) *node {
	return values.withScalars(func(n *node) *node {
		if n.mayBeOldAction() {
			return hide(n)
		}
		return n
	})
}

var (
	topKey    = lazy.Regexp(`(?m)^(?:(bases|environments|releases):|--- *\r?$)`)
	namedFile = lazy.Regexp(`(?m)^\s*- ["']?([\w./-]+\.ya?ml(?:\.gotmpl)?)["']?\s*$`)
)

// misplacedKey goes by the lines alone, and by the first of each key, as helmfile's policy.Checker does.
func misplacedKey(file *render.File) *render.Failure {
	var environments render.Spot
	hasEnvironments, hasReleases := false, false
	for _, match := range topKey().FindAllStringSubmatchIndex(file.Text, -1) {
		at := render.Spot{File: file, Start: match[0], End: max(match[3], match[0])}
		switch key := at.Text(); {
		case key == "":
			environments = render.Spot{}
		case key == "releases" && environments.File != nil && !hasReleases:
			return render.FailHarmlessly(render.Broken, at, "helmfile refuses environments and releases in one part; put a line with --- between them")
		case key == "releases":
			hasReleases = true
		case hasReleases:
			return render.FailHarmlessly(render.Broken, at, "helmfile refuses "+key+" after releases; move it up")
		case key == "environments" && !hasEnvironments:
			environments, hasEnvironments = at, true
		}
	}
	return nil
}

// noteNamedFiles is for a state that cannot be read, or not all of it. The values that it plainly names may go anywhere, so no repair of them is proven.
func (r *reading) noteNamedFiles(state *render.File) {
	for _, match := range namedFile().FindAllStringSubmatch(state.Text, -1) {
		path := disk.Absolute(r.dir, match[1])
		if file, err := r.Files.Read(path); err == nil && file.Root().Get("kind") == nil {
			r.note(path, looked)
		}
	}
}
