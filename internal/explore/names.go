package explore

import (
	"regexp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// This file has what the name of a value says of it. In its JSON, each # stands for the number that makes a name unique.

// familiar is the values whose names end alike.
type familiar struct {
	name func() *regexp.Regexp
	json string
}

func named(ending, json string) familiar {
	return familiar{lazy.Regexp(`(?i)(?:` + ending + `)$`), json}
}

const (
	// freeTexts are what YAML takes for something else, unless they are in quotes.
	freeTexts  = `{"a#":"true","b#":"123456"}`
	plainNames = `["a#","b#"]`
)

// blocks are the maps and lists that go into an object as they are. The first that fits counts.
var blocks = []familiar{
	named(`targetLabels|sourceLabels|args|arguments|command|flags|namespaces|finalizers|parameters|apiGroups|verbs|resourceNames`, plainNames),
	named(`labels|annotations|nodeSelector`, freeTexts),
	named(`envFrom`, `[{"configMapRef":{"name":"a#"}},{"secretRef":{"name":"b#"}}]`),
	named(`envs?|envVars|environment`, `[{"name":"A#","value":"true"},{"name":"B#","value":"123456"}]`),
	named(`httpHeaders`, `[{"name":"a#","value":"true"},{"name":"b#","value":"123456"}]`),
	named(`mounts`, `[{"name":"a#","mountPath":"/a#"},{"name":"b#","mountPath":"/b#"}]`),
	named(`volumes`, `[{"name":"a#","emptyDir":{}},{"name":"b#","emptyDir":{}}]`),
	named(`containers|sidecars`, `[{"name":"a#","image":"a#:1"},{"name":"b#","image":"b#:1"}]`),
	named(`pullSecrets`, `[{"name":"a#"},{"name":"b#"}]`),
	named(`tolerations`, `[{"key":"a#","operator":"Exists"},{"key":"b#","operator":"Exists"}]`),
	named(`hostAliases`, `[{"ip":"10.0.0.1","hostnames":["a#"]},{"ip":"10.0.0.2","hostnames":["b#"]}]`),
	named(`spreadConstraints`, `[{"maxSkew":1,"topologyKey":"a#","whenUnsatisfiable":"DoNotSchedule"}]`),
	named(`ranges|cidrs`, `["10.0.0.0/8","192.168.0.0/16"]`),
	named(`^ips|(?-i:IPs)`, `["10.0.0.1","10.0.0.2"]`),
	named(`accessModes`, `["ReadWriteOnce","ReadOnlyMany"]`),
	named(`ipFamilies`, `["IPv4","IPv6"]`),
	named(`hosts|hostnames`, `["a#.example.com","b#.example.com"]`),
	named(`extra(?:Objects|Manifests|Deploy|Resources)`, `[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a#"}}]`),
	named(`resources`, `{"limits":{"memory":"1Gi"},"requests":{"memory":"1Gi"}}`),
	named(`securityContext`, `{"runAsGroup":1000,"runAsUser":1000}`),
	named(`^affinity`, `{"nodeAffinity":{},"podAffinity":{}}`),
	named(`dnsConfig`, `{"nameservers":["10.0.0.1"],"searches":["a#.example.com"]}`),
	named(`lifecycle|lifecycleHooks`, `{"postStart":{"exec":{"command":["a#"]}},"preStop":{"exec":{"command":["b#"]}}}`),
	named(`probe`, `{"exec":{"command":["a#"]},"periodSeconds":10}`),
}

// scalars is the same for a single value, where a plain name would not do.
var scalars = []familiar{
	named(`password|passwd|^pass|user|username|^id|_id|(?-i:I[dD])`, `"123456"`),
	named(`enabled?|disabled?|create|readOnly|optional|debug|verbose|insecure`, `true`),
	named(`nodePort`, `30080`),
	named(`^port|(?-i:Port)`, `8080`),
	named(`replicas|^count|(?-i:Count)|seconds|threshold|limit|weight|percentage|available|surge|^[ug]id`, `2`),
	named(`pathType`, `"Prefix"`),
	named(`subPath`, `"a#"`),
	named(`path|dir|directory`, `"/a#"`),
	named(`host|hostname|domain`, `"a#.example.com"`),
	named(`url|endpoint`, `"https://a#.example.com"`),
	named(`^ip|(?-i:IP)`, `"10.0.0.1"`),
	named(`size|storage|memory`, `"1Gi"`),
	named(`interval|timeout|duration`, `"30s"`),
	named(`protocol`, `"TCP"`),
	named(`pullPolicy`, `"Always"`),
	named(`schedule`, `"0 * * * *"`),
}

// holdsFreeTexts matches a map or a list whose users write any text: labels, annotations, variables and headers.
var holdsFreeTexts = lazy.Regexp(`(?i)(?:labels|annotations|nodeSelector|envs?|envVars|environment|variables|headers)$`)

var isLongText = lazy.Regexp(`(?i)(?:script|config|conf|configuration|cert|certificate|crt|pem|content|template|rules)$`)

var namesObject = lazy.Regexp(`^existing|(?:Name|Secret|Claim|Class)$`)

var isCredential = lazy.Regexp(`(?i)(?:password|passwd|user|username)$`)

// lookUp gives nil for a name that says nothing.
func lookUp(table []familiar, name, unique string) *value {
	for _, f := range table {
		if f.name().MatchString(name) {
			return parse(strings.ReplaceAll(f.json, "#", unique))
		}
	}
	return nil
}

// nameOf tells the resources in a rule from those of a container.
func (u *usage) nameOf(key string) string {
	if key == "resources" && u.children["apiGroups"] != nil {
		return "resourceNames"
	}
	return key
}
