// Package flux turns Flux's Kustomizations and HelmReleases into targets, as its controllers would deploy them.
package flux

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// IsKustomization reports whether an object is Flux's kind of that name.
func IsKustomization(head render.Head) bool {
	return head.Kind == "Kustomization" && head.Group() == "kustomize.toolkit.fluxcd.io"
}

// IsRelease reports whether it is a HelmRelease.
func IsRelease(head render.Head) bool {
	return head.Kind == "HelmRelease" && head.Group() == "helm.toolkit.fluxcd.io"
}

// ownSource is the name that `flux bootstrap` gives the repository which Flux itself is in.
const ownSource = "flux-system"

func find(p render.Pointer, ref render.Value) (render.Known, bool) {
	return p.Find(ref.Get("kind").Str(), cmp.Or(ref.Get("namespace").Str(), p.Head.Namespace), ref.Get("name").Str())
}

// locate finds a path of a source in this repository.
func locate(p render.Pointer, ref render.Value, name string, at render.Spot) (string, *render.Failure) {
	if ref.Get("kind").Str() == "ExternalArtifact" {
		return locateCopied(p, ref.Get("name").Str(), name, at)
	}
	owner := ownerOf(p, ref)
	if path.Join(".", name) == "." && owner != render.Ours {
		return "", render.Fail(render.Unavailable, at, "nothing says that its source is this repository")
	}
	return p.Locate(name, owner, at)
}

func ownerOf(p render.Pointer, ref render.Value) render.Owner {
	isGit := ref.Get("kind").Str() == "GitRepository"
	if isGit && ref.Get("name").Str() == ownSource {
		return render.Ours
	}
	source, isKnown := find(p, ref)
	if !isKnown {
		return render.Unsure
	}
	// An artifact may be made of any folder, and bear any name.
	if owner := p.OwnerOf(source.At("spec", "url").Str()); isGit || owner == render.Theirs {
		return owner
	}
	return render.Unsure
}

// locateCopied follows the rules by which an ArtifactGenerator puts folders into an artifact.
func locateCopied(p render.Pointer, artifact, name string, at render.Spot) (string, *render.Failure) {
	for _, generator := range p.All("ArtifactGenerator") {
		for _, rule := range copiesOf(generator.Value, artifact) {
			to := path.Join("/", strings.TrimPrefix(rule.Get("to").Str(), "@artifact"))
			rest, isBelow := strings.CutPrefix(path.Join("/", name)+"/", strings.TrimSuffix(to, "/")+"/")
			_, from, _ := strings.Cut(rule.Get("from").Str(), "/")
			folder, isContent := strings.CutSuffix("/"+from, "/**")
			if !isBelow || !isContent {
				continue
			}
			if found, failure := p.Locate(path.Join(folder, rest), render.Unsure, at); failure == nil {
				return found, nil
			}
		}
	}
	return "", render.Fail(render.Unavailable, at, "no ArtifactGenerator says which folder its artifact is made of")
}

func copiesOf(generator render.Value, name string) (rules []render.Value) {
	for artifact := range generator.Field("spec", "artifacts").Items() {
		if artifact.Get("name").Str() == name {
			rules = slices.AppendSeq(rules, artifact.Field("copy").Items())
		}
	}
	return rules
}

// entry gives the text under a key of a ConfigMap or a Secret. It is not readable where it is encrypted, or is no base64.
func entry(object render.Value, key string) (holder render.Value, text string, isReadable bool) {
	holder = object.Field("stringData", key)
	if holder.Node != nil {
		return holder, holder.Text, !secret.IsEncrypted(holder.Node)
	}
	holder = object.Field("data", key)
	if holder.Node == nil || secret.IsEncrypted(holder.Node) {
		return holder, "", false
	}
	if object.Get("kind").Str() != "Secret" {
		return holder, holder.Str(), true
	}
	plain, err := base64.StdEncoding.DecodeString(holder.Text)
	return holder, string(plain), err == nil && !strings.Contains(string(plain), "ENC[")
}
