package deployed

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// This file follows values from the objects that steer a target into its Secrets.

// consumers has the targets that objects steer.
type consumers struct {
	// byName is by the kind and the name of the object, and byHolder by the target that deploys it.
	byName   map[render.Head][]*render.Target
	byHolder map[*render.Target][]*render.Target
	// withoutHash has the keys of byName as they are before a generator.
	withoutHash map[render.Head]bool
}

func (j *Job) consumers() consumers {
	j.findConsumers.Do(func() {
		j.steered = consumers{map[render.Head][]*render.Target{}, map[*render.Target][]*render.Target{}, map[render.Head]bool{}}
		for _, t := range j.Plan.Targets {
			for _, object := range t.Consults {
				name := render.Head{Kind: object.Head.Kind, Name: object.Head.Name}
				j.steered.byName[name] = append(j.steered.byName[name], t)
				j.steered.byHolder[object.Target] = append(j.steered.byHolder[object.Target], t)
				j.steered.withoutHash[render.Head{Kind: name.Kind, Name: finding.WithoutHash(name.Name)}] = true
			}
		}
	})
	return j.steered
}

// handedTo follows the chain from some targets to its end.
func (j *Job) handedTo(first []*render.Target, o *Object) handed {
	h, seen := handed{texts: map[string]bool{}, isUnseen: first == nil || j.isUnfollowed(o.Node)}, map[*render.Target]bool{}
	for queue := slices.Clone(first); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !seen[t] {
			seen[t] = true
			v := j.start().reviewOf(t)
			for _, text := range v.secrets().Texts {
				h.texts[text] = true
			}
			h.isUnseen = h.isUnseen || v.output == nil || v.isUnseen() || v.output.Lack != nil
			queue = append(queue, j.consumers().byHolder[t]...)
		}
	}
	h.known = secret.Know(slices.Collect(maps.Keys(h.texts)), []string{o.Head.Name, j.Inventory.Name(o.From.Path)})
	return h
}

// Secrets gives the texts that a target or its siblings put into Secrets, or get out of those of the targets above. It may render again.
func (j *Job) Secrets(t *render.Target) (texts []string) {
	seen := map[*render.Target]bool{nil: true}
	for queue := append(j.siblingsOf(t), t); len(queue) > 0; queue = queue[1:] {
		if above := queue[0]; !seen[above] {
			seen[above] = true
			texts = append(texts, j.start().reviewOf(above).secrets().Texts...)
			for _, object := range above.Consults {
				queue = append(queue, object.Target)
			}
		}
	}
	return texts
}

// siblingsOf gives the builds that share a file with a target, and may copy a value of that into a Secret.
func (j *Job) siblingsOf(t *render.Target) (siblings []*render.Target) {
	for _, path := range j.takers().replacers {
		for _, v := range j.start().readersOf(path) {
			if v.Sources.Has(path) && slices.ContainsFunc(slices.Collect(maps.Keys(v.Sources.Files)), t.Sources.Has) {
				siblings = append(siblings, v.Target)
			}
		}
	}
	return siblings
}

// Data gives the values of the Secrets in an output.
func Data(output *render.Output) (texts []string) {
	for _, document := range output.Documents {
		if !document.SchemaOnly && secret.MayBeNear(document.Text) && !strings.Contains(document.Text, "openAPIV3Schema") {
			texts = append(texts, DataIn(document.Text)...)
		}
	}
	return texts
}

// DataIn is Data for a text.
func DataIn(text string) (texts []string) {
	for _, object := range render.NewFile("", []byte(text)).Objects() {
		if object.Get("kind").Str() != "ConfigMap" {
			texts = append(texts, secret.DataOf(object.Node)...)
		}
	}
	return texts
}

// PublicNames gives those of a target and its objects. A Secret may hold them, and they are still no secret.
func (j *Job) PublicNames(t *render.Target, output *render.Output) []string {
	names := map[string]bool{t.Label: true, t.Deployer.Namespace: true}
	for _, document := range output.Documents {
		names[j.Inventory.Name(document.From.Path)] = true
		if !document.SchemaOnly && !secret.MayBeNear(document.Text) {
			head := j.headOf(document.Text)
			names[head.Name], names[head.Namespace] = true, true
		}
	}
	return slices.Collect(maps.Keys(names))
}
