package kustomize

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// wrappers are what each level of a build puts before an error.
var wrappers = lazy.Regexp(`^.*(` + strings.Join([]string{
	`accumulation err='.*?': `,
	`(recursed accumulation of|recursed merging from|couldn't make target for) path '.*?': `,
	`accumulating (resources|components): `,
	`accumulateDirectory: "?`,
	`trouble configuring builtin \w+ with config: .*?\x60: `,
	`merging from generator &\{.*?\}: `,
}, "|") + `)`)

// dumps are the Go values and the whole patches that some errors print.
var dumps = lazy.Regexp(`(id) resid\.ResId\{.*\}|(unable to parse SM or JSON patch) from \[.*`)

func (b *Build) causeOf(message string) string {
	cause := strings.Join(strings.Fields(strings.ReplaceAll(message, `\"`, `"`)), " ")
	// Where a resource is a file, the attempt to take it for a folder says nothing.
	if before, _, isFile := strings.Cut(cause, "': must build at directory"); isFile {
		parts := strings.Split(before, "accumulation err='")
		cause = parts[len(parts)-1]
	}
	cause = wrappers().ReplaceAllLiteralString(cause, "")
	cause = dumps().ReplaceAllString(cause, "$1$2")
	cause = strings.Replace(cause, "id does not exist", "no earlier object has that name and namespace", 1)
	if strings.Count(cause, `"`)%2 == 1 {
		cause = strings.TrimRight(cause, `"\`)
	}
	cause = strings.ReplaceAll(cause, b.root.dir+string(filepath.Separator), "")
	cause = strings.ReplaceAll(cause, cmp.Or(b.job.Root, filepath.Dir(b.root.dir))+string(filepath.Separator), "")
	return syntax.Clip(cause, 400)
}

// The parts of a message that name an object, and a field.
const (
	objectID  = `[\w.\[\]/:-]+`
	fieldPath = `[\w.\[\]/=*~$-]+`
)

// phrase knows those of kustomize's messages that quote no value. Many others quote a whole object, or a literal.
var phrase = secret.Phrases(
	`(?:no resource matches strategic merge patch "`+objectID+`": )?(?:no|multiple) matches for \w+ `+objectID+`(?:; failed to find unique target for patch `+objectID+`)?`,
	`may not add resource with an already registered id: `+objectID, `namespace transformation produces ID conflict`,
	`no earlier object has that name and namespace; cannot merge or replace`, `id exists; [\w ,:']+ merge or replace`,
	`(?:add|replace|remove|move|copy|test) operation does not apply: doc is missing [a-z ]+: "?`+fieldPath+`"?(?:: missing value)?`,
	`error in (?:add|replace|remove|move|copy) for path: '`+fieldPath+`': [A-Za-z ]+`, `testing value `+fieldPath+` failed`, `Unexpected kind`,
	`unable to find (?:or create )?field "`+fieldPath+`" in replacement target`, "fieldPath `"+fieldPath+"` is missing for replacement source "+objectID,
	`nothing selected by `+objectID, `multiple matches for selector `+objectID, `options\.index -?\d+ is out of bounds`,
	`resource with name [\w.-]+ does not match a config`, `missing (?:metadata\.name|kind) in object`, `missing Resource metadata`,
	`invalid Kustomization(?:: json: unknown field "\w+")?`, `kustomization\.yaml is empty`, `Found multiple kustomization files`,
	`Failed to read kustomization file`, `unable to parse SM or JSON patch`, `must specify (?:a target for (?:JSON )?patch|one of patch and path|at least one target|the target name)`,
	`patch and path can't be set at the same time`, `patch appears to be empty`, `illegally qualifies as both an SM and JSON patch`,
	"Multiple Strategic-Merge Patches in one `patches` entry is not allowed to set `patches.target` field",
	`replacements must specify a source and at least one target`, `target must specify resources to select`,
	`cannot specify both path and inline replacement`, `delimiter option can only be used with scalar nodes`,
	`a (?:configmap|secret) must have a name`, `configmap [\w.-]+ illegally repeats the key`, `label name '[\w./-]+' exists in both commonLabels and labels`,
	`conflicting fieldspecs`, `found multiple (?:possible referrals|objects)`, `var '[\w-]+' already encountered`, `field specified in var`,
	`considering field '`+fieldPath+`' of object `+objectID+`(?:: expected sequence or mapping node)?`, `wrong node kind(?:: expected \w+ but got \w+)?`,
	`unable to load builtin `+objectID, `invalid map key`, `error parsing regexp`, `unknown patch strategy`, `kustomize crashes`, `cycle detected`,
)

// fromFile is what a message starts with to name a file. The finding stands there anyway.
var fromFile = lazy.Regexp(`^(?:accumulating|merging) resources from '.*?': `)

func harmlessWords(cause string) string {
	cause = fromFile().ReplaceAllLiteralString(cause, "")
	return cmp.Or(phrase(cause), "kustomize fails on this; `kustomize build` says why, in words that may quote a Secret")
}
