package builtin

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func FuzzFormatsAgreeWithApimachinery(f *testing.F) {
	for _, seed := range []string{
		"", "a", "A", "1", "a-b", "a--b", "-a", "a.b", "a..b", "a_b", "a/b", "a.b/C_d", "a/b/c", "/a", ".", "..a", "é", "a b", "a=b", "8e1",
		strings.Repeat("a", 16), strings.Repeat("a", 64), strings.Repeat("a", 254),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for form, upstream := range map[*format]func(string) []string{
			dnsLabel: validation.IsDNS1123Label, dns1035Label: validation.IsDNS1035Label, subdomain: validation.IsDNS1123Subdomain,
			qualifiedName: validation.IsQualifiedName, labelValue: validation.IsValidLabelValue, portName: validation.IsValidPortName,
			dataKey: validation.IsConfigMapKey, strictEnvName: validation.IsEnvVarName, headerName: validation.IsHTTPHeaderName,
		} {
			if want := len(upstream(text)) == 0; form.matches(text) != want {
				t.Errorf("%q as %s: want %v", text, form.wanted, want)
			}
		}
	})
}
