package provider

import (
	_ "embed"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

//go:embed defaults.yaml
var defaultsText string

var defaults = sync.OnceValue(func() *syntax.Node { return new(syntax.Parser).YAML(defaultsText).Root })

// Defaults gives a map with what is sent for the fields that a block does not set, or nil. It is shared, and must not be changed.
func Defaults(t *schema.Type, isEmpty bool) *syntax.Node {
	if always := defaults().At("always", t.Name); always != nil || isEmpty {
		return always
	}
	return defaults().At("besideOthers", t.Name)
}

// Condition is the value that another field of the same block must have.
type Condition struct{ Field, Value string }

type fieldIn struct{ holder, field string }

var conditions = map[fieldIn]Condition{
	{"JobSpec", "backoffLimitPerIndex"}:              {"completionMode", "Indexed"},
	{"JobSpec", "maxFailedIndexes"}:                  {"completionMode", "Indexed"},
	{"MetricTarget", "averageUtilization"}:           {"type", "Utilization"},
	{"MetricTarget", "averageValue"}:                 {"type", "AverageValue"},
	{"MetricTarget", "value"}:                        {"type", "Value"},
	{"SeccompProfile", "localhostProfile"}:           {"type", "Localhost"},
	{"ServiceSpec", "allocateLoadBalancerNodePorts"}: {"type", "LoadBalancer"},
	{"ServiceSpec", "loadBalancerClass"}:             {"type", "LoadBalancer"},
}

// ConditionOf gives that under which a field is sent at all.
func ConditionOf(t *schema.Type, field string) (_ Condition, hasOne bool) {
	condition, hasOne := conditions[fieldIn{t.Name, field}]
	return condition, hasOne
}

// onlyPositive has the fields that are left out unless they are above zero.
var onlyPositive = []string{
	"activeDeadlineSeconds", "averageUtilization", "completions", "minReplicas", "startingDeadlineSeconds", "targetCPUUtilizationPercentage",
}

// Omits reports whether a field is left out for its value, which is JSON.
func Omits(t *schema.Type, field, json string) bool {
	switch json {
	case `""`, "[]", "{}":
		return true
	case "false":
		return t.Name == "Secret"
	case "0":
		return field == "endPort" || field == "minDomains" || slices.Contains(onlyPositive, field)
	}
	return json[0] == '-' && slices.Contains(onlyPositive, field)
}

// sets has the lists that the provider's schema declares as sets, by the name of the Go type.
var sets = map[string][]string{
	"CephFSPersistentVolumeSource":      {"monitors"},
	"CephFSVolumeSource":                {"monitors"},
	"CertificateSigningRequestSpec":     {"usages"},
	"Endpoints":                         {"subsets"},
	"EndpointSubset":                    {"addresses", "notReadyAddresses", "ports"},
	"FCVolumeSource":                    {"targetWWNs"},
	"LabelSelectorRequirement":          {"values"},
	"NodeSelectorRequirement":           {"values"},
	"PersistentVolumeClaimSpec":         {"accessModes"},
	"PersistentVolumeSpec":              {"accessModes", "mountOptions"},
	"PodAffinityTerm":                   {"namespaces"},
	"PodSecurityContext":                {"supplementalGroups"},
	"RBDPersistentVolumeSource":         {"monitors"},
	"RBDVolumeSource":                   {"monitors"},
	"ResourceQuotaSpec":                 {"scopes"},
	"ScopedResourceSelectorRequirement": {"values"},
	"ServiceAccount":                    {"imagePullSecrets", "secrets"},
	"ServiceSpec":                       {"externalIPs", "loadBalancerSourceRanges"},
	"StorageClass":                      {"mountOptions"},
	"TopologySelectorLabelRequirement":  {"values"},
	"TopologySpreadConstraint":          {"matchLabelKeys"},
}

// IsSet reports whether equal items of a list count as one.
func IsSet(t *schema.Type, field string) bool { return slices.Contains(sets[t.Name], field) }

// Convert gives a scalar as it is sent for a field, or for an item of one. It leaves alone what does not fit,
// and a number that would lose its spelling, so that those get their findings.
func Convert(n *syntax.Node, field *schema.Field) (json string) {
	t, text := field.Type, n.Text
	if t.Elem != nil {
		t = t.Elem
	}
	integer, err := strconv.ParseInt(text, baseOf(field), 64)
	number, _ := n.Float()
	isWhole := n.Kind == syntax.Float && number == float64(int32(number))
	if isWhole {
		integer, err = int64(number), nil
	}

	switch isInteger := t.Kind == schema.Int32 || t.Kind == schema.Int64 || t.Kind == schema.IntOrString; {
	case n.Kind == syntax.Null:
	case isInteger && err == nil:
		return strconv.FormatInt(integer, 10)
	case t.Kind == schema.Bool && (text == "true" || text == "1"):
		return "true"
	case t.Kind == schema.Bool && (text == "false" || text == "0"):
		return "false"
	case field.Type.Kind == schema.Bytes && !strings.Contains(text, "${"):
		return syntax.Quote(base64.StdEncoding.EncodeToString([]byte(text)))
	case t.Kind == schema.String && isWhole && strings.ContainsAny(text, "eE"):
		return syntax.Quote(strconv.FormatInt(integer, 10)) // such as 1e6 is meant as a number
	case n.Kind == syntax.String, t.Kind == schema.Quantity, t.Kind == schema.String && !LosesSpelling(n):
		return syntax.Quote(text)
	}
	return text
}

// baseOf is 8 for a file's mode.
func baseOf(field *schema.Field) int {
	if field.Name == "mode" || field.Name == "defaultMode" {
		return 8
	}
	return 10
}

// LosesSpelling matches a number such as 1.10, which Terraform turns into another text.
func LosesSpelling(n *syntax.Node) bool {
	number, _ := n.Float()
	return n.Kind == syntax.Float && strconv.FormatFloat(number, 'f', -1, 64) != n.Text
}
