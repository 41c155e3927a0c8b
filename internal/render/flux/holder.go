package flux

import (
	"encoding/base64"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// holder is a ConfigMap or a Secret that a pointer names.
type holder struct {
	// index is among the objects that the target consults. It is 0 for one that is not in the repository.
	index int
	// mayDiffer and hasUnknowns are as in render.Known.
	mayDiffer, hasUnknowns bool
}

// consultAll gives one for each of some references.
func consultAll(p render.Pointer, t *render.Target, refs render.Value) (holders []holder) {
	for ref := range refs.Items() {
		var h holder
		if object, isKnown := p.Find(ref.Get("kind").Str(), p.Head.Namespace, ref.Get("name").Str()); isKnown {
			h = holder{t.Consult(object), object.MayDiffer, object.HasUnknowns}
		}
		holders = append(holders, h)
	}
	return holders
}

// in gives its object as it is now. That has no node if it is not known, or if it is empty and left for a controller to fill.
func (h holder) in(objects []render.Value) render.Value {
	if object := objects[h.index]; h.index > 0 && (object.Get("kind").Str() != "Secret" || object.Get("data").Len()+object.Get("stringData").Len() > 0) {
		return object
	}
	return render.Value{}
}

// entry gives the text under a key of a ConfigMap or a Secret. It is not readable where it is encrypted, or is no base64.
func entry(object render.Value, key string) (value render.Value, text string, isReadable bool) {
	value = object.Field("stringData", key)
	if value.Node != nil {
		return value, value.Text, !secret.IsEncrypted(value.Node)
	}
	value = object.Field("data", key)
	if value.Node == nil || secret.IsEncrypted(value.Node) {
		return value, "", false
	}
	if object.Get("kind").Str() != "Secret" {
		return value, value.Str(), true
	}
	plain, err := base64.StdEncoding.DecodeString(value.Text)
	return value, string(plain), err == nil && !strings.Contains(string(plain), "ENC[")
}
