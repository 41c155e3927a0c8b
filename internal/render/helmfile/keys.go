package helmfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file has the keys that helmfile 1.0 to 1.7 take. It refuses all others.

// shape is what a key takes.
type shape struct {
	// name ends the sentence "… must be".
	name string
	kind syntax.Kind
	// keys is set on a map with fixed keys. Of any other map or list, each item has the shape of each.
	keys func() keyTable
	each *shape
	// other is a second form that is taken as well.
	other *shape
}

type keyTable map[string]*shape

var (
	anything = &shape{}
	aString  = &shape{name: "a string", kind: syntax.String}
	aBool    = &shape{name: "true or false", kind: syntax.Bool}
	aNumber  = &shape{name: "a number", kind: syntax.Int}
	// ofOldVersions is for a key that only helmfile 0.x has.
	ofOldVersions = &shape{}
)

func listOf(each *shape) *shape  { return &shape{name: "a list", kind: syntax.List, each: each} }
func namedOf(each *shape) *shape { return &shape{name: "a map", kind: syntax.Map, each: each} }
func recordOf(keys func() keyTable) *shape {
	return &shape{name: "a map", kind: syntax.Map, keys: keys}
}

func (s shape) or(other *shape) *shape {
	s.other = other
	return &s
}

// table makes one when it is first needed, of the keys that have each shape.
func table(groups func() map[*shape]string) func() keyTable {
	return sync.OnceValue(func() keyTable {
		keys := keyTable{}
		for s, names := range groups() {
			for name := range strings.FieldsSeq(names) {
				keys[name] = s
			}
		}
		return keys
	})
}

var stateKeys = table(func() map[*shape]string {
	return map[*shape]string{
		aString:                            "helmBinary kustomizeBinary kubeContext namespace chart kubeVersion missingFileHandler lockFilePath filepath",
		anything:                           "missingFileHandlerConfig renderedvalues llm",
		ofOldVersions:                      "context charts",
		listOf(anything):                   "values",
		listOf(aString):                    "bases apiVersions",
		listOf(aString).or(aString):        "defaultInherit",
		namedOf(aString):                   "commonLabels",
		namedOf(recordOf(environmentKeys)): "environments",
		namedOf(recordOf(releaseKeys)):     "templates",
		recordOf(defaultKeys):              "helmDefaults",
		listOf(recordOf(releaseKeys)):      "releases",
		listOf(recordOf(repositoryKeys)):   "repositories",
		listOf(recordOf(hookKeys)):         "hooks",

		listOf(recordOf(nestedKeys).or(aString)): "helmfiles",
	}
})

// The keys that a release shares with helmDefaults.
const (
	sharedStrings = "kubeContext keyring postRenderer cascade trackMode serverSide"
	sharedNumbers = "waitRetries timeout historyMax deleteTimeout helmStuckGrace"
	sharedLists   = "postRendererArgs suppressOutputLineRegex"
	sharedOld     = "tillerless tillerNamespace tls tlsCACert tlsKey tlsCert"
	sharedBools   = `verify enableDNS skipSchemaValidation devel wait waitForJobs recreatePods force atomic cleanupOnFail forceConflicts
		createNamespace skipDeps skipRefresh reuseValues disableAutoDetectedKubeVersionForDiff disableValidation disableOpenAPIValidation
		insecureSkipTLSVerify plainHttp deleteWait syncReleaseLabels takeOwnership rollbackOnFailure`
)

var defaultKeys = table(func() map[*shape]string {
	return map[*shape]string{
		aString: sharedStrings, aNumber: sharedNumbers, aBool: sharedBools + " skipCRDs", ofOldVersions: sharedOld,
		listOf(aString): sharedLists + " args diffArgs syncArgs templateArgs",
	}
})

var releaseKeys = table(func() map[*shape]string {
	inherit := recordOf(inheritKeys)
	return map[*shape]string{
		aString: sharedStrings + ` chart chartPath directory version updateStrategy condition missingFileHandler name description namespace
			kubeVersion valuesPathPrefix verifyTemplate waitTemplate installedTemplate conditionTemplate forceNamespace`,
		aBool:            sharedBools + " installed disableValidationOnInstall forceGoGetter suppressDiff trackLogs trackFailedLogs trackFailOnError",
		aNumber:          sharedNumbers + " trackTimeout kubedogQPS kubedogBurst",
		anything:         "missingFileHandlerConfig",
		ofOldVersions:    sharedOld,
		namedOf(aString): "labels",
		listOf(aString):  sharedLists + " needs unitTests apiVersions adopt trackKinds skipKinds",
		listOf(anything): "values secrets valuesTemplate dependencies jsonPatches strategicMergePatches transformers trackResources",

		listOf(recordOf(setKeys)):   "set setString setTemplate env",
		listOf(recordOf(hookKeys)):  "hooks",
		listOf(inherit).or(inherit): "inherit",
	}
})

var environmentKeys = table(func() map[*shape]string {
	return map[*shape]string{
		aString: "kubeContext missingFileHandler mergeStrategy", anything: "missingFileHandlerConfig",
		listOf(anything): "values", listOf(aString): "secrets",
	}
})

var repositoryKeys = table(func() map[*shape]string {
	return map[*shape]string{
		aString: "name url caFile certFile keyFile username password registryConfig managed keyring", aBool: "oci verify plainHttp",
		// helmfile 0.x takes a string for these.
		aBool.or(aString): "passCredentials skipTLSVerify",
	}
})

var hookKeys = table(func() map[*shape]string {
	return map[*shape]string{aString: "name command", aBool: "showlogs", listOf(aString): "events args", namedOf(aString): "kubectlApply"}
})

var nestedKeys = table(func() map[*shape]string {
	return map[*shape]string{aString: "path", aBool: "selectorsInherited", listOf(aString): "selectors inherits", listOf(anything): "values"}
})

var setKeys = table(func() map[*shape]string {
	return map[*shape]string{aString: "name value file", listOf(anything): "values"}
})

var inheritKeys = table(func() map[*shape]string {
	return map[*shape]string{aString: "template", listOf(aString): "except"}
})

func (n *node) isBoolean() bool {
	return n.at.Type() == syntax.Bool || n.is(syntax.String) && syntax.Resolve(n.text) == syntax.Bool && !strings.ContainsAny(n.text, "uUlL")
}

func (s *shape) fits(n *node) bool {
	switch s.kind {
	case syntax.String:
		return n.kind < syntax.Map
	case syntax.Bool:
		return n.isBoolean()
	case syntax.Int:
		return n.is(syntax.Int) || n.is(syntax.Float)
	}
	return s == anything || n.is(s.kind)
}

// check gives the first thing that helmfile refuses in a value, which a sentence calls by a name.
func (s *shape) check(n *node, name string) *render.Failure {
	switch {
	case s == ofOldVersions:
		return leave(n.at.KeyValue().Spot(), name+" is a key of helmfile 0.x, whose files are not read")
	case !n.isSet(), s == anything:
		return nil
	case s.other != nil && !s.fits(n) && s.other.fits(n):
		return s.other.check(n, name)
	case n.isUnknown() && s.kind >= syntax.Map:
		return leave(n.spot(), name+hangsOnUnknown)
	case !s.fits(n) && !n.isUnknown():
		return render.FailHarmlessly(render.Refused, n.spot(), "helmfile refuses this: "+name+" must be "+s.name)
	case s.keys != nil:
		return checkKeys(n, s.keys())
	}
	for _, key := range n.keys() {
		if failure := s.each.check(n.entries[key], "each entry of "+name); failure != nil {
			return failure
		}
	}
	for _, item := range n.items {
		if failure := s.each.check(item, "each item of "+name); failure != nil {
			return failure
		}
	}
	return nil
}

// checkKeys prefers the sign of an old version, which makes all else moot.
func checkKeys(n *node, known keyTable) (first *render.Failure) {
	for _, key := range n.keys() {
		var failure *render.Failure
		if known[key] == nil {
			failure = unknownKey(n.entries[key].at.KeyValue().Spot(), key, known)
		} else {
			failure = known[key].check(n.entries[key], key)
		}
		if failure != nil && failure.Cause == render.Unavailable {
			return failure
		}
		first = cmp.Or(first, failure)
	}
	return first
}

const nearMiss = "; did you mean "

// unknownKey names only a near miss, since any other key may be a value that has slipped.
func unknownKey(at render.Spot, key string, known keyTable) *render.Failure {
	message := "helmfile knows no such key here"
	if meant := schema.Nearest(key, slices.Collect(maps.Keys(known))); meant != "" {
		message = "helmfile knows no key " + syntax.Quote(key) + nearMiss + syntax.Quote(meant) + "?"
	}
	return render.FailHarmlessly(render.Broken, at, message)
}
