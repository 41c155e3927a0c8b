package stored

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// quantity gives what is no amount as it is.
func quantity(n *syntax.Node) *syntax.Node {
	amount, isValid := schema.ParseQuantity(strings.TrimSpace(n.Text))
	if !isValid {
		return n
	}
	return text(spell(amount))
}

// spell takes the shorter of the decimal and the binary form. The server keeps the one that was written, but compares amounts.
func spell(amount resource.Quantity) string {
	in := func(format resource.Format) string {
		var same resource.Quantity
		same.Add(amount) // a copy that has forgotten its text
		same.Format = format
		return same.String()
	}
	isExact := func(form string) bool {
		read, isValid := schema.ParseQuantity(form)
		return isValid && read.Cmp(amount) == 0
	}
	decimal, binary := in(resource.DecimalSI), in(resource.BinarySI)
	switch {
	case len(binary) < len(decimal) && isExact(binary):
		return binary
	case isExact(decimal):
		return decimal
	}
	return in(resource.DecimalExponent) // it is beyond the largest suffix
}

// roundResources mirrors SetDefaults_ResourceList, which knows nothing finer than a thousandth.
func roundResources(n *syntax.Node, t *schema.Type) {
	if t.Name != "ResourceList" {
		return
	}
	for entry := range n.Children() {
		isFiner := strings.HasSuffix(entry.Text, "u") || strings.HasSuffix(entry.Text, "n")
		if amount, isValid := schema.ParseQuantity(entry.Text); isFiner && isValid {
			amount.RoundUp(resource.Milli)
			entry.Text = spell(amount)
		}
	}
}
