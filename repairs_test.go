package kubetrue_test

import (
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// outcome sums a check up as "rule severity safety value", or "" for no finding.
func outcome(t *testing.T, options kubetrue.Options, before, value string) string {
	text := strings.Replace(before, "§", value, 1)
	result, _ := newChecker(t, options).Check([]byte(text))
	var parts []string
	for _, f := range result.Findings {
		parts = append(parts, f.Rule, string(f.Severity))
		if f.Fix == nil {
			continue
		}
		safety := "safe"
		if f.Fix.Unsafe {
			safety = "unsafe"
		}
		options.Unsafe = f.Fix.Unsafe
		output := fix(t, newChecker(t, options), text).Output
		parts = append(parts, safety, valueIn(string(output), before))
	}
	return strings.Join(parts, " ")
}

// valueIn gives what stands in the place of a template's "§".
func valueIn(text, template string) string {
	head, tail, _ := strings.Cut(template, "§")
	rest, hasHead := strings.CutPrefix(text, head)
	if !hasHead {
		return "removed"
	}
	return strings.TrimSuffix(rest, tail)
}

func TestEachValueGetsItsFindingAndFix(t *testing.T) {
	crd := rule.WidgetCRD("properties: {port: {x-kubernetes-int-or-string: true}, ratio: {type: number}, values: {x-kubernetes-preserve-unknown-fields: true},",
		`  size: {type: integer, maximum: 9}, cpu: {x-kubernetes-int-or-string: true, pattern: "^[0-9.]+(m|[KMGTPE]i)?$"}, mode: {type: string, enum: [Fast, Safe]}}`)
	for template, values := range map[string]map[string]string{
		rule.Service("ports: [{port: 80, targetPort: §}]"): {
			`"5000"`: "int-or-string error safe 5000", `" 80"`: "int-or-string error safe 80", `"010"`: "int-or-string error unsafe 10",
			`"99999"`: "int-or-string error", `"8e1"`: "", "http": "", `"80.0"`: "float-number error safe 80", "80.0": "float-number warning safe 80",
			"2147483648": "overflow error", "80.5": "wrong-type error", "$PORT": "placeholder error", `"{{ port }}"`: "placeholder error", "<PORT>": "placeholder error",
			"{Type: 1, IntVal: 0, StrVal: http}": `serialized-object error safe "http"`, "{intVal: 80, strVal: null, kind: 0}": "serialized-object error safe 80",
		},
		rule.Container("env:", "- name: A", "  value: §"): {
			"1.10": `string-wanted error safe "1.10"`, "0755": `string-wanted error safe "0755"`, "on": `string-wanted error safe "on"`,
			"1234e56": `string-wanted error safe "1234e56"`, "1e+06": `string-wanted error safe "1000000"`, ".inf": `string-wanted error safe ".inf"`,
			"1.2345678901234568e+18": `string-wanted error unsafe "1234567890123456800"`, "!!int '5'": `string-wanted error safe "5"`, "!!str 5": "",
			`"1e+06"`: `float-number warning unsafe "1000000"`, "app:2.0240101e+07": "float-number warning", "aB1e+06xY": "", "${HOME}": "", "12:30": "",
			"a%!s(<nil>)": "template-residue warning", "100%!": "", "[a]": "wrong-type error", "ENC[AES256_GCM,data:x]": "",
		},
		rule.PodWith("volumes: [{name: a, secret: {secretName: a, defaultMode: §}}]"): {
			"644": "file-mode error safe 420", `"0440"`: "file-mode error safe 288", `"420"`: "number-wanted error safe 420", `"400"`: "file-mode error unsafe 256",
			"400": "file-mode warning unsafe 256", "440": "file-mode warning unsafe 288", "444": "file-mode warning unsafe 292", "500": "file-mode warning unsafe 320",
			"420": "", "416": "", "256": "", "511": "", "504": "", "457": "", "0644": "", "0o400": "", "0": "", "999": "invalid-value error",
		},
		rule.Container("resources: {limits: {memory: §}}"): {
			"1gi": "quantity error safe 1Gi", "'512mi'": "quantity error safe '512Mi'", "1 GiB": "quantity error safe 1Gi", "1GB": "quantity error unsafe 1G",
			"1K": "quantity error unsafe 1k", "lots": "quantity error", `"1e-999999999"`: "quantity error", "Gi": "quantity-unit warning", "512": "quantity-unit warning",
			"1073741824": "", "107374182400m": "invalid-value warning", "1e9": "", "1.5Gi": "", `{amount: "2", format: Gi}`: `serialized-object error safe "2Gi"`,
		},
		rule.Manifest("v1", "ConfigMap", "  creationTimestamp: §"): {
			"1709632800": `timestamp error safe "2024-03-05T10:00:00Z"`, "1709632800417": `timestamp error safe "2024-03-05T10:00:00.417Z"`,
			"2024-03-05 10:00:00+00:00": `timestamp error safe "2024-03-05T10:00:00Z"`, "2024-03-05T10:00:00": `timestamp error unsafe "2024-03-05T10:00:00Z"`,
			"soon": "timestamp error", "null": "", "2024-03-05T10:00:00+02:00": "",
		},
		rule.Manifest("v1", "Secret", "data:", "  key: §"): {
			"c2FtcGxlLXdvcmQ": "base64 error safe c2FtcGxlLXdvcmQ=", "Pz4_c2FtcGxl": "base64 error safe Pz4/c2FtcGxl", "<path:shop#key>": "placeholder error",
			"Xk3_sample9Qw-notReal7Zr": "base64 error unsafe WGszX3NhbXBsZTlRdy1ub3RSZWFsN1py",
			"aGk":                      "base64 error unsafe aGk=", "3q2-7w==": "base64 error unsafe 3q2+7w==", "admin": "base64 error unsafe YWRtaW4=", "my-secret-pw": "base64 error unsafe bXktc2VjcmV0LXB3",
			"key_0AbCdEfGhIjKlMnOpQrStUvWxYz012345678": "base64 error unsafe a2V5XzBBYkNkRWZHaElqS2xNbk9wUXJTdFV2V3hZejAxMjM0NTY3OA==",
			"12345678": `base64 error unsafe "MTIzNDU2Nzg="`, "password": "secret-encoding warning unsafe cGFzc3dvcmQ=", "YWRtaW4=": "", "3q2+7w==": "", "[104, 105]": "",
		},
		rule.Container("livenessProbe: §"):   {"[]": "empty-shape error unsafe removed", "{}": "required error"},
		rule.PodWith("nodeSelector: §"):      {"[]": "empty-shape error safe {}", "{}": "", "{on: a, yes: b}": `yaml-key warning safe {"on": a, "yes": b} yaml-key warning safe {"on": a, "yes": b}`},
		rule.PodWith("resources: §"):         {"{}": "refused-empty warning unsafe removed"},
		rule.PodWith("hostNetwork: §"):       {`"yes"`: "boolean-wanted error safe true", "1": "boolean-wanted error unsafe true", "no": "", "maybe": "wrong-type error"},
		rule.PodWith("§"):                    {"host_network: true": "field-name error safe hostNetwork: true", "hostPID: true\n  host_pid: false": "field-name error"},
		rule.Widget("port: §"):               {`"80"`: "int-or-string warning unsafe 80", "0.5": `int-or-string error safe "0.5"`, "http": ""},
		rule.Widget("cpu: §"):                {`"2"`: "", "0.5": `int-or-string error safe "0.5"`, "1GiB": "quantity error unsafe \"1\""},
		rule.Widget("ratio: §", "size: 1"):   {`"0.5"`: "number-wanted error safe 0.5"},
		rule.Widget("size: §", "mode: Fast"): {`"10"`: "number-wanted error", `"9"`: "number-wanted error safe 9", "null": ""},
		rule.Widget("mode: §"):               {"fast": "enum error safe Fast", "slow": "enum error"},
		rule.Widget("values: {country: §}"):  {"NO": `yaml-spelling warning unsafe "NO"`, "false": "", "1.5": "", "1.0": "", "40725e3": `yaml-spelling warning unsafe "40725e3"`},
		rule.Manifest("other.example.com/v1", "Thing", "spec: {env: [{name: A, value: §}]}"): {"1": `string-wanted warning unsafe "1"`, "a": ""},
	} {
		for value, want := range values {
			if got := outcome(t, kubetrue.Options{CRDs: [][]byte{[]byte(crd)}}, template, value); got != want {
				t.Errorf("%s in\n%s got: %s\nwant: %s", value, template, got, want)
			}
		}
	}
}

func TestASecondReadingMakesAFixUnsafe(t *testing.T) {
	budget := func(spec string) string { return rule.Manifest("policy/v1", "PodDisruptionBudget", "spec: {"+spec+"}") }
	policy := func(spec string) string {
		return rule.Manifest("networking.k8s.io/v1", "NetworkPolicy", "spec: {"+spec+"}")
	}
	scaler := func(spec string) string {
		return rule.Manifest("autoscaling/v2", "HorizontalPodAutoscaler", "spec:", "  maxReplicas: 2", "  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}", "  "+spec)
	}
	for _, c := range []struct{ template, value, want string }{
		{rule.Container("resources: {limits: {cpu: §}}"), "500mi", "quantity error unsafe 500m"},
		{rule.Container("resources: {limits: {cpu: §}}"), "500 m", "quantity error safe 500m"},
		{rule.Container("resources: {limits: {cpu: §}}"), "500Mi", "quantity-unit warning unsafe 500m"},
		{rule.Container("resources: {limits: {cpu: §}}"), "2G", `quantity-unit warning unsafe "2"`},
		{rule.Container("resources: {limits: {memory: §}}"), "512 m", "quantity error unsafe 512Mi"},
		{rule.Container("resources: {limits: {example.com/gpu: §}}"), "1gi", "quantity error unsafe 1Gi"},
		{rule.Manifest("v1", "ResourceQuota", "spec: {hard: {limits.cpu: §}}"), "1k", ""},
		{rule.Manifest("v1", "ResourceQuota", "spec: {hard: {pods: §}}"), "1 000", `quantity error unsafe "1000"`},
		{scaler("metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: §}}}]"), "500mi", "quantity error unsafe 500m"},
		{scaler("behavior: {scaleDown: {policies: §}}"), "[]", "refused-empty error unsafe removed"},
		{budget("maxUnavailable: §"), `"1"`, "int-or-string error safe 1"},
		{budget("maxUnavailable: §"), `"25"`, "int-or-string error unsafe 25"},
		{budget("minAvailable: §"), `"100"`, "int-or-string error unsafe 100"},
		{budget("selector: §"), "[]", "empty-shape error unsafe {}"},
		{budget("selector: {matchLabels: §}"), "[]", "empty-shape error unsafe {}"},
		{budget("selector: {matchLabels: {a: b}, matchExpressions: §}"), "{}", "empty-shape error safe []"},
		{policy("podSelector: §"), "[]", "empty-shape error unsafe {}"},
		{policy("podSelector: {}, ingress: [{from: §}]"), "{}", "empty-shape error unsafe []"},
		{rule.Service("type: LoadBalancer", "ports: [{port: 80}]", "loadBalancerSourceRanges: §"), "{}", "empty-shape error unsafe []"},
		{rule.Container("resources: {limits: {memory: §}}"), "1.024 Mi", "quantity error unsafe 1.024Mi"},
		{budget("minAvailable: §"), `"1.0"`, "float-number error unsafe 1"},
		{rule.Manifest("v1", "ConfigMap", "  creationTimestamp: §"), "2024030510", `timestamp error unsafe "2034-02-20T06:41:50Z"`},
		{rule.PodWith("volumes: [{name: a, secret: {secretName: a, defaultMode: §}}]"), "512", "file-mode error unsafe 330"},
		{rule.PodWith("priority: §"), `"1.000"`, "float-number error unsafe 1"},
		{rule.PodWith("serviceAccountName: §"), "false", `string-wanted error unsafe "false"`},
		{rule.Service("ports: [{port: 80, targetPort: §}]"), "{type: 1, intVal: 80, strVal: ''}", `serialized-object error unsafe ""`},
		{rule.Service("ports: [{port: §}]"), `!ENV "80"`, "number-wanted error"},
		{rule.Service("ports: §"), `!Sub [{port: "80"}]`, "number-wanted error"},
		{rule.PodWith("overhead: §"), "!reset {}", "refused-empty error"},
		{rule.Manifest("v1", "Secret", "data: {token: §}"), "eyJhIjoic2FtcGxlIn0", "base64 error unsafe eyJhIjoic2FtcGxlIn0="},
	} {
		if got := outcome(t, kubetrue.Options{}, c.template, c.value); got != c.want {
			t.Errorf("%s in\n%s got: %s\nwant: %s", c.value, c.template, got, c.want)
		}
	}
}

func TestPatchesKeepTheirNullsAndEmpties(t *testing.T) {
	const patch = `{"metadata":{"labels":{"a":null}},"spec":{"overhead":{},"tolerations":[null],"gone":null,"priority":§}}`
	for form, text := range map[kubetrue.Form]string{
		kubetrue.MergePatch: patch, kubetrue.StrategicPatch: patch,
		kubetrue.JSONPatch: `[{"op":"add","path":"/spec/overhead","value":{}},{"op":"add","path":"/spec/priority","value":§}]`,
	} {
		if got := outcome(t, kubetrue.Options{Form: form, APIVersion: "v1", Kind: "Pod"}, text, `"1"`); got != "number-wanted error safe 1" {
			t.Errorf("%s: %s", form, got)
		}
	}
}
