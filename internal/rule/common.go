package rule

import "strings"

// The rules that built-in and custom kinds share.
var (
	Required = &Rule{
		Name:    "required",
		Summary: "A field that the server needs is missing",
		Problem: "A field is left out, null or empty, and the server has no default for it. " +
			"A stray dash that splits an item of a list is reported in the place of the fields that its pieces lack. " +
			"A field with a usual value is added, mostly with `--unsafe`.",
		Server: "Refuses the object with 422, `Required value`.",
		Example: Example{
			Before: Pod("containers:", "- name: web"),
			After:  Pod("containers:", "- name: web", "  image: nginx"),
		},
	}
	InvalidValue = &Rule{
		Name:    "invalid-value",
		Summary: "A value has the right type, but breaks a rule of its field",
		Problem: "A number is out of range, or a text is too long or does not have the form that its field needs. " +
			"Capitals and underscores in a name are rewritten with `--unsafe`, since other objects may refer to it.",
		Server: "Refuses the object with 422, `Invalid value`.",
		Example: Example{
			Before: Service("ports:", "- port: 80808"),
			After:  Service("ports:", "- port: 8080"),
		},
	}
	Enum = &Rule{
		Name:    "enum",
		Summary: "A value is none of those that its field takes",
		Problem: "The field takes one of a few words, and case matters. Where exactly one of them differs only in case, the fix is safe. " +
			"One that differs by a letter or two is written with `--unsafe`.",
		Server: "Refuses the object with 422, `Unsupported value`.",
		Example: Example{
			Before: Service("ports:", "- port: 80", "  protocol: tcp"),
			After:  Service("ports:", "- port: 80", "  protocol: TCP"),
		},
	}
	DuplicateItem = &Rule{
		Name:    "duplicate-item",
		Summary: "Two items of a list have the same name or key",
		Problem: "The items of some lists must differ, as a whole or in a key such as `name`. An exact copy is removed with `--unsafe`.",
		Server:  "Refuses the object with 422, `Duplicate value`.",
		Example: Example{
			Before: Service("ports:", "- {name: web, port: 80}", "- {name: web, port: 443}"),
			After:  Service("ports:", "- {name: web, port: 80}", "- {name: tls, port: 443}"),
		},
	}
)

// Reference is for a name that the server refuses, since it leads nowhere.
var Reference = &Rule{
	Name:    "reference",
	Summary: "One part of an object names another that is not there",
	Problem: "Such as a mount without its volume, or a selector that does not match the labels of its template.",
	Server:  "Refuses the object with 422.",
	Example: Example{
		Before: Container("volumeMounts: [{name: data, mountPath: /data}]"),
		After:  Container("volumeMounts: [{name: data, mountPath: /data}]") + "  volumes: [{name: data, emptyDir: {}}]\n",
	},
}

// DeadName is for a name within an object, and for one that leads to another.
var DeadName = &Rule{
	Name:    "dead-name",
	Summary: "A name matches nothing, so the workload cannot work",
	Problem: "A probe names a port that its container lacks, a Service one that its Pods lack, or an Ingress one that its Service lacks. " +
		"Or a Pod needs a key that the ConfigMap or Secret lacks, or nearly names a ServiceAccount or a class. " +
		"Other objects count only within one target, or one folder of plain files, and classes within their cluster.",
	Server: "Stores the object.",
	Example: Example{
		Before: Container("ports: [{name: web, containerPort: 80}]", "livenessProbe: {httpGet: {port: http}}"),
		After:  Container("ports: [{name: web, containerPort: 80}]", "livenessProbe: {httpGet: {port: web}}"),
	},
	IsOccasional: true,
}

// Shared lists the rules that built-in and custom kinds share.
func Shared() []*Rule { return []*Rule{Required, InvalidValue, Enum, DuplicateItem} }

// OnlyByCase gives the one value that differs from text in case alone, or "".
func OnlyByCase(text string, values []string) (match string) {
	for _, value := range values {
		if strings.EqualFold(value, text) {
			if value == text || match != "" {
				return ""
			}
			match = value
		}
	}
	return match
}

// OneOf lists values for a message.
func OneOf(values []string) string {
	switch last := len(values) - 1; {
	case last > 11:
		return strings.Join(values[:10], ", ") + " or another of its list"
	case last > 0:
		return strings.Join(values[:last], ", ") + " or " + values[last]
	}
	return strings.Join(values, "")
}
